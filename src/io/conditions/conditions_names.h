/* What the name of a file in a folder of conditions says of its contents. */
#ifndef HEPCL_IO_CONDITIONS_NAMES_H
#define HEPCL_IO_CONDITIONS_NAMES_H

#include <hepcl/algorithm.h>

typedef struct conditions_name {
    enum { GIVES_NOTHING, GIVES_KEYS, GIVES_STARTING_KEYS, GIVES_JOINT_TABLE, GIVES_RECORD } gives;
    size_t record; /* if it gives one record, its place in the algorithm's declaration */
    enum {
        NAMED_DOUBTFULLY, /* with a slip in it, or the ending of a format that cannot be read */
        NAMED_NEARLY, /* the proper name among other words, as in db_gains.txt or respCorr_v2.csv */
        NAMED_PROPERLY
    } match;
    enum { FORM_OTHER, FORM_CSV, FORM_TEXT, FORM_JSON } form;
} conditions_name;

conditions_name conditions_name_of(const hepcl_algorithm *algorithm, const char *file_name);

/* Algorithms of the catalog that have a record in common can share a folder, in which each passes
   over what only the others take. Returns the index-th of those others, or null past the last. */
const hepcl_algorithm *folder_sharer_at(const hepcl_algorithm *algorithm, size_t index);

enum { LONGEST_NAME = 256 };

/* The words of a name in lower case, run together, and where each begins. A word ends at anything
   but a letter, and before a capital that follows a small letter. */
typedef struct name_words {
    char letters[LONGEST_NAME];
    bool is_boundary[LONGEST_NAME];
} name_words;

/* Whether whole words spell the subject, or its singular. */
bool has_words(const name_words *words, const char *subject);

#endif
