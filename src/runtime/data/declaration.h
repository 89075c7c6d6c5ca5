#ifndef HEPCL_RUNTIME_DECLARATION_H
#define HEPCL_RUNTIME_DECLARATION_H

#include <hepcl/algorithm.h>

/* Names the first fault in an algorithm's static data, so that no other code need doubt it. */
hepcl_status declaration_check(const hepcl_algorithm *algorithm, hepcl_error *err);

/* The key with this name or alias; null if there is none. */
const hepcl_key *key_named(const hepcl_algorithm *algorithm, const char *name);

#endif
