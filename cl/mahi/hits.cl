/* Writes rec hits, and reports the digis that get none. */

INLINE void log_row(const mahi_job *job, uint code, uint row)
{
    const uint event = hepcl_event_of(job->digis, row);
    hepcl_log(job->report, code, event, row - hepcl_event_rows(job->digis, event).x, job->ids[row]);
}

INLINE void put_values(const mahi_job *job, uint row, uchar fit, float energy, float time,
                       float chi2, float pedestal, uint passes)
{
    HEPCL_PUT(job->hits, uchar, HIT_FIT, row, fit);
    HEPCL_PUT(job->hits, float, HIT_ENERGY, row, energy);
    HEPCL_PUT(job->hits, float, HIT_TIME, row, time);
    HEPCL_PUT(job->hits, float, HIT_CHI2, row, chi2);
    HEPCL_PUT(job->hits, float, HIT_AMP_PEDESTAL, row, pedestal);
    HEPCL_PUT(job->hits, ushort, HIT_ITERATIONS, row, (ushort)passes);
}

INLINE void put_no_fit(const mahi_job *job, uint row)
{
    put_values(job, row, 0, 0.0f, NO_VALUE, NO_VALUE, 0.0f, 0);
    EACH (j, 0, OFFSETS) HEPCL_PUT(job->hits, float, HIT_AMP, (ulong)row *OFFSETS + j, 0.0f);
}

INLINE void put_status(const mahi_job *job, uint row, uint status)
{
    HEPCL_PUT(job->hits, uchar, HIT_STATUS, row, (uchar)status);
    if (status == DIGI_GOOD) return;
    hepcl_count(job->report, status == DIGI_MASKED ? TALLY_MASKED : TALLY_CORRUPT, 1);
    if (status != DIGI_MASKED) log_row(job, status, row);
}
