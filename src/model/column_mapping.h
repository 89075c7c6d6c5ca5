/* What a user says of a table whose columns have other names or lengths than ours. `rename` is a
   text such as "posX=x,posY=y", and `units` one such as "cm". Either may be null. Files and
   Python's tables both go through here. */
#ifndef HEPCL_MODEL_COLUMN_MAPPING_H
#define HEPCL_MODEL_COLUMN_MAPPING_H

#include "model/field_set.h"

#include <hepcl/processor.h>

/* Refuses a text that is not of its form. The other functions take only texts that have passed. */
hepcl_status mapping_check(const char *rename, const char *units, hepcl_error *err);

/* For hits that go with results, whose attribute `units` is `recorded`. The hits may be the run's
   input or a converted copy, and a wrong guess would go unnoticed, so the user must say. */
hepcl_status check_units_given(const char *recorded, const char *units, hepcl_error *err);

/* Gives the fields' names after the renaming, in one block to release with free. A field that had
   one of the new names gives way, and its name becomes null. */
hepcl_status rename_fields(const field_set *fields, const char *rename, const char ***out,
                           hepcl_error *err);

/* Takes the renamed fields, and fails if a slip in `rename` would leave the table without a column
   or without its events. A pair that may be meant for another table of the same call is no slip. */
hepcl_status check_renamed_fields(const field_set *fields, const char *rename,
                                  const hepcl_table_spec *spec, hepcl_error *err);

/* What to multiply a column's values by to get its declared unit, such as 100 for mm^2 from cm.
   Without a spec, the unit is that of the column of this name in any table that hepcl knows. */
double scale_of_column(const char *units, const hepcl_table_spec *spec, const char *name);

/* Whether `units` applies to a further input of a chain. Seeds and tracks, which name the rows of
   another input, come from a run and so are in mm. */
bool further_input_takes_units(const hepcl_table_spec *spec);

/* Multiplies real numbers in place, in double precision. */
void scale_values(void *values, size_t count, hepcl_type type, double scale);

#endif
