#include "base/printable.h"
#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static bool progress_is_shown;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void end_progress(void)
{
    if (progress_is_shown) fputs(CLEAR_LINE, stderr);
    progress_is_shown = false;
}

HEPCL_PRINTF(3, 0)
static void print_as_text(FILE *stream, const char *ending, const char *format, va_list arguments)
{
    char text[2 * sizeof((hepcl_error *)NULL)->message];
    vsnprintf(text, sizeof text, format, arguments);
    hide_control_characters(text);
    /* One call, so that the lines of jobs that share a log stay whole. */
    fprintf(stream, "%s%s", text, ending);
}

void say(const char *format, ...)
{
    end_progress();
    va_list arguments;
    va_start(arguments, format);
    print_as_text(stderr, "\n", format, arguments);
    va_end(arguments);
}

void print_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_as_text(stdout, "", format, arguments);
    va_end(arguments);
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

static bool is_strict;
static hepcl_error first_doubt;

static void say_remark(const char *text, void *unused)
{
    (void)unused;
    say("hepcl: warning: %s", text);
}

static void say_doubt(const char *text, void *unused)
{
    if (!is_strict) say_remark(text, unused);
    else if (first_doubt.status == HEPCL_OK)
        hepcl_error_set(&first_doubt, HEPCL_E_INPUT, "%s (without --strict, this is a warning)",
                        text);
}

const review_listener to_terminal = {say_doubt, say_remark};

void refuse_doubts(void)
{
    is_strict = true;
}

hepcl_status check_doubts(hepcl_error *err)
{
    if (first_doubt.status != HEPCL_OK && err) *err = first_doubt;
    return first_doubt.status;
}

void print_reader_warnings(hepcl_reader *reader)
{
    const char *warning = NULL;
    for (size_t i = 0; (warning = hepcl_reader_warning(reader, i)); i++) say_doubt(warning, NULL);
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
