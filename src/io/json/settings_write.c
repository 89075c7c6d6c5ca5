/* Writes settings as JSON, with a key on each line. Jansson is not used, since it would print 0.4
 * as 0.40000000000000002. */
#include "base/checks.h"
#include "io/json/json.h"
#include "io/numbers.h"

#include <hepcl/io.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_number(FILE *stream, const hepcl_key *key, double value)
{
    char text[NUMBER_TEXT_MAX + 1];
    *format_number(text, &value, HEPCL_F64) = '\0';
    if (key->type == HEPCL_KEY_FLAG) fputs(value != 0 ? "true" : "false", stream);
    else if (key->type == HEPCL_KEY_INTEGER) fprintf(stream, "%.0f", value);
    else if (isfinite(value)) fputs(text, stream);
    /* Acts' drivers know infinity only as a default. */
    else if (value == key->initial) fputs("null", stream);
    else fprintf(stream, "\"%s\"", text);
}

static void print_value(FILE *stream, const hepcl_settings *settings, const hepcl_key *key)
{
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key->name, &count);
    const size_t width = key->list_width;
    /* A key that follows another is written as null, so that it still follows when that changes. */
    if (key->fallback && !hepcl_settings_is_set(settings, key->name)) {
        fputs("null", stream);
        return;
    }
    if (width) fputc('[', stream);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%s%s", i ? ", " : "", width > 1 && i % width == 0 ? "[" : "");
        print_number(stream, key, values[i]);
        if (width > 1 && i % width == width - 1) fputc(']', stream);
    }
    if (width) fputc(']', stream);
}

/* The length of the name of the key's object, with its dot; 0 if it has none. */
static int object_length(const hepcl_key *key)
{
    const char *dot = key ? strchr(key->name, '.') : NULL;
    return dot ? (int)(dot + 1 - key->name) : 0;
}

static bool same_object(const hepcl_key *key, const hepcl_key *other)
{
    return other && !strncmp(key->name, other->name, (size_t)object_length(key));
}

static void print_all_keys(FILE *stream, const hepcl_settings *settings)
{
    fputs("{\n", stream);
    const hepcl_key *key = NULL, *previous = NULL;
    for (size_t i = 0; (key = hepcl_settings_key(settings, i)); i++, previous = key) {
        const hepcl_key *next = hepcl_settings_key(settings, i + 1);
        const int object = object_length(key);
        if (object && !same_object(key, previous))
            fprintf(stream, "  \"%.*s\": {\n", object - 1, key->name);
        fprintf(stream, "%s  \"%s\": ", object ? "  " : "", key->name + object);
        print_value(stream, settings, key);
        if (object && !same_object(key, next)) fputs("\n  }", stream);
        fputs(next ? ",\n" : "\n", stream);
    }
    fputs("}\n", stream);
}

static void print_set_keys(FILE *stream, const hepcl_settings *settings)
{
    const hepcl_key *key = NULL;
    fputc('{', stream);
    for (size_t i = 0, printed = 0; (key = hepcl_settings_key(settings, i)); i++) {
        if (!hepcl_settings_is_set(settings, key->name)) continue;
        fprintf(stream, "%s\"%s\": ", printed++ ? ", " : "", key->name);
        print_value(stream, settings, key);
    }
    fputc('}', stream);
}

static hepcl_status print_to_text(void (*print)(FILE *, const hepcl_settings *),
                                  const hepcl_settings *settings, char **out, hepcl_error *err)
{
    size_t length = 0;
    FILE *stream = open_memstream(out, &length);
    if (!stream) return FAIL_HOST_MEMORY(err);
    print(stream, settings);
    const bool written = !ferror(stream);
    if (!fclose(stream) && written) return HEPCL_OK;
    free(*out);
    *out = NULL;
    return FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_settings_to_json(const hepcl_settings *settings, char **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(settings);
    return print_to_text(print_all_keys, settings, out, err);
}

hepcl_status settings_set_keys_to_json(const hepcl_settings *settings, char **out, hepcl_error *err)
{
    return print_to_text(print_set_keys, settings, out, err);
}
