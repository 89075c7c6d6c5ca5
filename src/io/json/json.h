/* JSON, as settings and conditions both use it. */
#ifndef HEPCL_IO_JSON_H
#define HEPCL_IO_JSON_H

#include <hepcl/settings.h>

#include <jansson.h>

/* Reads a file's top-level object. A bad file fails with `failure`. */
hepcl_status json_read_object(const char *path, hepcl_status failure, json_t **out,
                              hepcl_error *err);

/* settings_read.c */

/* Sets a key, or the keys of an object. */
hepcl_status settings_set_json(hepcl_settings *settings, const char *name, json_t *value,
                               hepcl_error *err);

/* Integers are decoded as reals, since Acts' settings have the largest size_t, which Jansson's
   integers cannot hold. */
#define JSON_FLAGS (JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY)

#endif
