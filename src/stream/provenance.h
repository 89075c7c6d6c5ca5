/* What a result records of the settings and conditions that made it; docs/files.md has the form. */
#ifndef HEPCL_REVIEW_PROVENANCE_H
#define HEPCL_REVIEW_PROVENANCE_H

#include "stream/setup.h"

/* The texts of the attributes of these names. Either may be null. Release them with free, after a
   failure too. */
typedef struct provenance {
    char *settings, *conditions;
} provenance;

/* is_used has a flag for each start: whether an event was of that interval. Null stands for all. */
hepcl_status provenance_describe(const run_setup *setup, const bool *is_used, provenance *out,
                                 hepcl_error *err);

/* Makes `whole` the record of both results. The texts do not depend on how a run was cut into
   parts. Sets *fits to false if the two differ in a setting that their conditions do not account
   for. */
hepcl_status provenance_join(provenance *whole, const provenance *part, bool *fits,
                             hepcl_error *err);

#endif
