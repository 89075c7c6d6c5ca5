/* OpenCL's threads do not survive fork, so a child that called it would hang. */
#ifndef HEPCL_RUNTIME_PROCESS_H
#define HEPCL_RUNTIME_PROCESS_H

#include <hepcl/status.h>

/* Before a first OpenCL call: from now on, children count as forked. */
hepcl_status process_claim(hepcl_error *err);

/* A forked child releases nothing either, since other threads may have held the locks. */
bool process_is_forked(void);
hepcl_status process_check(hepcl_error *err);

#endif
