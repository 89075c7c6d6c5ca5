/* The named values that a source offers in each row, and the search for a name among them. A field
   is a column of CSV, a dataset of HDF5, or an array in Python. */
#ifndef HEPCL_MODEL_FIELD_SET_H
#define HEPCL_MODEL_FIELD_SET_H

#include <hepcl/table.h>

#define NO_FIELD SIZE_MAX

/* Both are 0 where the source does not know them yet, as for Python's arrays before they load. */
typedef struct field_shape {
    hepcl_type type;
    size_t width; /* values in a row */
} field_shape;

typedef struct field_set {
    const char *const *names; /* a null one is never found */
    /* Null for text, where a field has no type, and holds one number or one list of numbers. */
    const field_shape *shapes;
    size_t count;
    bool is_blank;     /* the source is an empty file, which lacks no column */
    bool lists_events; /* apart from its rows, so it needs no column for them */
    /* The rest serves messages. Only the holder is required. */
    const char *holder; /* of the names, such as "header" */
    const char *path;
    uint64_t line;
    const char *advice; /* ends the error for a column that is lacking */
} field_set;

typedef struct field_value {
    size_t field; /* NO_FIELD if there is no such value */
    size_t index; /* among the field's values in a row */
} field_value;

/* Gives NO_FIELD if no field has any spelling of the name. The closest spelling counts, and two
   that are equally close are an error. In text, names that differ only in case are equally close.
 */
hepcl_status field_set_find(const field_set *fields, const char *name, size_t *field,
                            hepcl_error *err);

/* Finds a single value: a field of one value, or for a name such as adc3 a value of a wide one. */
hepcl_status field_set_find_value(const field_set *fields, const char *name, field_value *out,
                                  hepcl_error *err);

bool field_set_has_value(const field_set *fields, const char *name);

/* The number of a field's values in a row; 0 if it is not known. */
size_t field_set_width(const field_set *fields, size_t field);

/* Fails with the message in `err`, and puts the source's place before it. */
hepcl_status field_set_fail(const field_set *fields, hepcl_error *err);

/* Fails for a column that is lacking, unless the source is blank. `purpose` follows the name. */
hepcl_status field_set_lack(const field_set *fields, const char *name, const char *purpose,
                            hepcl_error *err);

#endif
