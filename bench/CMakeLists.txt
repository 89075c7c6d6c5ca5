# The programs that the scripts of the benchmark run beside hepcl itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_executable(hepcl-profile profile.c)
target_link_libraries(hepcl-profile PRIVATE hepcl-io)

add_executable(hepcl-overhead overhead.c)
target_link_libraries(hepcl-overhead PRIVATE hepcl OpenCL::OpenCL)

add_executable(hepcl-peaks peaks.c)
target_link_libraries(hepcl-peaks PRIVATE hepcl OpenCL::OpenCL)

# This program takes the place of CMSSW's fit as a peer, so it is optimised as fully as CMSSW is.
add_executable(hepcl-serial-mahi serial_mahi.c ../tests/reference/mahi.c ../tests/reference/mahi_fit.c)
target_include_directories(hepcl-serial-mahi PRIVATE ../tests)
target_compile_options(hepcl-serial-mahi PRIVATE -O3 -ffp-contract=fast -fno-math-errno
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64-v3>)
target_link_libraries(hepcl-serial-mahi PRIVATE hepcl-io m)
