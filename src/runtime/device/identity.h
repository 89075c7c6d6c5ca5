/* 128-bit hashes of payloads and programs. */
#ifndef HEPCL_RUNTIME_IDENTITY_H
#define HEPCL_RUNTIME_IDENTITY_H

#include "base/identities.h"

/* The identity of a sequence of parts, with one more part. */
hepcl_identity identity_extended(hepcl_identity so_far, const void *part, size_t size);

/* Does the same for a part that has been hashed already. */
hepcl_identity identity_joined(hepcl_identity so_far, hepcl_identity next);

#endif
