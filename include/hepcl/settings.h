/* Settings are values for the keys that an algorithm declares. They need no device.
   One thread at a time may use them. */
#ifndef HEPCL_SETTINGS_H
#define HEPCL_SETTINGS_H

#include <hepcl/status.h>

typedef struct hepcl_algorithm hepcl_algorithm;
typedef struct hepcl_settings hepcl_settings;

typedef enum hepcl_key_type {
    HEPCL_KEY_REAL = 0,
    HEPCL_KEY_INTEGER = 1,
    HEPCL_KEY_FLAG = 2 /* 0 or 1 */
} hepcl_key_type;

typedef struct hepcl_key {
    const char *name; /* "a.b" is the member b of the JSON object a */
    hepcl_key_type type;
    double initial;          /* the default of a single value */
    double minimum, maximum; /* of every value, both included */
    const char *unit, *meaning;
    const char *fallback; /* if not null, the key whose value is the default */
    size_t list_width;    /* 0: a single value; 1: a list; 2: a list of pairs */
    const double *initial_list;
    size_t initial_count;
    const char *record; /* if not null, the record of conditions that may give the key */
    const char *mode;   /* if not null, a flag that changes the default to mode_initial */
    double mode_initial;
} hepcl_key;

/* Every key starts at its default. */
HEPCL_API hepcl_status hepcl_settings_create(const hepcl_algorithm *algorithm, hepcl_settings **out,
                                             hepcl_error *err);
HEPCL_API void hepcl_settings_release(hepcl_settings *settings);
HEPCL_API const hepcl_algorithm *hepcl_settings_algorithm(const hepcl_settings *settings);

/* Sets the keys that the named preset has, and leaves the others. */
HEPCL_API hepcl_status hepcl_settings_preset(hepcl_settings *settings, const char *name,
                                             hepcl_error *err);

/* An unknown key, NaN or a value outside the key's range is an error that names the key, and
   changes nothing. A list of pairs is given flat. */
HEPCL_API hepcl_status hepcl_settings_set(hepcl_settings *settings, const char *key, double value,
                                          hepcl_error *err);
HEPCL_API hepcl_status hepcl_settings_set_list(hepcl_settings *settings, const char *key,
                                               const double *values, size_t count,
                                               hepcl_error *err);
HEPCL_API hepcl_status hepcl_settings_reset(hepcl_settings *settings, const char *key,
                                            hepcl_error *err);

/* The value in force; NaN for an unknown key or a list. */
HEPCL_API double hepcl_settings_get(const hepcl_settings *settings, const char *key);
/* The values in force, valid until the key changes. An unknown key has none. */
HEPCL_API const double *hepcl_settings_get_list(const hepcl_settings *settings, const char *key,
                                                size_t *count);
/* False while the key has its default. */
HEPCL_API bool hepcl_settings_is_set(const hepcl_settings *settings, const char *key);

/* The declared keys; null past the last. */
HEPCL_API const hepcl_key *hepcl_settings_key(const hepcl_settings *settings, size_t index);
/* The error for an unknown name gives the nearest known one. */
HEPCL_API hepcl_status hepcl_settings_find(const hepcl_settings *settings, const char *name,
                                           const hepcl_key **out, hepcl_error *err);

/* Checks the keys against each other, as creating a processor does. */
HEPCL_API hepcl_status hepcl_settings_check(hepcl_settings *settings, hepcl_error *err);

typedef enum hepcl_remark {
    HEPCL_REMARK_WARNING = 0, /* legal, but probably not meant */
    HEPCL_REMARK_DERIVED = 1  /* a cut or size that follows from the keys */
} hepcl_remark;

/* What the last check had to say, valid until the next; null past the last of that kind. */
HEPCL_API const char *hepcl_settings_remark(const hepcl_settings *settings, hepcl_remark kind,
                                            size_t index);

#endif
