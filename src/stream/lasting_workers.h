/* The threads that Python's streams share. Starting and ending them for each call would take longer
   than a GPU needs for a hundred small events, so they sleep between calls. */
#ifndef HEPCL_STREAM_LASTING_WORKERS_H
#define HEPCL_STREAM_LASTING_WORKERS_H

#include "base/workers.h"

/* The process's pool for the streams that want so many threads. It starts without any. */
workers *lasting_workers(size_t threads);

#endif
