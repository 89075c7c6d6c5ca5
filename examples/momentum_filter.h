/* An example of a user's algorithm. It calibrates the momenta of seeds, and keeps the high ones.

   Input "seeds": theta (rad) and qop (e/GeV). Record "momentumScale": a row for each bin, with
   thetaMax (rad, rising) and scale. Key: minMomentum (GeV).
   Output "kept": seed (its row within the event) and momentum (GeV). */
#ifndef MOMENTUM_FILTER_H
#define MOMENTUM_FILTER_H

#include <hepcl/algorithm.h>

const hepcl_algorithm *momentum_filter(void);

#endif
