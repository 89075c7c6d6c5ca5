# The examples are a project of their own, which finds an installed hepcl:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=<where hepcl is>
cmake_minimum_required(VERSION 3.18)
project(hepcl_examples LANGUAGES C CXX)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
find_package(hepcl 0.1 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(Acts QUIET COMPONENTS Core)
enable_testing()

add_library(toy_event STATIC toy_event.c)
target_include_directories(toy_event PUBLIC .)
target_link_libraries(toy_event PRIVATE m)

function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hepcl::hepcl ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_example(first_seeds first_seeds.c)
set_tests_properties(first_seeds PROPERTIES PASS_REGULAR_EXPRESSION "middle 1")

add_executable(seed_file seed_file.cpp)
target_link_libraries(seed_file PRIVATE hepcl::io)
file(GENERATE OUTPUT hits.csv CONTENT "x,y,z\n32,0.3,16\n72,1.55,36\n116,4.03,58\n")
add_test(NAME seed_file COMMAND seed_file hits.csv)
set_tests_properties(seed_file PROPERTIES PASS_REGULAR_EXPRESSION "event 0: 1 seeds")

add_example(event_loop event_loop.cpp toy_event Threads::Threads)

# The kernels become a list of bytes to #include, so that the program needs no file.
file(READ momentum_filter.cl bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(GENERATE OUTPUT momentum_filter.cl.bytes CONTENT "${bytes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS momentum_filter.cl)
add_library(momentum_filter STATIC momentum_filter.c)
target_include_directories(momentum_filter PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(momentum_filter PRIVATE hepcl::hepcl)
add_example(own_processor own_processor.c momentum_filter toy_event m)

add_example(opencl_program opencl_program.c toy_event OpenCL::OpenCL)

if(Acts_FOUND)
  add_example(acts_adapter acts/main.cpp toy_event Acts::Core)
  target_compile_features(acts_adapter PRIVATE cxx_std_20)
else()
  message(STATUS "Acts was not found, so its adapter is not built")
endif()
