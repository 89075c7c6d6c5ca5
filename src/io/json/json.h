/* JSON, as settings and conditions both use it. */
#ifndef HEPCL_IO_JSON_H
#define HEPCL_IO_JSON_H

#include <hepcl/settings.h>

#include <jansson.h>

/* Reads a file's top-level object. A bad file fails with `failure`. */
hepcl_status json_read_object(const char *path, hepcl_status failure, json_t **out,
                              hepcl_error *err);

/* settings_write.c. Gives an object on one line, which the caller frees. */
hepcl_status settings_set_keys_to_json(const hepcl_settings *settings, char **out,
                                       hepcl_error *err);

/* settings_read.c */

enum { KEY_LIMIT = 256 };

/* Cuts KEY=VALUE apart. The caller owns the value. */
hepcl_status parse_assignment(const char *assignment, char name[KEY_LIMIT], json_t **value,
                              hepcl_error *err);

/* Sets a key, or the keys of an object. */
hepcl_status settings_set_json(hepcl_settings *settings, const char *name, json_t *value,
                               hepcl_error *err);

/* Integers are decoded as reals, since Acts' settings have the largest size_t, which Jansson's
   integers cannot hold. */
#define JSON_FLAGS (JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY)

#endif
