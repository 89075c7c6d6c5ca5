# Gives hepcl::hepcl and hepcl::io; with COMPONENTS static, also hepcl::hepcl_static and
# hepcl::io_static, which need the development files of OpenCL, zlib, Jansson and any HDF5.

# Where /lib is a link into /usr, the headers are only beside the real folder.
get_filename_component(hepcl_config_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${hepcl_config_folder}/hepcl-shared.cmake")

foreach(hepcl_component IN LISTS hepcl_FIND_COMPONENTS)
  if(hepcl_component STREQUAL "static")
    include(CMakeFindDependencyMacro)
    find_dependency(OpenCL)
    find_dependency(Threads)
    find_dependency(ZLIB)
    include("${hepcl_config_folder}/hepcl-static.cmake")
    get_target_property(hepcl_io_needs hepcl::io_static INTERFACE_LINK_LIBRARIES)
    if(hepcl_io_needs MATCHES HDF5)
      find_dependency(HDF5 COMPONENTS C)
    endif()
  elseif(NOT hepcl_component STREQUAL "io" AND hepcl_FIND_REQUIRED_${hepcl_component})
    set(hepcl_FOUND FALSE)
    set(hepcl_NOT_FOUND_MESSAGE "hepcl has no component ${hepcl_component}, only io and static")
  endif()
endforeach()
