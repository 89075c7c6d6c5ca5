/* Cuts a line into fields. */
#ifndef HEPCL_IO_FIELDS_H
#define HEPCL_IO_FIELDS_H

#include "io/csv/lines.h"

typedef struct field_list {
    text_span *at; /* into the line, without the blanks and quotes around them */
    size_t count, capacity;
    bool open_quote; /* the last one never ends */
} field_list;

/* The delimiter ' ' stands for any run of blanks. The caller frees fields->at. */
hepcl_status fields_split(field_list *fields, text_span line, char delimiter, hepcl_error *err);

/* Holds nothing but blanks, delimiters and quotes. */
bool line_is_blank(text_span line);

/* The text behind # or //; begin is null if the line is no comment. */
text_span line_comment(text_span line);

/* Empty, or a spreadsheet's error such as #N/A. */
bool field_is_missing(text_span field);

/* Ignoring case. */
bool field_is(text_span field, const char *name);

/* For messages: the start of a field, with control characters replaced. */
typedef struct field_excerpt {
    char text[64];
} field_excerpt;

field_excerpt excerpt_of(text_span field);

#endif
