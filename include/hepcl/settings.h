/* Settings are values for the keys that an algorithm declares, each in its key's unit. They need no
   device. Threads may share settings as long as all of them only make the calls that take const. */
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
    double initial;             /* the default of a single value */
    double minimum, maximum;    /* of every value, both included; a flag needs none */
    const char *unit, *meaning; /* may be null */
    const char *fallback;       /* if not null, the key whose value is the default */
    size_t list_width;          /* 0: a single value; 1: a list; 2: a list of pairs */
    const double *initial_list;
    size_t initial_count;
    const char *record; /* if not null, the record of conditions that may give the key */
    const char *mode;   /* if not null, a flag that changes the default to mode_initial */
    double mode_initial;
} hepcl_key;

/* Every key starts at its default. The algorithm is kept, not copied, and a fault in its
   declaration is named here. Threads: any. */
HEPCL_API hepcl_status hepcl_settings_create(const hepcl_algorithm *algorithm, hepcl_settings **out,
                                             hepcl_error *err);

/* The copy has the same keys set, and no remarks. Threads: any. */
HEPCL_API hepcl_status hepcl_settings_copy(const hepcl_settings *settings, hepcl_settings **out,
                                           hepcl_error *err);

/* Threads: settings. */
HEPCL_API void hepcl_settings_release(hepcl_settings *settings);

/* Returns the algorithm that the settings were created for. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_settings_algorithm(const hepcl_settings *settings);

/* Sets the keys that the named preset has, and leaves the others.
   Threads: settings. Errors: HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_settings_preset(hepcl_settings *settings, const char *name,
                                             hepcl_error *err);

/* The name of the preset that was applied last, owned by the algorithm, or null. Threads: any. */
HEPCL_API const char *hepcl_settings_last_preset(const hepcl_settings *settings);

/* Sets a key that takes a single value. Threads: settings. Errors: HEPCL_E_SETTINGS for an unknown
   key, NaN or a value outside the key's range, and then nothing changes. */
HEPCL_API hepcl_status hepcl_settings_set(hepcl_settings *settings, const char *key, double value,
                                          hepcl_error *err);

/* Sets a key to a list. Give pairs one after the other, and a single value as a list of one.
   Threads: settings. Errors: as hepcl_settings_set. */
HEPCL_API hepcl_status hepcl_settings_set_list(hepcl_settings *settings, const char *key,
                                               const double *values, size_t count,
                                               hepcl_error *err);

/* Restores the default. Threads: settings. Errors: HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_settings_reset(hepcl_settings *settings, const char *key,
                                            hepcl_error *err);

/* Returns the value in force, or NaN for an unknown key or a list. Threads: any. */
HEPCL_API double hepcl_settings_get(const hepcl_settings *settings, const char *key);

/* Returns the values in force, which are valid until the key changes. An unknown key has none.
   Threads: any. */
HEPCL_API const double *hepcl_settings_get_list(const hepcl_settings *settings, const char *key,
                                                size_t *count);

/* Whether the key has been given a value, by name, by a preset or by conditions. It is false for an
   unknown key. Threads: any. */
HEPCL_API bool hepcl_settings_is_set(const hepcl_settings *settings, const char *key);

/* Returns a declared key, which the algorithm owns, or null past the last. Threads: any. */
HEPCL_API const hepcl_key *hepcl_settings_key(const hepcl_settings *settings, size_t index);

/* Finds a declared key by its name or alias. Threads: any. Errors: HEPCL_E_SETTINGS, with the
   nearest known name. */
HEPCL_API hepcl_status hepcl_settings_find(const hepcl_settings *settings, const char *name,
                                           const hepcl_key **key, hepcl_error *err);

/* Checks the keys against each other, as creating a processor does.
   Threads: settings. Errors: HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_settings_check(hepcl_settings *settings, hepcl_error *err);

typedef enum hepcl_remark {
    HEPCL_REMARK_WARNING = 0, /* legal, but probably not meant */
    HEPCL_REMARK_DERIVED = 1  /* a cut or size that follows from the keys */
} hepcl_remark;

/* Returns a remark of this kind from the last check, or null past the last such remark. The text is
   valid until the next check. Threads: any. */
HEPCL_API const char *hepcl_settings_remark(const hepcl_settings *settings, hepcl_remark kind,
                                            size_t index);

#endif
