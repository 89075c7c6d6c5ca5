/* Writes the outputs: an event's earlier tracks, its new ones in order, and the hits left over. By
   now the scan has summed the buckets' tracks and the hits that leave, over all events. */

/* Results name a hit by its row in the input of pass 1. Later passes find that row in a column. */
INLINE uint input_row_of(const job *job, uint row)
{
    return job->cuts->pass > 1 ? HIT_VALUE(uint, job, HIT_ROW, row) : row;
}

INLINE uint rank_in_bucket(const job *job, global const candidate *track, uint bucket)
{
    const uint score = ordered_bits(track->score), seed = track->seed;
    uint rank = 0;
    for (uint next = job->buckets[bucket]; next;) {
        const uint4 other = job->seed_notes[next - 1];
        rank += other.x > score || (other.x == score && other.y < seed);
        next = other.z;
    }
    return rank;
}

INLINE void write_track(const job *job, global const candidate *track, hepcl_output tracks,
                        uint place)
{
    const uint count = track->hit_count;
    UNROLLED_FOR (uint i = 0; i < PARAMETERS; i++)
        HEPCL_PUT(tracks, float, TRACK_PARAMETERS + i, place, track->values[i]);
    UNROLLED_FOR (uint i = 0; i < TRIANGLE; i++)
        HEPCL_PUT(tracks, float, TRACK_COVARIANCE + i, place, track->values[PARAMETERS + i]);
    HEPCL_PUT(tracks, float, TRACK_CHI2, place, track->chi2);
    HEPCL_PUT(tracks, uint, TRACK_NDF, place, 2 * count - PARAMETERS);
    HEPCL_PUT(tracks, uint, TRACK_HOLES, place, track->holes);
    HEPCL_PUT(tracks, uchar, TRACK_HIT_COUNT, place, (uchar)count);
    HEPCL_PUT(tracks, float, TRACK_SCORE, place, track->score);
    HEPCL_PUT(tracks, uint, TRACK_SEED, place, track->seed);
    HEPCL_PUT(tracks, uint, TRACK_PASS, place, job->cuts->pass);
    HEPCL_PUT(tracks, float, TRACK_PT, place, track->pt);
    HEPCL_PUT(tracks, float, TRACK_ETA, place, track->eta);
    HEPCL_PUT(tracks, int, TRACK_CHARGE, place, track->values[PARAMETERS - 1] < 0 ? -1 : 1);
    global uint4 *lists = hepcl_output_column(tracks, TRACK_HITS);
    if (!lists) return;
    global const uint *rows = hits_in_vote(track, 1);
    for (uint i = 0; i < MOST_TRACK_HITS; i += 4) {
        uint four[4] = {NONE, NONE, NONE, NONE};
        if (i < count) {
            UNROLLED_FOR (uint k = 0; k < 4; k++) {
                const uint row = input_row_of(job, rows[min(i + k, count - 1)]);
                four[k] = i + k < count ? row : NONE;
            }
        }
        lists[((ulong)place * MOST_TRACK_HITS + i) / 4] =
            (uint4)(four[0], four[1], four[2], four[3]);
    }
}

/* Copies the rows of the earlier tracks, each to the place `shift` further on. The lists go in
   pieces of four hits, so that adjacent items copy adjacent bytes. */
INLINE void copy_tracks(global const uchar *earlier, const hepcl_map *map, uint2 rows,
                        hepcl_output tracks, uint shift)
{
#define COPY(type, column, from, to)    \
    HEPCL_PUT(tracks, type, column, to, \
              ((global const type *)hepcl_input_column_or(earlier, map, column, 0))[from])
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i;
        UNROLLED_FOR (uint column = 0; column < TRACK_COLUMNS; column++)
            if (column != TRACK_HITS && column != TRACK_HIT_COUNT)
                COPY(uint, column, row, row + shift);
        COPY(uchar, TRACK_HIT_COUNT, row, row + shift);
    }
    const ulong pieces = MOST_TRACK_HITS / 4;
    FOR_EACH_IN_GROUP (i, (rows.y - rows.x) * (uint)pieces)
        COPY(uint4, TRACK_HITS, rows.x * pieces + i, (rows.x + shift) * pieces + i);
#undef COPY
}

KERNEL follow_write_tracks(JOB_PARAMETERS, global uchar *table, const hepcl_map map,
                           global const uchar *earlier, const hepcl_map earlier_map,
                           uint has_earlier)
{
    const job job = THIS_JOB;
    const uint2 copied = has_earlier ? hepcl_event_rows(earlier, job.event) : (uint2)0;
    const uint all_earlier = has_earlier ? hepcl_table_rows(earlier) : 0;
    const uint all_new = (job.bucket_places - job.first_seed)[job.job_seeds];
    const hepcl_output tracks = hepcl_output_of(table, &map, all_earlier + all_new);
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(tracks, job.event, copied.y + job.bucket_places[job.seeds]);
        if (job.event == 0) hepcl_output_publish(tracks, report);
    }
    const uint2 voters = voters_of_group(&job, 1);
    FOR_EACH_IN_GROUP (i, voters.y - voters.x) {
        global const candidate *track = job.candidates + job.survivors[voters.x + i];
        if (track->fate != COUNT_TRACKS) continue;
        const uint bucket = bucket_of(&job, track);
        write_track(&job, track, tracks,
                    copied.y + job.bucket_places[bucket] + rank_in_bucket(&job, track, bucket));
    }
    /* A GPU's first groups have the new tracks, so the earlier ones are dealt out from the last. */
    const uint groups = (uint)get_num_groups(0), turn = groups - 1 - (uint)get_group_id(0);
    const uint count = copied.y - copied.x, share = max(count / groups + 1, (uint)GROUP / 2);
    const uint2 rows = (uint2)((uint)min((ulong)share * turn, (ulong)count),
                               (uint)min((ulong)share * (turn + 1), (ulong)count));
    copy_tracks(earlier, &earlier_map, copied.x + rows, tracks, job.bucket_places[0]);
}

INLINE void write_hit(const job *job, uint row, hepcl_output rest, uint place)
{
    UNROLLED_FOR (uint column = HIT_X; column <= HIT_Z; column++)
        HEPCL_PUT(rest, float, column, place, HIT_VALUE(float, job, column, row));
    HEPCL_PUT(rest, ushort, HIT_VOLUME, place, HIT_VALUE(ushort, job, HIT_VOLUME, row));
    HEPCL_PUT(rest, ushort, HIT_LAYER, place, HIT_VALUE(ushort, job, HIT_LAYER, row));
    HEPCL_PUT(rest, uint, HIT_MODULE, place, module_of_hit(job, row));
    /* The prepared hit has these too, but is no longer in the cache. */
    const float2 variances =
        variances_of_hit(job, row, layer_values(job, slot_of_hit(job, row).layer));
    HEPCL_PUT(rest, float, HIT_VAR_U, place, variances.x);
    HEPCL_PUT(rest, float, HIT_VAR_V, place, variances.y);
    HEPCL_PUT(rest, uint, HIT_ROW, place, input_row_of(job, row));
}

/* Returns the place in the output rest of the hit at a row of the whole job, or of the next hit
   that stays. */
INLINE uint place_in_rest(const job *job, uint job_row)
{
    global const uint *leaving = job->hit_places - job->first_row;
    return job_row - (leaving[job_row] - leaving[0]);
}

KERNEL follow_write_rest(JOB_PARAMETERS, global uchar *table, const hepcl_map map,
                         uint room_in_parts)
{
    const job job = THIS_JOB;
    const uint left = place_in_rest(&job, hepcl_table_rows(hit_table));
    const uint part = layout.rows / REST_PARTS + 1, parts = left / part + (left % part != 0);
    const bool has_room = parts <= room_in_parts;
    const hepcl_output rest = hepcl_output_of(table, &map, has_room ? left : 0);
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(rest, job.event,
                               has_room ? place_in_rest(&job, job.first_row + job.rows) : 0);
        if (job.event == 0) {
            hepcl_need(report, NEED_REST, parts, room_in_parts);
            hepcl_output_publish(rest, report);
        }
    }
    const uint2 rows = group_share(0, has_room ? job.rows : 0);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i;
        if (job.hit_places[row + 1] == job.hit_places[row])
            write_hit(&job, row, rest, place_in_rest(&job, job.first_row + row));
    }
}
