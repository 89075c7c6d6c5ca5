/* Compares payloads by their contents. */
#ifndef HEPCL_BASE_IDENTITIES_H
#define HEPCL_BASE_IDENTITIES_H

#include <hepcl/conditions.h>

static inline bool identity_equal(hepcl_identity a, hepcl_identity b)
{
    return a.high == b.high && a.low == b.low;
}

/* Returns false if either payload is null. */
static inline bool is_same_payload(const hepcl_payload *a, const hepcl_payload *b)
{
    return a && b && identity_equal(hepcl_payload_identity(a), hepcl_payload_identity(b));
}

#endif
