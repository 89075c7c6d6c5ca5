/* Writes a stream's outputs to files. A worker writes some results while the next are being made.
 */
#ifndef HEPCL_STREAM_RESULT_FILES_H
#define HEPCL_STREAM_RESULT_FILES_H

#include "stream/stream.h"

typedef struct result_files result_files;

/* The stream must have been started, and must not stop before the files are closed. There is a path
   for each of its outputs. Close the files after a failure too. */
hepcl_status result_files_open(hepcl_stream *stream, const char *const *paths, result_files **out,
                               hepcl_error *err);

/* Takes the stream's next results and has them written. Once there are none, all are written. */
hepcl_status result_files_step(result_files *files, bool *has_ended, hepcl_error *err);

/* Completes the files that are written straight to their destination, such as a pipe. */
hepcl_status result_files_finish_direct(result_files *files, hepcl_error *err);

/* Completes the rest, each of which only then appears under its name. */
hepcl_status result_files_finish(result_files *files, hepcl_error *err);

/* Removes any that are unfinished. Accepts null. */
void result_files_close(result_files *files);

#endif
