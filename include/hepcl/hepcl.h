/* All that a program needs to run hepcl's algorithms on arrays. <hepcl/status.h> has the rules for
   ownership, threads and errors. Files are in <hepcl/io.h>, your own kernels in <hepcl/algorithm.h>
   and your own OpenCL objects in <hepcl/opencl.h>. */
#ifndef HEPCL_HEPCL_H
#define HEPCL_HEPCL_H

#include <hepcl/catalog.h>
#include <hepcl/chain.h>
#include <hepcl/clusters.h>
#include <hepcl/conditions.h>
#include <hepcl/context.h>
#include <hepcl/follow.h>
#include <hepcl/gbts.h>
#include <hepcl/job.h>
#include <hepcl/mahi.h>
#include <hepcl/processor.h>
#include <hepcl/queue.h>
#include <hepcl/settings.h>
#include <hepcl/status.h>
#include <hepcl/table.h>
#include <hepcl/trace.h>
#include <hepcl/tracks.h>
#include <hepcl/triplet.h>
#include <hepcl/vertices.h>

#endif
