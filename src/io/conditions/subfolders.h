/* A folder of conditions may hold later intervals, each in a folder that is named for its start:
   from-run-355100, or from-run-355100-lumi-40. */
#ifndef HEPCL_IO_SUBFOLDERS_H
#define HEPCL_IO_SUBFOLDERS_H

#include <hepcl/io.h>

/* It starts as zeros, and owns its paths. */
typedef struct source_list {
    hepcl_conditions_source *at;
    size_t count, capacity;
} source_list;

/* Appends a source, and those of its subfolders. A folder with nothing but such subfolders is left
   out itself. */
hepcl_status source_list_add(source_list *list, const hepcl_algorithm *algorithm,
                             hepcl_conditions_source source, hepcl_error *err);
void source_list_free(source_list *list);

#endif
