# Makes lib<name>.so as hepcl::<alias> and lib<name>.a as hepcl::<alias>_static, from the object
# libraries that follow. Both show only the names that start with hepcl_.
function(hepcl_libraries name alias)
  set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(${name} PROPERTIES
    EXPORT_NAME ${alias} SOVERSION 0 LINK_DEPENDS "${exports}")
  # In a wheel, each link would be a copy.
  if(NOT HEPCL_WHEEL)
    set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION})
  endif()

  # An archive's hidden names still clash with a program's, so the objects are joined into one in
  # which those can be local. Sections in groups would be dropped for the program's own copies.
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  set(joined "${PROJECT_BINARY_DIR}/${name}.o")
  add_custom_command(OUTPUT "${joined}"
    COMMAND "${CMAKE_LINKER}" -r ${objects} -o "${joined}"
    COMMAND "${CMAKE_OBJCOPY}" --remove-section=.group --wildcard --keep-global-symbol=hepcl_* "${joined}"
    DEPENDS ${ARGN} ${objects} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}-static STATIC "${joined}")
  set_target_properties(${name}-static PROPERTIES
    EXPORT_NAME ${alias}_static OUTPUT_NAME ${name} LINKER_LANGUAGE C)

  foreach(target ${name} ${name}-static)
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endforeach()
  add_library(hepcl::${alias} ALIAS ${name})
  add_library(hepcl::${alias}_static ALIAS ${name}-static)
endfunction()
