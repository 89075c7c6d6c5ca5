/* Finds and hides control characters, so that names from files and command lines cannot steer the
   terminal that a message is shown on. */
#ifndef HEPCL_BASE_PRINTABLE_H
#define HEPCL_BASE_PRINTABLE_H

#include <hepcl/status.h>

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

/* Returns the length in bytes of the control character that the text begins with, or 0 if it begins
   with none. UTF-8 has a second set of them, from U+0080 to U+009F. */
static inline size_t control_character_bytes(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (*bytes == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0) return 2;
    return (*bytes && *bytes < ' ') || *bytes == 0x7F;
}

/* Replaces control characters by question marks, but for the line ends and tabs that a build log
   has. */
static inline void hide_control_characters(char *text)
{
    for (; *text; text++)
        for (size_t left = control_character_bytes(text); left && *text != '\n' && *text != '\t';)
            text[--left] = '?';
}

typedef struct printable_text {
    char text[2 * sizeof((hepcl_error *)NULL)->message];
} printable_text;

/* Formats as vsnprintf does, and hides the control characters. */
HEPCL_PRINTF(1, 0)
static inline printable_text format_printable(const char *format, va_list arguments)
{
    printable_text formatted;
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    hide_control_characters(formatted.text);
    return formatted;
}

#endif
