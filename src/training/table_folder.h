/* Writes the files of a training into their folder, all of them or none. */
#ifndef HEPCL_TRAINING_TABLE_FOLDER_H
#define HEPCL_TRAINING_TABLE_FOLDER_H

#include "base/warnings.h"

#include <stdio.h>

enum { MOST_TRAINED_FILES = 8 };

/* A file that is KEPT stays as it is, and an earlier one that is UNWANTED is set aside. */
typedef enum file_fate { WRITTEN, KEPT, UNWANTED } file_fate;

/* A kind of training. Its functions get the training's tables, and a place among the names.
   `decide` finds the fate as WRITTEN. */
typedef struct trained_files {
    const char *const *names;
    size_t count;
    hepcl_status (*decide)(const void *tables, size_t file, const char *path, file_fate *fate,
                           hepcl_error *err);
    hepcl_status (*print)(const void *tables, size_t file, FILE *stream, hepcl_error *err);
} trained_files;

/* Refuses, before any work, a folder in which the files would replace one of the inputs. */
hepcl_status check_table_folder(const trained_files *files, const char *folder,
                                const char *const *inputs, size_t count, hepcl_error *err);

/* The files belong together, so none replaces an earlier one until all are on the disk. */
hepcl_status write_table_folder(const trained_files *files, const void *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err);

#endif
