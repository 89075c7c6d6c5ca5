/* What the name of a file in a folder of conditions says of its contents. */
#ifndef HEPCL_MODEL_CONDITIONS_NAMES_H
#define HEPCL_MODEL_CONDITIONS_NAMES_H

#include <hepcl/algorithm.h>

typedef struct conditions_name {
    enum { GIVES_NOTHING, GIVES_KEYS, GIVES_CHANNELS, GIVES_RECORD } gives;
    size_t record; /* with GIVES_RECORD, its place in the algorithm's declaration */
    enum {
        NAMED_DOUBTFULLY, /* with a slip in it, or the ending of a format that cannot be read */
        NAMED_NEARLY, /* the proper name among other words, as in db_gains.txt or respCorr_v2.csv */
        NAMED_PROPERLY
    } match;
    enum { FORM_OTHER, FORM_CSV, FORM_TEXT, FORM_JSON } form;
} conditions_name;

conditions_name conditions_name_of(const hepcl_algorithm *algorithm, const char *file_name);

#endif
