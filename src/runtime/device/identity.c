#include "runtime/device/identity.h"

/* Inlined, so that the library needs no xxHash at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

hepcl_identity identity_extended(hepcl_identity so_far, const void *part, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits(part, size);
    const uint64_t both[] = {so_far.high, so_far.low, hash.high64, hash.low64};
    const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return (hepcl_identity){joined.high64, joined.low64};
}

hepcl_identity identity_with_payloads(hepcl_identity so_far, hepcl_payload *const *payloads,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const hepcl_identity both[] = {so_far, payloads[i] ? hepcl_payload_identity(payloads[i])
                                                           : (hepcl_identity){0}};
        const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
        so_far = (hepcl_identity){joined.high64, joined.low64};
    }
    return so_far;
}
