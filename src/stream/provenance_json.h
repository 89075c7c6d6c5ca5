/* The JSON that both the making and the joining of a result's attributes work on. */
#ifndef HEPCL_STREAM_PROVENANCE_JSON_H
#define HEPCL_STREAM_PROVENANCE_JSON_H

#include <jansson.h>
#include <string.h>

/* With more digits, 0.4 would be 0.40000000000000002. */
#define PROVENANCE_STYLE JSON_REAL_PRECISION(15)

/* Reals hold Acts' largest size_t, which Jansson's integers do not. */
static inline json_t *parse_settings(const char *text)
{
    return text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

/* The object that has a key such as timeSlew.tmax. *name becomes the key's name in that object. */
static inline json_t *holder_of(json_t *settings, const char **name)
{
    for (const char *dot = NULL; (dot = strchr(*name, '.')); *name = dot + 1) {
        char object[256];
        snprintf(object, sizeof object, "%.*s", (int)(dot - *name), *name);
        settings = json_object_get(settings, object);
    }
    return settings;
}

#endif
