/* What the runtime needs of conditions beyond <hepcl/conditions.h>. */
#ifndef HEPCL_RUNTIME_CONDITIONS_H
#define HEPCL_RUNTIME_CONDITIONS_H

#include <hepcl/conditions.h>

/* Works like hepcl_conditions_find, but gives null for a record that has no interval at all. A key
   that falls between a record's intervals is still an error. */
hepcl_status conditions_find_optional(hepcl_conditions *conditions, const char *record,
                                      uint64_t key, hepcl_payload **out, hepcl_error *err);

#endif
