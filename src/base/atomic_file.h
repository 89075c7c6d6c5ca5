/* An output file that appears whole or not at all: it is written under a temporary name in its
   folder, and renamed when it is finished. Pipes and devices are written directly. */
#ifndef HEPCL_BASE_ATOMIC_FILE_H
#define HEPCL_BASE_ATOMIC_FILE_H

#include <hepcl/status.h>

#include <stdio.h>

typedef struct atomic_file {
    char *path;      /* as the user gave it, for messages */
    char *target;    /* where the path's links lead */
    char *temporary; /* the name until it is finished; null if the path is written directly */
    int descriptor;
    bool is_discarded; /* the path leads to /dev/null */
    FILE *stream;      /* from atomic_file_open_text */
} atomic_file;

/* Call atomic_file_close after a failure too. */
hepcl_status atomic_file_open(atomic_file *file, const char *path, hepcl_error *err);

/* Opens the file with a stream. Errors in writing to that show at the flush or the finish. */
hepcl_status atomic_file_open_text(atomic_file *file, const char *path, hepcl_error *err);
hepcl_status atomic_file_flush(const atomic_file *file, hepcl_error *err);

hepcl_status atomic_file_write(const atomic_file *file, const void *bytes, size_t count,
                               hepcl_error *err);

/* Claims room on the disk, which lengthens the file. */
hepcl_status atomic_file_reserve(const atomic_file *file, uint64_t start, uint64_t bytes,
                                 hepcl_error *err);

/* Gives the file its name. Call atomic_file_close all the same. */
hepcl_status atomic_file_finish(atomic_file *file, hepcl_error *err);

/* Removes the file unless it is finished. */
void atomic_file_close(atomic_file *file);

#endif
