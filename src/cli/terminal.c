/* Prints messages and progress, without letting a name from a file steer the terminal. */
#include "base/printable.h"
#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static bool progress_is_shown;

void end_progress(void)
{
    if (progress_is_shown) fputs(CLEAR_LINE, stderr);
    progress_is_shown = false;
}

void say(const char *format, ...)
{
    end_progress();
    va_list arguments;
    va_start(arguments, format);
    const printable_text message = format_printable(format, arguments);
    va_end(arguments);
    /* One call, so that the lines of jobs that share a log stay whole. */
    fprintf(stderr, "%s\n", message.text);
}

void show_progress(const char *format, ...)
{
    static double due;
    const double now = seconds_now();
    if (due == 0) due = now + 0.5;
    if (now < due) return;
    due = now + 0.1;
    if (!isatty(STDERR_FILENO)) return;
    fputs(CLEAR_LINE, stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    progress_is_shown = true;
}

void print_warning(const char *text, void *unused)
{
    (void)unused;
    say("hepcl: warning: %s", text);
}
