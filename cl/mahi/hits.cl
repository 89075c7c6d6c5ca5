/* Writes rec hits, and reports the digis that get none. */

#define PUT(job, type, column, place, value)                            \
    do {                                                                \
        global type *values = hepcl_output_column((job)->hits, column); \
        if (values) values[place] = (value);                            \
    } while (0)

INLINE uint event_of(const mahi_job *job, uint row)
{
    global const uint *offsets = hepcl_event_offsets(job->digis);
    uint low = 0, high = job->hits.events;
    while (high - low > 1) {
        const uint middle = low + (high - low) / 2;
        if (offsets[middle] <= row) low = middle;
        else high = middle;
    }
    return low;
}

INLINE void log_row(const mahi_job *job, uint code, uint row)
{
    const uint event = event_of(job, row);
    hepcl_log(job->report, code, event, row - hepcl_event_offsets(job->digis)[event],
              job->ids[row]);
}

INLINE void put_values(const mahi_job *job, uint row, uchar fit, float energy, float time,
                       float chi2, float pedestal, uint passes)
{
    PUT(job, uchar, HIT_FIT, row, fit);
    PUT(job, float, HIT_ENERGY, row, energy);
    PUT(job, float, HIT_TIME, row, time);
    PUT(job, float, HIT_CHI2, row, chi2);
    PUT(job, float, HIT_AMP_PEDESTAL, row, pedestal);
    PUT(job, ushort, HIT_ITERATIONS, row, (ushort)passes);
}

INLINE void put_no_fit(const mahi_job *job, uint row)
{
    put_values(job, row, 0, 0.0f, NO_VALUE, NO_VALUE, 0.0f, 0);
    EACH (j, 0, OFFSETS) PUT(job, float, HIT_AMP, (ulong)row *OFFSETS + j, 0.0f);
}

INLINE void put_status(const mahi_job *job, uint row, uint status)
{
    PUT(job, uchar, HIT_STATUS, row, (uchar)status);
    if (status == DIGI_GOOD) return;
    hepcl_count(job->report, status == DIGI_MASKED ? TALLY_MASKED : TALLY_CORRUPT, 1);
    if (status != DIGI_MASKED) log_row(job, status, row);
}
