/* Detects a child that was forked after OpenCL had started. The driver's threads do not survive a
   fork, so such a child would hang in its first call. */
#ifndef HEPCL_RUNTIME_PROCESS_H
#define HEPCL_RUNTIME_PROCESS_H

#include <hepcl/status.h>

/* Call this before any first use of OpenCL. Children that are forked after it count as forked. It
   fails in such a child. */
hepcl_status process_claim(hepcl_error *err);

/* A forked child must not release objects either, since threads that it lacks may have held their
   locks. */
bool process_is_forked(void);

/* Fails in a forked child, with advice. */
hepcl_status process_check(hepcl_error *err);

#endif
