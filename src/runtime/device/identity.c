/* Computes identities with xxHash's 128-bit XXH3. */
#include "runtime/device/identity.h"

/* xxHash is inlined, so that the library does not need it at run time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

hepcl_identity identity_joined(hepcl_identity so_far, hepcl_identity next)
{
    const hepcl_identity both[] = {so_far, next};
    const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return (hepcl_identity){joined.high64, joined.low64};
}

hepcl_identity identity_extended(hepcl_identity so_far, const void *part, size_t size)
{
    const XXH128_hash_t hash = XXH3_128bits(part, size);
    return identity_joined(so_far, (hepcl_identity){hash.high64, hash.low64});
}
