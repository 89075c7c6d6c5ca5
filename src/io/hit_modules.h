/* TrackML's cells name no module, only a hit_id. A reader whose table requires the modules then
   takes them from the file of hits beside its own, whose name has "hits" in place of "cells". */
#ifndef HEPCL_IO_HIT_MODULES_H
#define HEPCL_IO_HIT_MODULES_H

#include "model/field_set.h"

#include <hepcl/io.h>

typedef struct hit_modules hit_modules;

/* Leaves *out null unless the fields have hit_id, and no module although the spec requires one.
   *spec then becomes that of the file's own columns. */
hepcl_status hit_modules_create(const field_set *fields, const hepcl_table_spec **spec,
                                hit_modules **out, hepcl_error *err);

/* Opens the file of hits. Of the options, it keeps the volumes, by which it selects the cells. */
hepcl_status hit_modules_open(hit_modules *modules, const char *cells_path,
                              const hepcl_reader_options *options, hepcl_error *err);

/* Replaces an event's table, unless that is null, by one with the modules in place of hit_id. After
   a failure it is null. `place` is the event's in a file with random access, and else SIZE_MAX;
   several threads may give places at once. `event` is null for a table that only shows columns. */
hepcl_status hit_modules_add(hit_modules *modules, const hepcl_event_id *event, size_t place,
                             hepcl_table **table, hepcl_error *err);

/* Accepts null. */
void hit_modules_free(hit_modules *modules);

/* Refuses an output that would replace the hits which one of these files is read with. */
hepcl_status check_hits_not_overwritten(const char *const *paths, size_t count,
                                        const hepcl_table_spec *spec, const char *output,
                                        hepcl_error *err);

#endif
