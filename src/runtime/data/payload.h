/* What the runtime needs of payloads beyond <hepcl/conditions.h>. */
#ifndef HEPCL_RUNTIME_PAYLOAD_H
#define HEPCL_RUNTIME_PAYLOAD_H

#include <hepcl/conditions.h>

/* Extends a hash by the identities of payloads, any of which may be null. */
hepcl_identity identity_with_payloads(hepcl_identity so_far, hepcl_payload *const *payloads,
                                      size_t count);

#endif
