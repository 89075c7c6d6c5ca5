# A user's project, which `check` builds outside the checkout.
cmake_minimum_required(VERSION 3.18)
project(count_seeds LANGUAGES C)

if(HEPCL_URL)
  include(FetchContent)
  FetchContent_Declare(hepcl GIT_REPOSITORY "${HEPCL_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(hepcl)
else()
  find_package(hepcl 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(shared count_seeds.c)
target_link_libraries(shared PRIVATE hepcl::hepcl hepcl::io)
add_executable(static count_seeds.c)
target_link_libraries(static PRIVATE hepcl::io_static)
