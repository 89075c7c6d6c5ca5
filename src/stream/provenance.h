/* What a result records of the settings and conditions that made it; docs/files.md has the form. */
#ifndef HEPCL_STREAM_PROVENANCE_H
#define HEPCL_STREAM_PROVENANCE_H

#include "stream/run_conditions.h"

/* The texts of the attributes of these names. Either may be null. Release them with free, after a
   failure too. */
typedef struct provenance {
    char *settings, *conditions;
} provenance;

/* The attribute `algorithm`: the name of a lone algorithm, and else "chain". */
const char *provenance_algorithm(const hepcl_chain *chain);

/* is_used has a flag for each interval: whether an event was in it. Null stands for all. */
hepcl_status provenance_describe(const run_conditions *conditions, const bool *is_used,
                                 provenance *out, hepcl_error *err);

/* Makes `whole` the record of both results. The texts do not depend on how a run was cut into
   parts. Sets *fits to false if the two differ in a setting that their conditions do not account
   for. */
hepcl_status provenance_join(provenance *whole, const provenance *part, bool *fits,
                             hepcl_error *err);

/* An attribute that is missing equals one that is empty. */
bool is_same_attribute(const char *first, const char *second);

#endif
