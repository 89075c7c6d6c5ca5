# All that builds and runs hepcl, without root; see docs/installing.md.
name: hepcl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - gxx_linux-64 # its activation tells CMake to prefer this environment to the system
  - sysroot_linux-64=2.28 # the C library of AlmaLinux 8
  - cmake
  - make
  - pkg-config
  - opencl-headers
  - ocl-icd
  - ocl-icd-system # finds the drivers of the machine's GPUs
  - pocl-cpu
  - xxhash
  - jansson
  - zlib
  - hdf5
  - python
  - pip
