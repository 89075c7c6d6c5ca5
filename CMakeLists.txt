cmake_minimum_required(VERSION 3.18)
project(hepcl VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "LHC reconstruction algorithms on any OpenCL device")

include(GNUInstallDirs)
option(BUILD_TESTING "Build the tests, if Criterion is found" ON)
option(BUILD_SHARED_LIBS "Build shared libraries" ON)
option(HEPCL_WERROR "Make compiler warnings in src/ errors" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}" "$ORIGIN")

# Derived constants must round as Acts' do, so nothing may be fused.
add_compile_options(-ffp-contract=off)
add_compile_definitions(_GNU_SOURCE HEPCL_VERSION="${PROJECT_VERSION}")
include_directories(include src cl "${PROJECT_BINARY_DIR}")
include_directories(SYSTEM "${XXHASH_INCLUDE_DIR}" "${JANSSON_INCLUDE_DIR}")

# Objects from folders of src/, each with the kernels of its namesake in cl/, if there is one.
function(hepcl_objects target)
  add_library(${target} OBJECT)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${HEPCL_WERROR}>:-Werror>)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.c src/${folder}/*.cpp)
    file(GLOB kernels CONFIGURE_DEPENDS cl/${folder}/*)
    target_sources(${target} PRIVATE ${sources})
    if(kernels)
      set(embedded "${PROJECT_BINARY_DIR}/embedded/${folder}")
      add_custom_command(OUTPUT "${embedded}.c" "${embedded}.h"
        COMMAND ${CMAKE_COMMAND} "-DFOLDER=${PROJECT_SOURCE_DIR}/cl/${folder}" "-DOUTPUT=${embedded}"
                -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
        DEPENDS ${kernels} cmake/embed.cmake VERBATIM)
      target_sources(${target} PRIVATE "${embedded}.c" "${embedded}.h")
    endif()
  endforeach()
endfunction()

hepcl_objects(hepcl_core_objects common runtime triplet gbts mahi)
target_link_libraries(hepcl_core_objects PUBLIC OpenCL::OpenCL Threads::Threads m)
hepcl_objects(hepcl_io_objects io)
target_link_libraries(hepcl_io_objects PUBLIC ZLIB::ZLIB "${JANSSON_LIBRARY}" m)
hepcl_objects(hepcl_analysis_objects analysis)
hepcl_objects(hepcl_cli_objects cli)

add_library(hepcl)
target_link_libraries(hepcl PRIVATE hepcl_core_objects)
add_library(hepcl-io)
target_link_libraries(hepcl-io PUBLIC hepcl PRIVATE hepcl_io_objects)
set_target_properties(hepcl hepcl-io PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_executable(hepcl_program)
target_link_libraries(hepcl_program
  PRIVATE hepcl_cli_objects hepcl_analysis_objects hepcl-io "${JANSSON_LIBRARY}" m)
set_target_properties(hepcl_program PROPERTIES OUTPUT_NAME hepcl RUNTIME_OUTPUT_DIRECTORY bin)

install(TARGETS hepcl hepcl-io hepcl_program)
install(DIRECTORY include/hepcl TYPE INCLUDE)

add_executable(hepcl-profile EXCLUDE_FROM_ALL bench/profile.c)
target_link_libraries(hepcl-profile PRIVATE hepcl_core_objects hepcl_io_objects)

# The baseline gets the compiler's best, as CMSSW does.
add_executable(hepcl-serial-mahi EXCLUDE_FROM_ALL
  bench/serial_mahi.c tests/reference/mahi.c tests/reference/mahi_fit.c)
target_include_directories(hepcl-serial-mahi PRIVATE tests)
target_compile_options(hepcl-serial-mahi PRIVATE -O3 -ffp-contract=fast -fno-math-errno
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64-v3>)
target_link_libraries(hepcl-serial-mahi PRIVATE hepcl-io m)
set_target_properties(hepcl-profile hepcl-serial-mahi PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)

if(BUILD_TESTING)
  find_package(PkgConfig)
  if(PkgConfig_FOUND)
    pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
  endif()
  if(CRITERION_FOUND)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "Criterion was not found, so the tests are not built")
  endif()
endif()
