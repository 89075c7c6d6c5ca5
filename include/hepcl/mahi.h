/* CMS's MAHI fit of hadron calorimeter pulses; docs/mahi.md has the keys and the records of
   conditions that a job needs.

   Input "digis": id (HEPCL_U32), capid, soi and adc (HEPCL_U8; 8 or 10 codes in a row), and
   optionally malformed (HEPCL_U8), which is not 0 for a digi known to be corrupt.
   Output "rechits", a row for each digi: id (HEPCL_U32), status and fit (HEPCL_U8); energy (GeV),
   time (ns), chi2, energyM0, amp (one for each pulse offset) and ampPedestal (HEPCL_F32); and on
   request iterations (HEPCL_U16) and timeM0 (HEPCL_F32, ns).
   Output on request "samples", also a row for each digi: id; windowStart and windowLength
   (HEPCL_U8), which say what samples the fit uses; firstOffset (HEPCL_I32), the offset of the first
   amp; gain (GeV/fC); and for each of 10 samples, with 0 outside the window, charge (fC), variance
   (fC^2) and fitted (fC). If it is named, pulse (fC) has 10 such values for each pulse offset.
   Presets: "run3", which equals the defaults, "run3-offline" and "run2". */
#ifndef HEPCL_MAHI_H
#define HEPCL_MAHI_H

#include <hepcl/settings.h>

/* A digi that is not good has fit 0. All but the masked ones are in the job's log too, with the
   status as the code and the id as the value. */
typedef enum hepcl_mahi_status {
    HEPCL_MAHI_GOOD = 0,
    HEPCL_MAHI_UNKNOWN_ID = 1,
    HEPCL_MAHI_BAD_CAPID = 2,
    HEPCL_MAHI_BAD_SOI = 3,  /* first or last in the window, or an offset would peak outside it */
    HEPCL_MAHI_BAD_CODE = 4, /* above 127 on a QIE8 */
    HEPCL_MAHI_MASKED = 5,   /* by the record channelQuality */
    HEPCL_MAHI_MALFORMED = 6,
    HEPCL_MAHI_OVERFLOW = 7 /* the calibration gives numbers that single precision cannot fit */
} hepcl_mahi_status;

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_mahi(void);

#endif
