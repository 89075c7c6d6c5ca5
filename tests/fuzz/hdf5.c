/* The fuzzing target for HDF5. It varies what a sound file holds and not its bytes, since parsing
   those is the HDF5 library's job. */
#include "fuzz/targets.h"

#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 256 };

static hid_t type_named(const char *name)
{
    const struct {
        const char *name;
        hid_t type;
    } types[] = {{"u1", H5T_STD_U8LE},   {"i2", H5T_STD_I16BE},  {"u4", H5T_STD_U32LE},
                 {"i8", H5T_STD_I64LE},  {"u8", H5T_STD_U64LE},  {"f4", H5T_IEEE_F32LE},
                 {"f8", H5T_IEEE_F64BE}, {"bits", H5T_STD_B8LE}, {"text", H5T_C_S1}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (!strcmp(name, types[i].name)) return types[i].type;
    return H5T_STD_I32LE;
}

/* A width of 0 gives one dimension, -1 a scalar and -2 three dimensions. */
static hid_t space_for(long width, size_t values)
{
    const hsize_t wide = width > 0 && width < 1000 ? (hsize_t)width : 1;
    if (width == -1) return H5Screate(H5S_SCALAR);
    return H5Screate_simple(width == -2 ? 3 : 1 + (width > 0), (hsize_t[]){values / wide, wide, 1},
                            NULL);
}

/* A name that starts with @ makes an attribute. */
static void add_dataset(hid_t file, char *line)
{
    const char *name = strsep(&line, " "), *type = strsep(&line, " ");
    if (!line) return;
    const long width = strtol(line, &line, 10);
    long double values[MOST_VALUES] = {0};
    size_t count = 0;
    for (char *end = NULL; count < MOST_VALUES; count++, line = end) {
        values[count] = strtold(line, &end);
        if (end == line) break;
    }
    const hid_t space = space_for(width, count);
    if (*name == '@') {
        const hid_t attribute =
            H5Acreate2(file, name + 1, type_named(type), space, H5P_DEFAULT, H5P_DEFAULT);
        H5Awrite(attribute, H5T_NATIVE_LDOUBLE, values);
        H5Aclose(attribute);
    } else {
        const hid_t dataset =
            H5Dcreate2(file, name, type_named(type), space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Dwrite(dataset, H5T_NATIVE_LDOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        H5Dclose(dataset);
    }
    H5Sclose(space);
}

void fuzz_hdf5(fuzz_input input)
{
    const fuzz_path path = fuzz_path_in(input.folder, "events.h5");
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    const hid_t file = H5Fcreate(path.text, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (char *rest = input.bytes; rest;) add_dataset(file, strsep(&rest, "\n"));
    fuzz_expect(H5Fclose(file) >= 0, "the disk works");
    fuzz_read_events(path.text, input.folder);
    remove(path.text);
}
