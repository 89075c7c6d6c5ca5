# Builds the test programs. `./dev test` runs them; docs/development.md describes the folders.
add_compile_definitions(SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" PROGRAM_FOLDER="${PROJECT_BINARY_DIR}/bin")
include_directories(.)

file(GLOB support CONFIGURE_DEPENDS support/*.c reference/*.c)
add_library(hepcl_test_support OBJECT ${support})
target_link_libraries(hepcl_test_support PUBLIC PkgConfig::CRITERION OpenCL::OpenCL)

# support/allocations.c counts the allocations of our own code, and makes them fail.
foreach(function malloc calloc realloc aligned_alloc strdup asprintf open_memstream free)
  target_link_options(hepcl_test_support INTERFACE LINKER:--wrap=${function})
endforeach()

# A suite links the objects and not the libraries, which hide the table of OpenCL's functions.
function(hepcl_suite target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${target} ${sources})
  target_link_libraries(${target}
    PRIVATE hepcl_test_support hepcl_runtime_objects hepcl_algorithm_objects hepcl_io_objects
            hepcl_analysis_objects)
  add_dependencies(${target} hepcl_program)
endfunction()

file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_targets EXCLUDE REGEX "/(fuzzer|replay)\\.c$")
add_library(hepcl_fuzz_targets OBJECT ${fuzz_targets} ../src/cli/option_values.c)
target_link_libraries(hepcl_fuzz_targets PUBLIC HDF5::HDF5)

hepcl_suite(hepcl-tests algorithms/*/*.c cli/*.c common/*.c cpp/*.cpp device_tuning/*.c fuzz/replay.c io/*.c
  oclgrind/checks.c runtime/*.c simulation/*.c stream/*.c training/*.c validation/*.c)
target_link_libraries(hepcl-tests PRIVATE hepcl_fuzz_targets)
add_library(hepcl-oclgrind MODULE oclgrind/preload.c)
target_link_libraries(hepcl-oclgrind PRIVATE OpenCL::OpenCL)
set_target_properties(hepcl-oclgrind PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(hepcl-tests hepcl-oclgrind)
hepcl_suite(hepcl-peer-tests peers/*.c)

add_executable(hepcl-target-programs targets/programs.c)
target_link_libraries(hepcl-target-programs
  PRIVATE hepcl_runtime_objects hepcl_algorithm_objects hepcl_io_objects hepcl_analysis_objects
          OpenCL::OpenCL)

# This is a program of its own, because Criterion does not run under ThreadSanitizer.
add_executable(hepcl-thread-tests threads/main.c support/repeater_algorithm.c support/samples.c)
target_link_libraries(hepcl-thread-tests PRIVATE hepcl-io Threads::Threads)

add_executable(hepcl-soak threads/soak.c support/samples.c)
target_link_libraries(hepcl-soak PRIVATE hepcl-io Threads::Threads)

add_executable(hepcl-fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.c)
target_link_libraries(hepcl-fuzzer
  PRIVATE hepcl_fuzz_targets hepcl_runtime_objects hepcl_algorithm_objects hepcl_io_objects
          hepcl_analysis_objects)
target_link_options(hepcl-fuzzer PRIVATE -fsanitize=fuzzer)

# This links only if our algorithms use no more of the runtime than a user's algorithm can.
add_library(hepcl-algorithms-alone MODULE)
target_link_libraries(hepcl-algorithms-alone PRIVATE hepcl_algorithm_objects hepcl m)
target_link_options(hepcl-algorithms-alone PRIVATE LINKER:--no-undefined)

add_test(NAME suites COMMAND hepcl-tests --timeout 900)
add_test(NAME threads COMMAND hepcl-thread-tests)
