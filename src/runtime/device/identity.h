/* The 128-bit hashes that identify payloads, derived products and programs. */
#ifndef HEPCL_RUNTIME_IDENTITY_H
#define HEPCL_RUNTIME_IDENTITY_H

#include "base/identities.h"

/* Given the identity of a sequence of parts, returns that of the sequence with one more part. An
   empty sequence has the identity zero. */
hepcl_identity identity_extended(hepcl_identity so_far, const void *part, size_t size);

/* Does the same for a part that has been hashed already. */
hepcl_identity identity_joined(hepcl_identity so_far, hepcl_identity next);

#endif
