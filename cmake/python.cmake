# The Python package's private library, and in a wheel the declarations that cffi loads it with.
hepcl_objects(hepcl_binding_objects binding)
add_library(hepcl-python MODULE)
target_link_libraries(hepcl-python
  PRIVATE hepcl_binding_objects hepcl_analysis_objects hepcl_io_objects hepcl ${CMAKE_DL_LIBS})
# Python reaches libhepcl through it.
target_link_options(hepcl-python PRIVATE LINKER:--no-as-needed LINKER:--no-undefined)
if(NOT HEPCL_WHEEL)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB headers include/hepcl/*.h src/binding/*.h src/io/*.h src/model/*.h src/stream/*.h
  src/validation/*.h)
add_custom_command(OUTPUT _ffi.py
  COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/python/declare.py" "${CMAKE_C_COMPILER}" _ffi.py
  DEPENDS python/declare.py ${headers} VERBATIM)
add_custom_target(hepcl-declarations ALL DEPENDS _ffi.py)
install(FILES "${PROJECT_BINARY_DIR}/_ffi.py" DESTINATION .)
install(TARGETS hepcl-python DESTINATION "${CMAKE_INSTALL_LIBDIR}")
