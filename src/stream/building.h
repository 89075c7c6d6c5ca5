/* Builds the programs of a chain's steps ahead and at once, which libhepcl leaves to its callers
   because it starts no thread. */
#ifndef HEPCL_STREAM_BUILDING_H
#define HEPCL_STREAM_BUILDING_H

#include <hepcl/chain.h>

/* Makes and drops a processor for one step. The context keeps its programs. A failure is left for
   hepcl_chain_compile to meet again. */
void step_build(const hepcl_chain *chain, size_t index, hepcl_context *context);

/* Also runs a job on a row of zeros, for a driver that compiles a kernel at its first launch. */
void step_rehearse(const hepcl_chain *chain, size_t index, hepcl_context *context);

/* Does what hepcl_chain_compile does, with the same errors, on up to `threads` threads. 0 means one
   for each core. */
hepcl_status chain_compile_at_once(hepcl_chain *chain, hepcl_context *context, uint32_t threads,
                                   hepcl_error *err);

#endif
