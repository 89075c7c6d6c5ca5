/* Measures the beam spot of each run from its tracks; docs/vertices.md has the method. */
#ifndef HEPCL_TRAINING_BEAM_SPOTS_H
#define HEPCL_TRAINING_BEAM_SPOTS_H

#include "base/feedback.h"

#include <hepcl/stream.h>

#include <jansson.h>

/* The tracks are read several times. Of `reading`, only what says how to read them counts. *out
   gets a list with an object for each run that has enough vertices: its `run`, the `vertices` that
   were used, the `error` of the position in mm, and the keys as `beamSpot`. */
hepcl_status measure_beam_spots(hepcl_context *context, const hepcl_stream_input *tracks,
                                hepcl_stream_options reading, feedback caller, json_t **out,
                                hepcl_error *err);

/* Writes that list as conditions, with an interval for each run. Any other keys of the files that
   are there already stay. */
hepcl_status write_beam_spots(const json_t *spots, const char *folder, hepcl_error *err);

#endif
