# Every path in an installed file is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/hepcl")

install(TARGETS hepcl_program)
install(TARGETS hepcl hepcl-io EXPORT hepcl-shared)
install(TARGETS hepcl-static hepcl-io-static EXPORT hepcl-static)
install(DIRECTORY include/hepcl TYPE INCLUDE)
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/hepcl")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/hepcl")

install(EXPORT hepcl-shared NAMESPACE hepcl:: DESTINATION "${config_folder}")
install(EXPORT hepcl-static NAMESPACE hepcl:: DESTINATION "${config_folder}")
write_basic_package_version_file(hepcl-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/hepcl-config.cmake "${PROJECT_BINARY_DIR}/hepcl-config-version.cmake"
  DESTINATION "${config_folder}")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(hdf5)
  list(GET HDF5_C_LIBRARIES 0 hdf5_flags)
endif()
foreach(name hepcl hepcl-io)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
