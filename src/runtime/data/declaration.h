/* What the runtime asks of the declaration of an algorithm. */
#ifndef HEPCL_RUNTIME_DECLARATION_H
#define HEPCL_RUNTIME_DECLARATION_H

#include <hepcl/algorithm.h>

/* Fails with the first fault in an algorithm's static data. Settings are made only after this has
   passed, so no other code needs to doubt a declaration. */
hepcl_status declaration_check(const hepcl_algorithm *algorithm, hepcl_error *err);

/* Returns the key with this name or alias, or null if there is none. */
const hepcl_key *key_named(const hepcl_algorithm *algorithm, const char *name);

#endif
