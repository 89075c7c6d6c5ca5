/* Passes a formatted warning to the caller's handler, if there is one. */
#ifndef HEPCL_BASE_WARNINGS_H
#define HEPCL_BASE_WARNINGS_H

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

/* Call it after the reader's last event, when its doubts about the file are known. */
static inline void pass_on_reader_warnings(hepcl_reader *reader, warning_sink sink)
{
    const char *text = NULL;
    for (size_t i = 0; sink.handler && (text = hepcl_reader_warning(reader, i)); i++)
        sink.handler(text, sink.data);
}

#endif
