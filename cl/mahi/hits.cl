/* Writes rec hits, and reports the digis that get none. */

INLINE void log_row(const mahi_job *job, uint code, uint row)
{
    const uint event = hepcl_event_of(job->digis, row);
    hepcl_log(job->report, code, event, row - hepcl_event_rows(job->digis, event).x, job->ids[row]);
}

/* A value goes straight to the table, or to waiting_hits. */
#if !HITS_WAIT
#define PUT(type, column, field, member, value) \
    HEPCL_PUT(job->hits, type, column, row_of(job, member), value)
#else
#define PUT(type, column, field, member, value) job->waiting->field[member] = (value)
#endif

INLINE void put_values(const mahi_job *job, uint member, uchar fit, float energy, float time,
                       float chi2, float pedestal, uint passes)
{
    PUT(uchar, HIT_FIT, fit, member, fit);
    PUT(float, HIT_ENERGY, energy, member, energy);
    PUT(float, HIT_TIME, time, member, time);
    PUT(float, HIT_CHI2, chi2, member, chi2);
    PUT(float, HIT_AMP_PEDESTAL, pedestal, member, pedestal);
    PUT(ushort, HIT_ITERATIONS, passes, member, (ushort)passes);
}

INLINE void put_amplitude(const mahi_job *job, uint member, uint offset, float value)
{
    if (!HITS_WAIT)
        HEPCL_PUT(job->hits, float, HIT_AMP, (ulong)row_of(job, member) * OFFSETS + offset, value);
    else if (!SORTING && hepcl_has_column(job->hits.map, HIT_AMP))
        job->waiting->amplitudes[member * OFFSETS + offset] = value;
}

INLINE void put_no_fit(const mahi_job *job, uint member)
{
    put_values(job, member, 0, 0.0f, NO_VALUE, NO_VALUE, 0.0f, 0);
    EACH (j, 0, OFFSETS) put_amplitude(job, member, j, 0.0f);
}

INLINE void put_status(const mahi_job *job, uint member, uint status)
{
    PUT(uchar, HIT_STATUS, status, member, (uchar)status);
    if (status == DIGI_GOOD) return;
    hepcl_count(job->report, status == DIGI_MASKED ? TALLY_MASKED : TALLY_CORRUPT, 1);
    if (status != DIGI_MASKED) log_row(job, status, row_of(job, member));
}

/* Copies the group's rec hits to the table, adjacent items adjacent values. */
INLINE void send_waiting_hits(const mahi_job *job)
{
    local const waiting_hits *waiting = job->waiting;
    FOR_EACH_IN_GROUP (i, job->members) {
        const uint row = row_of(job, i);
        HEPCL_PUT(job->hits, uchar, HIT_STATUS, row, (uchar)waiting->status[i]);
        HEPCL_PUT(job->hits, uchar, HIT_FIT, row, (uchar)waiting->fit[i]);
        HEPCL_PUT(job->hits, float, HIT_ENERGY, row, waiting->energy[i]);
        HEPCL_PUT(job->hits, float, HIT_TIME, row, waiting->time[i]);
        HEPCL_PUT(job->hits, float, HIT_CHI2, row, waiting->chi2[i]);
        HEPCL_PUT(job->hits, float, HIT_AMP_PEDESTAL, row, waiting->pedestal[i]);
        HEPCL_PUT(job->hits, ushort, HIT_ITERATIONS, row, (ushort)waiting->passes[i]);
    }
    global float *amplitudes = hepcl_output_column(job->hits, HIT_AMP);
    FOR_EACH_IN_GROUP (i, amplitudes ? job->members * OFFSETS : 0)
        amplitudes[(ulong)row_of(job, i / OFFSETS) * OFFSETS + i % OFFSETS] =
            SORTING ? 0.0f : waiting->amplitudes[i];
}
