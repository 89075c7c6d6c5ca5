/* What the self-test knows of the follower. */
#include "validation/reference.h"

#include <hepcl/follow.h>

const algorithm_reference follow_reference = {hepcl_follow, NULL, 0, NULL};
