/* TrackML's cells name no module, only a hit_id. A reader whose table requires the modules then
   takes them from the file of hits beside its own, whose name has "hits" in place of "cells". */
#ifndef HEPCL_IO_HIT_MODULES_H
#define HEPCL_IO_HIT_MODULES_H

#include <hepcl/io.h>

typedef struct hit_modules hit_modules;

/* Does nothing unless the reader's fields have hit_id and no module, although its spec requires
   one. Otherwise it sets reader->hit_modules, takes over the selection of volumes, and makes the
   spec that of the file's own columns. */
hepcl_status hit_modules_start(hepcl_reader *reader, hepcl_error *err);

/* Opens the file of hits, once the reader's own is known to be sound. */
hepcl_status hit_modules_open(const hepcl_reader *reader, hepcl_error *err);

/* If the reader has hit_modules and the table is not null, replaces that by one with the modules
   too, or after a failure by null. `place` is the event's in a file with random access, and else
   SIZE_MAX; several threads may give places at once. `event` is null for a table that only shows
   the columns. */
hepcl_status hit_modules_add(hepcl_reader *reader, const hepcl_event_id *event, size_t place,
                             hepcl_table **table, hepcl_error *err);

/* Those of hepcl_reader_warning about the file of hits. This and the next accept null. */
const char *hit_modules_warning(const hit_modules *modules, size_t index);
void hit_modules_free(hit_modules *modules);

/* The path of the hits beside a file of cells, plain or gzipped, to be freed. It is null if there
   is no such file. */
hepcl_status hits_file_beside(const char *cells, char **out, hepcl_error *err);

/* Whether a reader of the file takes the modules from those hits. `options` may be null. */
bool needs_hits_beside(const char *cells, const hepcl_table_spec *spec,
                       const hepcl_reader_options *options);

#endif
