cmake_minimum_required(VERSION 3.19)
file(READ include/hepcl/status.h status_header)
string(REGEX MATCH "_MAJOR ([0-9]+).*_MINOR ([0-9]+).*_PATCH ([0-9]+)" _ "${status_header}")
project(hepcl VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3} LANGUAGES C CXX
  DESCRIPTION "LHC reconstruction algorithms on any OpenCL device")

# Inside another project, its build type, tests and packages are left alone.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
if(is_top_level)
  option(BUILD_TESTING "Build the tests, if Criterion is found" ON)
  option(HEPCL_WERROR "Make compiler warnings in src/ errors" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
option(HEPCL_HDF5 "Read and write HDF5, if the library is found" ON)
if(HEPCL_HDF5)
  find_package(HDF5 1.10.5 COMPONENTS C)
endif()
if(HEPCL_HDF5 AND HDF5_FOUND)
  set(hdf5 HDF5::HDF5)
  set(formats io/csv io/hdf5)
  set_source_files_properties(src/io/formats.c PROPERTIES COMPILE_DEFINITIONS HEPCL_WITH_HDF5)
else()
  message(STATUS "Building without HDF5, so files are CSV only")
  set(hdf5 "")
  set(formats io/csv)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}" "$ORIGIN")

# Derived constants must round as Acts' do, and NaN must be seen, whatever an outer project sets.
# The static libraries can hide only plain symbols of machine code.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-lto
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
add_compile_definitions(_GNU_SOURCE HEPCL_VERSION="${PROJECT_VERSION}")
include_directories(BEFORE include src cl "${PROJECT_BINARY_DIR}")
include_directories(SYSTEM "${XXHASH_INCLUDE_DIR}" "${JANSSON_INCLUDE_DIR}" ${OpenCL_INCLUDE_DIRS})

# The catalog. Each name is a folder of src/algorithms and of cl, and a header in include/hepcl.
set(algorithms clusters triplet gbts follow vertices mahi)

# Objects from folders of src/. Each gets the kernels of its namesake in cl/, if there is one.
function(hepcl_objects target)
  add_library(${target} OBJECT)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<BOOL:${HEPCL_WERROR}>:-Werror>)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.c src/${folder}/*.cpp)
    get_filename_component(name "${folder}" NAME)
    file(GLOB kernels CONFIGURE_DEPENDS cl/${name}/*)
    target_sources(${target} PRIVATE ${sources})
    if(kernels)
      set(embedded "${PROJECT_BINARY_DIR}/embedded/${name}")
      add_custom_command(OUTPUT "${embedded}.c" "${embedded}.h"
        COMMAND ${CMAKE_COMMAND} "-DFOLDER=${PROJECT_SOURCE_DIR}/cl/${name}" "-DOUTPUT=${embedded}"
                -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
        DEPENDS ${kernels} cmake/embed.cmake VERBATIM)
      target_sources(${target} PRIVATE "${embedded}.c" "${embedded}.h")
    endif()
  endforeach()
endfunction()

include(cmake/catalog.cmake)
hepcl_objects(hepcl_runtime_objects common runtime runtime/device runtime/data runtime/job
  runtime/chain)
target_link_libraries(hepcl_runtime_objects PUBLIC OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
hepcl_objects(hepcl_algorithm_objects algorithms ${algorithm_folders})
hepcl_objects(hepcl_io_objects base model io ${formats} io/json io/conditions
  ${import_folders} stream)
target_link_libraries(hepcl_io_objects PUBLIC ZLIB::ZLIB "${JANSSON_LIBRARY}" ${hdf5} Threads::Threads m)
hepcl_objects(hepcl_analysis_objects simulation validation training device_tuning
  ${reference_folders})
hepcl_objects(hepcl_cli_objects cli)

# Launch sizes that were tuned with other kernels are not used.
file(GLOB_RECURSE all_kernels CONFIGURE_DEPENDS cl/*)
set(kernel_version "${PROJECT_BINARY_DIR}/catalog/kernel_version.h")
add_custom_command(OUTPUT "${kernel_version}"
  COMMAND ${CMAKE_COMMAND} "-DFOLDER=${PROJECT_SOURCE_DIR}/cl" "-DOUTPUT=${kernel_version}"
          -P "${PROJECT_SOURCE_DIR}/cmake/kernel_version.cmake"
  DEPENDS ${all_kernels} cmake/kernel_version.cmake VERBATIM)
add_custom_target(hepcl_kernel_version DEPENDS "${kernel_version}")
add_dependencies(hepcl_runtime_objects hepcl_kernel_version)
add_dependencies(hepcl_analysis_objects hepcl_kernel_version)

include(cmake/libraries.cmake)
hepcl_libraries(hepcl hepcl hepcl_runtime_objects hepcl_algorithm_objects)
target_link_libraries(hepcl-static INTERFACE OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
hepcl_libraries(hepcl-io io hepcl_io_objects)
target_link_libraries(hepcl-io PUBLIC hepcl)
target_link_libraries(hepcl-io-static INTERFACE hepcl-static ZLIB::ZLIB ${hdf5}
  $<BUILD_INTERFACE:${JANSSON_LIBRARY}> $<INSTALL_INTERFACE:jansson> stdc++)

# The program uses private parts of libhepcl-io, and so has its objects. In a wheel it cannot know
# where pip puts libhepcl. It then has that too, and stands in for it when a plugin asks.
add_executable(hepcl_program)
target_link_libraries(hepcl_program PRIVATE hepcl_cli_objects hepcl_analysis_objects hepcl_io_objects
  hepcl$<$<BOOL:${HEPCL_WHEEL}>:-static> ${CMAKE_DL_LIBS})
if(HEPCL_WHEEL)
  target_link_options(hepcl_program PRIVATE LINKER:--export-dynamic LINKER:-soname,libhepcl.so.0)
endif()
set_target_properties(hepcl_program PROPERTIES OUTPUT_NAME hepcl RUNTIME_OUTPUT_DIRECTORY bin)

include(cmake/install.cmake)
if(NOT is_top_level)
  return()
endif()
include(cmake/package.cmake)
include(cmake/python.cmake)
if(HEPCL_WHEEL AND HEPCL_BUNDLE)
  include(cmake/bundle.cmake)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)

if(BUILD_TESTING)
  find_package(PkgConfig)
  if(PkgConfig_FOUND)
    pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
  endif()
  if(CRITERION_FOUND AND hdf5)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "The tests need Criterion and HDF5, so they are not built")
  endif()
endif()
