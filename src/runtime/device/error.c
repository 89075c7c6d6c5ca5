/* Implements <hepcl/status.h>: the library's version, and the filling of an error message. */
#include "base/checks.h"
#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *hepcl_version(void)
{
    return HEPCL_VERSION;
}

void hepcl_error_set(hepcl_error *err, hepcl_status status, const char *format, ...)
{
    if (!err) return;
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof text) memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    hide_control_characters(text);
    memcpy(err->message, text, strlen(text) + 1);
    err->status = status;
}
