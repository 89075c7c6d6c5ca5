/* Writes a chain in the form that hepcl_chain_read takes. */
#ifndef HEPCL_STREAM_CHAIN_TEXT_H
#define HEPCL_STREAM_CHAIN_TEXT_H

#include <hepcl/chain.h>

/* Each step gets the keys that are in force, and the absolute paths of its tables' files. The
   caller frees the text. Errors: HEPCL_E_CONDITIONS if no file can say what the chain has. */
hepcl_status chain_to_text(const hepcl_chain *chain, char **out, hepcl_error *err);

#endif
