/* Builds the programs of several algorithms at once, which libhepcl leaves to its callers because
   it starts no thread. */
#ifndef HEPCL_STREAM_BUILDING_H
#define HEPCL_STREAM_BUILDING_H

#include <hepcl/chain.h>

/* Does what hepcl_chain_compile does, with the same errors, on up to `threads` threads. 0 means one
   for each core. */
hepcl_status chain_compile_at_once(hepcl_chain *chain, hepcl_context *context, uint32_t threads,
                                   hepcl_error *err);

#endif
