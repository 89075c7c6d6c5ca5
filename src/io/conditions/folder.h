/* Recognises the files in a folder of conditions by their names. */
#ifndef HEPCL_IO_FOLDER_H
#define HEPCL_IO_FOLDER_H

#include "io/conditions/interval.h"

/* A folder without any file of conditions is an error. */
hepcl_status folder_read(interval_files *files, const char *path, hepcl_error *err);

/* Reads a file of any name as that record. */
hepcl_status folder_read_as(interval_files *files, const char *path, const char *record,
                            hepcl_error *err);

#endif
