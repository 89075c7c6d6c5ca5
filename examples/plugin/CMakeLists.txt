# A plugin is a project of its own, which finds an installed hepcl:
#   cmake -S examples/plugin -B build-plugin -DCMAKE_PREFIX_PATH=<where hepcl is>
cmake_minimum_required(VERSION 3.18)
project(seed_length LANGUAGES C)

set(CMAKE_C_STANDARD 11)
find_package(hepcl REQUIRED)

# The kernel becomes a list of bytes to #include, so that the plugin needs no other file.
file(READ seed_length.cl bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(GENERATE OUTPUT seed_length.cl.bytes CONTENT "${bytes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS seed_length.cl)

add_library(seed_length MODULE seed_length.c)
target_include_directories(seed_length PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(seed_length PRIVATE hepcl::hepcl)

add_executable(run_chain run_chain.c)
target_link_libraries(run_chain PRIVATE hepcl::io)
