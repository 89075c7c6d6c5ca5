/* Numbers from and to text, whatever the locale. */
#ifndef HEPCL_IO_NUMBERS_H
#define HEPCL_IO_NUMBERS_H

#include <hepcl/table.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_TEXT_MAX = 32 };
#define LEAST_INEXACT_WHOLE 0x1p53 /* as a double */

/* Each must use all of the text. Too large a real becomes infinite, and too small a one 0. */
bool parse_float(const char *begin, const char *end, float *out);
bool parse_double(const char *begin, const char *end, double *out);
/* Also takes 8.0 and 8e0, as pandas and numpy write them, where a double holds them exactly. */
bool parse_unsigned(const char *begin, const char *end, uint64_t *out);
bool parse_hexadecimal(const char *begin, const char *end, uint64_t *out);

/* Each takes a number in its barest form from the start of the text, and returns its end or null.
 */
const char *scan_float(const char *begin, const char *end, float *out);
const char *scan_double(const char *begin, const char *end, double *out);
const char *scan_unsigned(const char *begin, const char *end, uint64_t *out);

/* The shortest text that reads back as the value. Returns its end. */
char *format_number(char *to, const void *value, hepcl_type type);

#ifdef __cplusplus
}
#endif

#endif
