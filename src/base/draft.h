/* An output file that appears whole or not at all. */
#ifndef HEPCL_UTIL_DRAFT_H
#define HEPCL_UTIL_DRAFT_H

#include <hepcl/status.h>

#include <stdio.h>

typedef struct draft_file {
    char *path;   /* as the user gave it, for messages */
    char *target; /* where its links lead */
    char *draft;  /* the name until it is finished; null if the path is written directly */
    int descriptor;
    bool is_discarded;
    FILE *stream; /* from draft_open_text */
} draft_file;

/* Call draft_close after a failure too. */
hepcl_status draft_open(draft_file *own, const char *path, hepcl_error *err);
/* The same, to be written through the stream, whose errors show at the flush or the finish. */
hepcl_status draft_open_text(draft_file *own, const char *path, hepcl_error *err);
hepcl_status draft_flush(const draft_file *own, hepcl_error *err);
hepcl_status draft_write(const draft_file *own, const void *bytes, size_t count, hepcl_error *err);
/* Claims room on the disk, which lengthens the file. */
hepcl_status draft_reserve(const draft_file *own, uint64_t start, uint64_t bytes, hepcl_error *err);
hepcl_status draft_finish(draft_file *own, hepcl_error *err);
/* Removes it unless it is finished. */
void draft_close(draft_file *own);

#endif
