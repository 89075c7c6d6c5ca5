#ifndef HEPCL_UTIL_WARNINGS_H
#define HEPCL_UTIL_WARNINGS_H

#include <hepcl/io.h>

typedef struct warning_sink {
    hepcl_warning_handler *handler; /* may be null */
    void *data;
} warning_sink;

#define WARN(sink, ...)                                                 \
    do {                                                                \
        hepcl_error doubt;                                              \
        hepcl_error_set(&doubt, HEPCL_OK, __VA_ARGS__);                 \
        if ((sink).handler) (sink).handler(doubt.message, (sink).data); \
    } while (0)

#endif
