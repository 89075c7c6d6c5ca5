/* The kernel that turns digis into rec hits. A group decodes CHUNK digis and lists those that need
   a fit, about half of them, so that the fits fill all lanes. */

/* Whether the row's event has more digis than max_work allows. Its first row reports that. */
INLINE bool is_past_limit(const mahi_job *job, uint row)
{
    if (job->hits.rows <= job->most_rows) return false;
    const uint2 rows = hepcl_event_rows(job->digis, hepcl_event_of(job->digis, row));
    const bool past = rows.y - rows.x > job->most_rows;
    if (past && row == rows.x) log_row(job, LOG_TOO_MANY_DIGIS, row);
    return past;
}

#define SCANS_TIMES (TIME_ALGO == 2 && STAGE != SORTING)

typedef struct group_lists {
    digi_pack packs[STAGE == SORTING ? 1 : CHUNK / LANES];
    uint passed_rows[CHUNK]; /* for the next stage */
    time_scan scans[SCANS_TIMES ? CHUNK : 1];
    /* Counts of digis, but for first_passed: where passed_rows go in the next stage's list. */
    uint listed, dropped, passed, first_passed, shifted, scanned;
} group_lists;

INLINE void pass_on(local group_lists *lists, uint row)
{
    lists->passed_rows[group_increment(&lists->passed)] = row;
}

/* Measures a digi, writes what needs no fit, and lists it for this stage's fit or the next one. */
INLINE void take_digi(const mahi_job *job, uint member, uint channel, local group_lists *lists)
{
    const uint row = row_of(job, member);
    digi measured;
    measured.energy_m0 = 0.0f;
    measured.needs_fit = false;
    uint status = DIGI_GOOD;
    bool is_measured = false;
    if (!job->is_new || !is_past_limit(job, row)) {
        status = check_digi(job, row, channel, &measured);
        if (status == DIGI_GOOD) status = measure(job, &measured);
        is_measured = status == DIGI_GOOD;
    }
    if (job->is_new) {
        HEPCL_PUT(job->hits, uint, HIT_ID, row, job->ids[row]);
        HEPCL_PUT(job->hits, float, HIT_ENERGY_M0, row, measured.energy_m0);
        if (hepcl_has_column(job->hits.map, HIT_TIME_M0))
            HEPCL_PUT(job->hits, float, HIT_TIME_M0, row,
                      is_measured ? time_of_sum(job, &measured) : NO_VALUE);
        if (is_measured && measured.soi - measured.skipped < (uint)-job->settings->first_offset)
            group_increment(&lists->shifted);
    }
    put_status(job, member, status);
    /* In the GPU shape all waiting hits are sent, so those that a later stage replaces need values
     * too. */
    if (!measured.needs_fit || (GROUP > 1 && (STAGE == SORTING || STAGE == ONE_PULSE_FIT)))
        put_no_fit(job, member);
    if (!measured.needs_fit) return;
    if (STAGE == SORTING) pass_on(lists, row);
    else enlist(job, &measured, member, lists->packs, group_increment(&lists->listed));
}

INLINE void take_digis(const mahi_job *job, local group_lists *lists)
{
    const uint count = job->members;
#if GROUP == 1
    /* The channels of an event do not fit in a core's cache, so they are fetched ahead. */
    enum { AHEAD = 8 };
    uint channels[CHUNK];
    for (uint i = 0; i < count; i++) channels[i] = channel_of(job, row_of(job, i));
    for (uint i = 0; i < count; i++) {
        global const hcal_channel *later = job->channels + channels[min(i + AHEAD, count - 1)] - 1;
        fetch_ahead(&later->flags);
        fetch_ahead(&later->adc);
        take_digi(job, i, channels[i], lists);
    }
#else
    FOR_EACH_IN_GROUP (i, count) take_digi(job, i, channel_of(job, row_of(job, i)), lists);
#endif
}

/* A pack's results in GeV, by lane. */
typedef struct pack_hits {
    float amplitudes[K][LANES], energy[LANES], time[LANES], chi2[LANES];
    uint passes[LANES], members[LANES], sois[LANES];
    uint sound_lanes;
    float delays[LANES]; /* of the templates that timeAlgo 2 shifts */
    uint lanes_to_scan;
} pack_hits;

/* PoCL makes three copies of a kernel, which would triple the time to compile the fit. */
#if GROUP == 1
#define COMPILED_ONCE static __attribute__((noinline))
#else
#define COMPILED_ONCE INLINE
#endif

COMPILED_ONCE void fit_pack(fit_settings settings, global const float8 *templates, bool finds_time,
                            local const digi_pack *restrict pack, pack_hits *restrict out)
{
    pulse_set pulses;
    fit_result fit;
    make_pulses(&settings, templates, pack, &pulses);
    fit_pulses(&settings, pack, &pulses, &fit);

    real in_time = 0.0f, time = 0.0f, sum = fit.chi2;
    EACH (j, 0, PULSES) in_time = pulses.centre == (uint)j ? fit.amplitudes[j] : in_time;
    out->lanes_to_scan = 0;
    if (finds_time && !SCANS_TIMES) time = arrival_time(pack, &pulses, fit.amplitudes, in_time);
    if (finds_time && SCANS_TIMES) {
        time = TOO_SOFT_TO_TIME;
        out->lanes_to_scan =
            lanes_bits((in_time > 0.0f) & !(in_time < settings.least_timed_energy / pack->gain));
        lanes_store(pulse_delay(&settings, in_time), out->delays);
    }
    EACH (j, 0, K) {
        const real energy = pack->gain * fit.amplitudes[j];
        lanes_store(energy, out->amplitudes[j]);
        sum += energy;
    }
    lanes_store(pack->gain * in_time, out->energy);
    lanes_store(in_time > 0.0f ? time : NO_VALUE, out->time);
    lanes_store(fit.chi2, out->chi2);
    lanes_store(fit.passes, out->passes);
    lanes_store(pack->member, out->members);
    lanes_store(pack->soi, out->sois);
    out->sound_lanes = lanes_bits(fit.sound & (lanes_abs(sum) <= FLT_MAX));
}

/* Writes the result of one lane. Returns false if the digi does not get this fit after all, because
 * it failed or because one pulse does not describe the digi. */
INLINE bool put_hit(const mahi_job *job, const pack_hits *hits, uint pack, uint lane,
                    local group_lists *lists)
{
    const uint member = hits->members[lane];
    if (!(hits->sound_lanes >> lane & 1)) {
        put_status(job, member, DIGI_OVERFLOW);
        put_no_fit(job, member);
        return false;
    }
    if (STAGE == ONE_PULSE_FIT && hits->chi2[lane] > job->settings->chi2_switch) {
        pass_on(lists, row_of(job, member));
        return false;
    }
    const float pedestal = PEDESTAL ? hits->amplitudes[K - 1][lane] : 0.0f;
    put_values(job, member, STAGE == ONE_PULSE_FIT ? 1 : 2, hits->energy[lane], hits->time[lane],
               hits->chi2[lane], pedestal, hits->passes[lane]);
    if (SCANS_TIMES && hits->lanes_to_scan >> lane & 1)
        lists->scans[group_increment(&lists->scanned)] =
            (time_scan){pack * LANES + lane, hits->delays[lane], 0};
    const uint centre = hits->sois[lane] - FIRST_PEAK(hits->sois[lane], job->settings);
    float amplitudes[OFFSETS];
    EACH (j, 0, OFFSETS) {
        const float alone = j == centre ? hits->energy[lane] : 0.0f;
        amplitudes[j] = STAGE == ONE_PULSE_FIT ? alone : hits->amplitudes[j % K][lane];
        put_amplitude(job, member, j, amplitudes[j]);
    }
    if (job->kept_amplitudes) {
        global float *kept = job->kept_amplitudes + row_of(job, member) * (OFFSETS + 1UL);
        EACH (j, 0, OFFSETS) kept[j] = amplitudes[j];
        kept[OFFSETS] = pedestal;
    }
    return true;
}

/* `row_lists` has room for each list that the job's stages pass on: first that of the one-pulse
   fit, if there is one. `sorted_at` is where that of the sorting starts, or NONE without that
   stage. */
KERNEL mahi_reconstruct(JOB_PARAMETERS, uint most_rows, global uint *row_lists, uint sorted_at)
{
    local group_lists lists;
    local waiting_hits waiting;
    global uint *lengths = hepcl_spare_words(report);
    const bool is_new = STAGE == SORTING || (STAGE != SECOND_FIT && sorted_at == NONE);
    const uint rows = hepcl_table_rows(digis);
    const uint all =
        is_new ? rows : lengths[STAGE == SECOND_FIT ? LIST_OF_UNDECIDED : LIST_OF_SORTED];
    const uint first = min((uint)get_group_id(0) * CHUNK, all);
    const mahi_job job = {JOB_FIELDS,
                          .most_rows = most_rows,
                          .hits = hepcl_output_of(table, &output_map, rows),
                          .waiting = &waiting,
                          .first = first,
                          .members = min(all - first, (uint)CHUNK),
                          .is_new = is_new,
                          .listed_rows =
                              row_lists + (is_new || STAGE == SECOND_FIT ? 0 : sorted_at)};
    if (ITEM == 0) lists.listed = lists.dropped = lists.passed = lists.shifted = lists.scanned = 0;
    group_barrier();

    if (is_new) publish_like_digis(&job, job.hits);
    if (is_new && get_global_id(0) == 0) hepcl_count(report, TALLY_DIGIS, rows);
    take_digis(&job, &lists);
    group_barrier();
    if (ITEM == 0) hepcl_count(report, TALLY_SHIFTED, lists.shifted);

#if STAGE != SORTING
    const uint count = lists.listed;
    pad_list(lists.packs, count);
    FOR_EACH_IN_GROUP (pack, (count + LANES - 1) / LANES) {
        pack_hits fitted;
        fit_pack(settings, job.templates,
                 settings.finds_time && hepcl_has_column(&output_map, HIT_TIME), &lists.packs[pack],
                 &fitted);
        for (uint lane = 0; lane < LANES && pack * LANES + lane < count; lane++)
            if (!put_hit(&job, &fitted, pack, lane, &lists)) group_increment(&lists.dropped);
    }
    group_barrier();
    if (ITEM == 0)
        hepcl_count(report, STAGE == ONE_PULSE_FIT ? TALLY_ONE_PULSE : TALLY_FULL,
                    count - lists.dropped);
#endif
#if SCANS_TIMES
    scan_times(&job, lists.packs, lists.scans, lists.scanned);
#endif

#if STAGE == SORTING || STAGE == ONE_PULSE_FIT
    if (ITEM == 0)
        lists.first_passed =
            (STAGE == SORTING ? sorted_at : 0) +
            atomic_add(&lengths[STAGE == SORTING ? LIST_OF_SORTED : LIST_OF_UNDECIDED],
                       lists.passed);
    group_barrier();
    FOR_EACH_IN_GROUP (i, lists.passed) row_lists[lists.first_passed + i] = lists.passed_rows[i];
#endif
    if (GROUP > 1) send_waiting_hits(&job);
}
