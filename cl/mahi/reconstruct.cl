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

typedef struct group_lists {
    digi_pack packs[SORTING ? 1 : CHUNK / LANES];
    uint passed_rows[SORTING || SWITCHES ? CHUNK : 1]; /* for the next stage */
    /* By place in the packs: the one-pulse fit has the last word. */
    uint is_decided[SWITCHES ? CHUNK : 1];
    time_scan scans[SCANS_TIMES ? CHUNK : 1];
    /* Counts of digis, but for first_passed: where passed_rows go in the next stage's list. */
    uint listed, one_pulse_fits, full_fits, passed, first_passed, shifted, scanned;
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
    /* All waiting hits are sent, so those that a later stage replaces need values too. */
    if (!measured.needs_fit || (HITS_WAIT && (SORTING || job->stage == ONE_PULSE_FIT)))
        put_no_fit(job, member);
    if (!measured.needs_fit) return;
    if (SORTING) pass_on(lists, row);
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

INLINE bool needs_all_offsets(const mahi_job *job, const pack_hits *hits, uint lane)
{
    return hits->sound_lanes >> lane & 1 && hits->chi2[lane] > job->settings->chi2_switch;
}

/* Writes the result of one lane, unless its fit failed or one pulse does not describe the digi. */
INLINE void put_hit(const mahi_job *job, const pack_hits *hits, bool one_pulse, uint pack,
                    uint lane, local group_lists *lists)
{
    const uint member = hits->members[lane];
    if (!(hits->sound_lanes >> lane & 1)) {
        put_status(job, member, DIGI_OVERFLOW);
        put_no_fit(job, member);
        return;
    }
    if (one_pulse && needs_all_offsets(job, hits, lane)) {
        pass_on(lists, row_of(job, member));
        return;
    }
    if (one_pulse) group_increment(&lists->one_pulse_fits);
    else group_increment(&lists->full_fits);
    put_values(job, member, one_pulse ? 1 : 2, hits->energy[lane], hits->time[lane],
               hits->chi2[lane], hits->pedestal[lane], hits->passes[lane]);
    if (SCANS_TIMES && hits->lanes_to_scan >> lane & 1)
        lists->scans[group_increment(&lists->scanned)] =
            (time_scan){pack * LANES + lane, hits->delays[lane], 0};
    EACH (j, 0, OFFSETS) put_amplitude(job, member, j, hits->amplitudes[j][lane]);
    if (job->kept_amplitudes) {
        global float *kept = job->kept_amplitudes + row_of(job, member) * (OFFSETS + 1UL);
        EACH (j, 0, OFFSETS) kept[j] = hits->amplitudes[j][lane];
        kept[OFFSETS] = hits->pedestal[lane];
    }
}

INLINE void fit_one_pack(const mahi_job *job, bool one_pulse, uint pack, local group_lists *lists,
                         pack_hits *out)
{
    const bool finds_time = job->settings->finds_time && hepcl_has_column(job->hits.map, HIT_TIME);
    /* Where there is a one-pulse fit, it has taken over the name fit_pack. */
    if (one_pulse)
        fit_pack(*job->settings, job->templates, finds_time, &lists->packs[pack], 0, out);
    else
        fit_all_offsets(*job->settings, job->templates, finds_time, &lists->packs[pack],
                        &lists->is_decided[SWITCHES ? pack : 0], out);
}

/* A small job would mostly wait for its longest fit in each stage. So in BOTH_FITS, the second half
 * of a group fits all offsets without knowing yet whether one pulse will do. */
INLINE void fit_listed(const mahi_job *job, local group_lists *lists)
{
    const uint count = lists->listed;
    pack_hits fitted;
#if GROUP == 1
    const bool one_pulse = job->stage == ONE_PULSE_FIT;
    pad_list(lists->packs, count);
    for (uint pack = 0; pack * LANES < count; pack++) {
        fit_one_pack(job, one_pulse, pack, lists, &fitted);
        for (uint lane = 0; lane < LANES && pack * LANES + lane < count; lane++)
            put_hit(job, &fitted, one_pulse, pack, lane, lists);
    }
#else
    const bool both = job->stage == BOTH_FITS;
    const bool one_pulse = job->stage == ONE_PULSE_FIT || (both && ITEM < GROUP / 2);
    const uint pack = both ? ITEM % (GROUP / 2) : ITEM;
    if (pack < count) {
        fit_one_pack(job, one_pulse, pack, lists, &fitted);
        if (one_pulse && !needs_all_offsets(job, &fitted, 0))
            atomic_xchg(&lists->is_decided[pack], 1u);
    }
    if (SWITCHES) group_barrier();
    if (pack < count && (!both || lists->is_decided[pack] == one_pulse))
        put_hit(job, &fitted, one_pulse, pack, 0, lists);
#endif
}

/* `row_lists` has room for each list that the job's stages pass on: first that of the one-pulse
   fit, if there is one. `sorted_at` is where that of the sorting starts, or NONE without that
   stage. */
HEAVY_KERNEL mahi_reconstruct(JOB_PARAMETERS, uint most_rows, global uint *row_lists,
                              uint sorted_at, uint launched_stage)
{
    local group_lists lists;
    local waiting_hits waiting;
    global uint *lengths = hepcl_spare_words(report);
#ifdef ONE_PULSE_ALONE
    const uint stage = ONE_PULSE_FIT;
#else
    const uint stage = SWITCHES ? launched_stage : ONLY_FIT;
#endif
    const bool is_new = SORTING || (stage != SECOND_FIT && sorted_at == NONE);
    const uint rows = hepcl_table_rows(digis);
    const uint all =
        is_new ? rows : lengths[stage == SECOND_FIT ? LIST_OF_UNDECIDED : LIST_OF_SORTED];
    const uint chunk = stage == BOTH_FITS ? CHUNK / 2 : CHUNK;
    const uint first = min((uint)get_group_id(0) * chunk, all);
    const mahi_job job = {JOB_FIELDS,
                          .most_rows = most_rows,
                          .stage = stage,
                          .hits = hepcl_output_of(table, &output_map, rows),
                          .waiting = &waiting,
                          .first = first,
                          .members = min(all - first, chunk),
                          .is_new = is_new,
                          .listed_rows =
                              row_lists + (is_new || stage == SECOND_FIT ? 0 : sorted_at)};
    if (ITEM == 0)
        lists.listed = lists.one_pulse_fits = lists.full_fits = lists.passed = lists.shifted =
            lists.scanned = 0;
    if (SWITCHES) lists.is_decided[ITEM] = 0;
    group_barrier();

    if (is_new) publish_like_digis(&job, job.hits);
    if (is_new && get_global_id(0) == 0) hepcl_count(report, TALLY_DIGIS, rows);
    take_digis(&job, &lists);
    group_barrier();
    if (ITEM == 0) hepcl_count(report, TALLY_SHIFTED, lists.shifted);

#if !SORTING
    fit_listed(&job, &lists);
    group_barrier();
    if (ITEM == 0) {
        hepcl_count(report, TALLY_ONE_PULSE, lists.one_pulse_fits);
        hepcl_count(report, TALLY_FULL, lists.full_fits);
    }
#endif
#if SCANS_TIMES
    scan_times(&job, lists.packs, lists.scans, lists.scanned);
#endif

#if SORTING || SWITCHES
    if (ITEM == 0 && lists.passed)
        lists.first_passed =
            (SORTING ? sorted_at : 0) +
            atomic_add(&lengths[SORTING ? LIST_OF_SORTED : LIST_OF_UNDECIDED], lists.passed);
    group_barrier();
    FOR_EACH_IN_GROUP (i, lists.passed) row_lists[lists.first_passed + i] = lists.passed_rows[i];
#endif
    if (HITS_WAIT) send_waiting_hits(&job);
}
