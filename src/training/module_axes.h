/* Turns sampled hits into those of the serial filter, with the axes of their modules. */
#ifndef HEPCL_TRAINING_MODULE_AXES_H
#define HEPCL_TRAINING_MODULE_AXES_H

#include "algorithms/follow/reference/detector.h"
#include "training/track_sample.h"

typedef struct module_axes {
    uint32_t ids[3]; /* of its volume, layer and itself */
    vector u, v;
} module_axes;

typedef struct module_list {
    module_axes *sorted; /* the caller frees them */
    size_t count;
} module_list;

/* The record may be null. */
hepcl_status module_list_make(const hepcl_payload *record, module_list *out, hepcl_error *err);

/* Null if the hit's module is not listed. */
const module_axes *module_of(const module_list *modules, const sampled_hit *hit);

serial_hit serial_hit_of(const serial_detector *detector, const module_list *modules,
                         const sampled_hit *hit);

#endif
