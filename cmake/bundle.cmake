# Prepares a wheel that holds its libraries, from Debian's or Ubuntu's packages. auditwheel then
# adds the OpenCL loader for libhepcl. Only the linking differs from that of any other wheel.
if(NOT hdf5)
  message(FATAL_ERROR "HEPCL_BUNDLE needs HDF5")
endif()

# The shared HDF5 needs curl, OpenSSL and thirty more libraries for a driver that hepcl never uses.
# From the archive, only what is used gets linked. Its names are hidden, so h5py's are not mixed up
# with them.
list(GET HDF5_C_LIBRARIES 0 shared_hdf5)
get_filename_component(hdf5_folder "${shared_hdf5}" DIRECTORY)
set(archives "")
foreach(name hdf5 sz aec jansson)
  find_library(${name}_ARCHIVE lib${name}.a HINTS "${hdf5_folder}" REQUIRED)
  list(APPEND archives "${${name}_ARCHIVE}")
endforeach()
set_property(TARGET hepcl_io_objects
  PROPERTY INTERFACE_LINK_LIBRARIES ${archives} ZLIB::ZLIB Threads::Threads m ${CMAKE_DL_LIBS})

foreach(target hepcl hepcl-io hepcl-python hepcl_program)
  target_sources(${target} PRIVATE cmake/bundle.c)
  target_link_options(${target} PRIVATE
    LINKER:--exclude-libs=libhdf5.a:libsz.a:libaec.a:libjansson.a
    LINKER:--wrap=stdin,--wrap=stdout,--wrap=stderr,--wrap=hypot,--wrap=hypotf)
endforeach()

# auditwheel would put a Python script in place of a program that needs one of its libraries. That
# would start slowly and ignore SIGPIPE, so the program gets a loader of its own, in libexec/hepcl of
# the prefix. A loader in lib comes first, since only conda's own finds conda's drivers. The last
# path leads to ours within the wheel, where auditwheel looks for it.
get_filename_component(loader "${OpenCL_LIBRARY}" REALPATH)
install(FILES "${loader}" DESTINATION "${SKBUILD_DATA_DIR}/libexec/hepcl" RENAME libOpenCL.so.1)
set_property(TARGET hepcl_program
  PROPERTY INSTALL_RPATH "$ORIGIN/../lib" "$ORIGIN/../libexec/hepcl" "$ORIGIN/../data/libexec/hepcl")

foreach(package libhdf5-dev libaec-dev libjansson-dev libxxhash-dev ocl-icd-libopencl1)
  string(REGEX REPLACE "-(dev|libopencl1)$" "" name ${package})
  get_filename_component(licence /usr/share/doc/${package}/copyright REALPATH)
  install(FILES "${licence}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses" RENAME ${name}.txt)
endforeach()
