/* The launch sizes of a context: the built-in ones of a kind of device, and those that replace
 * them. */
#ifndef HEPCL_RUNTIME_CHOSEN_SIZES_H
#define HEPCL_RUNTIME_CHOSEN_SIZES_H

#include "base/launch_sizes.h"

enum { MOST_REPLACED_SIZES = 128 };

typedef struct chosen_sizes {
    device_kind kind;
    size_t count;
    struct replaced_size {
        const hepcl_launch_size *size;
        uint32_t value;
    } replaced[MOST_REPLACED_SIZES];
} chosen_sizes;

uint32_t sizes_value(const chosen_sizes *sizes, const hepcl_launch_size *size);

/* Reads the text of hepcl_context_set_tuning for a device of this kind. A failure leaves *out. */
hepcl_status sizes_parse(const char *text, device_kind kind, chosen_sizes *out, hepcl_error *err);

/* Takes $HEPCL_TUNING, or else the device's stored file, or else the built-in sizes. It fills the
   device's tuning_file and tuning_warning. Only a fault of the variable is an error. */
hepcl_status sizes_choose_at_start(hepcl_device *device, hepcl_shape shape, chosen_sizes *out,
                                   hepcl_error *err);

/* stored_sizes.c: replaces *out if the device has a sound file, and fills those two fields. */
void sizes_take_stored(hepcl_device *device, hepcl_shape shape, chosen_sizes *out);

#endif
