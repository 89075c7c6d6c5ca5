# Script: writes OUTPUT.c and OUTPUT.h, with a hepcl_source named <folder>_<file>_<ending> for each
# kernel file in FOLDER.
get_filename_component(group "${FOLDER}" NAME)
file(GLOB files RELATIVE "${FOLDER}" "${FOLDER}/*.cl" "${FOLDER}/*.h")
set(header "#pragma once\n#include <hepcl/algorithm.h>\n")
set(source "#include \"${group}.h\"\n")
foreach(file IN LISTS files)
  string(MAKE_C_IDENTIFIER "${group}_${file}" name)
  file(READ "${FOLDER}/${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND header "extern const hepcl_source ${name};\n")
  string(APPEND source "static const unsigned char ${name}_text[] = {${bytes}0};\n"
    "const hepcl_source ${name} = {\"${group}/${file}\", (const char *)${name}_text};\n")
endforeach()
file(WRITE "${OUTPUT}.h" "${header}")
file(WRITE "${OUTPUT}.c" "${source}")
