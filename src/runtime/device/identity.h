/* 128-bit hashes of payloads and programs. */
#ifndef HEPCL_RUNTIME_IDENTITY_H
#define HEPCL_RUNTIME_IDENTITY_H

#include "base/identities.h"

/* The identity of a sequence of parts, with one more part. */
hepcl_identity identity_extended(hepcl_identity so_far, const void *part, size_t size);

/* The same with payloads as further parts. They may be null. */
hepcl_identity identity_with_payloads(hepcl_identity so_far, hepcl_payload *const *payloads,
                                      size_t count);

#endif
