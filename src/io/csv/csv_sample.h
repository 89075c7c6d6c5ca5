/* What the first rows of a CSV file show of each field, for a reader that has no declaration. */
#ifndef HEPCL_IO_CSV_SAMPLE_H
#define HEPCL_IO_CSV_SAMPLE_H

#include "io/csv/csv.h"

/* All zero for a file without rows. */
typedef struct field_sample {
    bool has_value;
    bool begins_with_text; /* its first value is no number */
    bool has_list;         /* some value is several, with blanks between them */
    bool has_fraction;     /* some value is missing, or no whole number */
    bool has_negative;
    bool needs_double; /* some value has more digits than hepcl would write for a float */
    uint64_t largest;  /* of the sizes of the whole numbers */
} field_sample;

/* Looks at the present row and at some that follow, which stay unread. `out` has a zeroed sample
   for each field of the header. */
hepcl_status csv_sample(const csv_file *csv, field_sample *out, hepcl_error *err);

#endif
