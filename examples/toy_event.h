/* Makes the examples' events: tracks from the beam through three barrel layers, in 2 T. */
#ifndef TOY_EVENT_H
#define TOY_EVENT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TOY_LAYERS = 3 };

typedef struct toy_hit {
    double x, y, z; /* mm */
    unsigned track;
} toy_hit;

/* Writes TOY_LAYERS hits for each track, from the inside out. The tracks have a pT of 1 to 5 GeV,
   and start at x = beam_x. The same number gives the same event. */
void toy_event(unsigned number, double beam_x, toy_hit *hits, size_t tracks);

#ifdef __cplusplus
}
#endif

#endif
