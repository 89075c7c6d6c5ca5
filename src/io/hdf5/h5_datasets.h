/* The datasets of numbers in an HDF5 file's top group, and their rows. */
#ifndef HEPCL_IO_H5_DATASETS_H
#define HEPCL_IO_H5_DATASETS_H

#include "io/hdf5/h5_library.h"

typedef enum h5_member {
    MEMBER_COLUMN, /* numbers in one or two dimensions */
    MEMBER_GROUP,
    MEMBER_SCALAR,
    MEMBER_COMPOUND,
    MEMBER_NO_NUMBERS,
    MEMBER_TOO_WIDE,
    MEMBER_UNREADABLE
} h5_member;

/* The rest of a sentence that begins with the member's name. */
const char *h5_member_text(h5_member kind);

typedef struct h5_dataset {
    char *name;
    h5_member kind;
    hid_t id;        /* 0 unless it is a column */
    hepcl_type type; /* that holds all its values */
    uint64_t rows;
    size_t width;
    /* If not 0, the file has the values as they are in memory, in pieces of so many rows. */
    uint64_t piece_rows;
    bool has_chunks;
    _Atomic haddr_t *addresses; /* of the pieces in the file; 0 until one has been looked up */
    size_t address_count;       /* the library reads any later pieces */
} h5_dataset;

typedef struct h5_file {
    const char *path;
    hid_t id;
    int descriptor;
    h5_dataset *datasets; /* in the order of their creation, if the file knows it */
    size_t count;
} h5_file;

/* The path must outlive it. Call h5_file_close after a failure too. */
hepcl_status h5_file_open(h5_file *file, const char *path, hepcl_error *err);
void h5_file_close(h5_file *file);

/* Null if there is none, or it has no numbers. */
const h5_dataset *h5_file_find(const h5_file *file, const char *name);

/* Reads whole rows, in the dataset's type. Any thread may call it. */
hepcl_status h5_file_read(const h5_file *file, const h5_dataset *dataset, uint64_t first,
                          size_t rows, void *to, hepcl_error *err);

/* Reads an attribute of text. Leaves *out null if there is none. */
hepcl_status h5_file_text(const h5_file *file, const char *name, char **out, hepcl_error *err);

#endif
