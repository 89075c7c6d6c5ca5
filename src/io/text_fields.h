/* Cuts a line into fields. */
#ifndef HEPCL_IO_TEXT_FIELDS_H
#define HEPCL_IO_TEXT_FIELDS_H

#include "base/words.h"
#include "io/text_lines.h"

typedef struct field_list {
    text_span *at; /* into the line, without the blanks and quotes around them */
    size_t count, capacity;
    bool open_quote; /* the last field has a quote that is never closed */
} field_list;

/* The delimiter ' ' stands for any run of blanks. The caller frees fields->at. */
hepcl_status fields_split(field_list *fields, text_span line, char delimiter, hepcl_error *err);

/* The number of fields, but at least `least`, without the empty ones that spreadsheets leave behind
   the last column. */
size_t fields_without_padding(const field_list *fields, size_t least);

/* Whether the line holds nothing but blanks, delimiters and quotes. */
bool line_is_blank(text_span line);

/* The text behind # or //; begin is null if the line is no comment. */
text_span line_comment(text_span line);

/* Whether the field is empty, or a spreadsheet's error such as #N/A. */
bool field_is_missing(text_span field);

/* Compares without regard to case. */
bool field_is(text_span field, const char *name);

static inline excerpt excerpt_of(text_span text)
{
    return excerpt_from(text.begin, span_length(text));
}

#endif
