/* The checks of the field and of units that the tracking algorithms share. libhepcl links no
   objects of this folder, so all of it is inline. */
#ifndef HEPCL_MODEL_KEY_CHECKS_H
#define HEPCL_MODEL_KEY_CHECKS_H

#include "model/declare.h"

#include <math.h>

/* Warns of a value of bFieldInZ that is more plausible in another unit than in tesla. */
static inline hepcl_status warn_of_field_unit(hepcl_settings *settings, double field,
                                              hepcl_error *err)
{
    if (fabs(field) > 8 || fabs(field) < 0.01)
        REMARK_ON_KEYS(WARNING, "bFieldInZ is in tesla, and %g looks like %s", field,
                       fabs(field) > 8 ? "kilogauss" : "Acts' native unit");
    return HEPCL_OK;
}

/* Also refuses a bFieldInZ of 0, in which tracks are straight and show no momentum. */
static inline hepcl_status check_field_key(hepcl_settings *settings, hepcl_error *err)
{
    const double field = hepcl_settings_get(settings, "bFieldInZ");
    if (fabs(field) >= LEAST) return warn_of_field_unit(settings, field, err);
    return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                      "bFieldInZ is %g, and must be at least 1e-06 T away from 0", field);
}

/* Warns of a key in GeV whose value is more plausible in MeV. */
static inline hepcl_status warn_of_energy_unit(hepcl_settings *settings, const char *key,
                                               hepcl_error *err)
{
    const double value = hepcl_settings_get(settings, key);
    if (value >= 50) REMARK_ON_KEYS(WARNING, "%s is in GeV, and %g looks like MeV", key, value);
    return HEPCL_OK;
}

#endif
