/* The names that other programs give to our columns. table_match.h applies them. */
#ifndef HEPCL_MODEL_COLUMN_NAMES_H
#define HEPCL_MODEL_COLUMN_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ACTS_HIT_LIST "Hits_ID"

/* Whether two names differ only in case, blanks, underscores and brackets, as vertexZ and vertex_z
   do. The first has `length` bytes. */
bool is_spelling_of(const char *text, size_t length, const char *name);
bool is_same_name(const char *a, const char *b);

/* A dialect is one program's names for a position, its variances and a cell's channels. A table
   follows one, so that measured and true positions are never mixed. Dialect 0 is ours, and of two
   that fit a table the earlier counts. */
enum { DIALECTS = 5 };

/* Gives the name itself if the dialect has no other for it. */
const char *name_in_dialect(size_t dialect, const char *name);

/* Our name for a column that has this name in another dialect; else null. */
const char *our_name_for(const char *name);

enum { MOST_PARTS = 5 };

typedef enum alias_kind {
    ALIAS_BITS,      /* bits of whole numbers; those of several fields are hashed into one */
    ALIAS_LIST,      /* each field is one value of a list */
    ALIAS_BRACKETED, /* one field with a whole list, such as [4,17,52,] */
    ALIAS_PRODUCT    /* real numbers, multiplied in double precision */
} alias_kind;

/* Fields that a column is made from when a table lacks the column itself. */
typedef struct alias {
    const char *column;
    const char *fields[MOST_PARTS];
    uint64_t mask;
    unsigned shift;
    alias_kind kind;
} alias;

/* The column's aliases, the preferred one first; null past the last. */
const alias *alias_for(const char *column, size_t index);

/* What to name rows by if a table lacks this column, or null. Since version 44, a space point of
   Acts has two measurements, and its seeds are named by the first. */
const char *other_id_column(const char *id_column);

/* Truth marks noise with -1, or leaves the label out. Such a column is read as unsigned, with a
   negative label in two's complement and a missing one as -1. */
bool is_label_column(const char *name);

#endif
