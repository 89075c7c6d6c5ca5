/* A file gets the column event_series when an event's number comes again. A stream cannot get a
   column late, so for a stream the inputs are looked through first. */
#ifndef HEPCL_STREAM_REPEATS_H
#define HEPCL_STREAM_REPEATS_H

#include "stream/file_events.h"

/* Appends that column if the output is a stream in which two events of the source would look alike.
   `columns` ends with null, and has room for one more. Inputs that are pipes are passed over, and
   so are errors, which the real reading reports. */
void add_series_for_stream(const event_source *source, const char *output, const char **columns);

#endif
