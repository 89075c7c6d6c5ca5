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

/* Gives the bits of a track's value in any column of 32 bits. */
INLINE uint value_in_column(const job *job, global const candidate *track, uint column)
{
    if (column < PARAMETERS) return as_uint(track->values[column]);
    if (column - TRACK_COVARIANCE < TRIANGLE)
        return as_uint(track->values[PARAMETERS + column - TRACK_COVARIANCE]);
    switch (column) {
    case TRACK_CHI2: return as_uint(track->chi2);
    case TRACK_NDF: return 2 * track->hit_count - PARAMETERS;
    case TRACK_HOLES: return track->holes;
    case TRACK_SCORE: return as_uint(track->score);
    case TRACK_SEED: return track->seed;
    case TRACK_PASS: return job->cuts->pass;
    case TRACK_PT: return as_uint(track->pt);
    case TRACK_ETA: return as_uint(track->eta);
    default: return track->values[PARAMETERS - 1] < 0 ? (uint)-1 : 1;
    }
}

/* A GPU's item waits for each value before it stores it, so several share a track's columns
   and hits. */
enum { TRACK_WRITERS = GROUP < 8 ? 1 : 8 };

INLINE void write_track(const job *job, global const candidate *track, uint writer,
                        hepcl_output tracks, uint place)
{
    const uint count = track->hit_count;
    UNROLLED_FOR (uint turn = 0; turn < TRACK_COLUMNS; turn += TRACK_WRITERS) {
        const uint column = turn + writer;
        if (column < TRACK_COLUMNS && column != TRACK_HITS && column != TRACK_HIT_COUNT)
            HEPCL_PUT(tracks, uint, column, place, value_in_column(job, track, column));
    }
    if (writer == 0) HEPCL_PUT(tracks, uchar, TRACK_HIT_COUNT, place, (uchar)count);
    global uint *lists = hepcl_output_column(tracks, TRACK_HITS);
    global const uint *rows = hits_in_vote(track, 1);
    for (uint i = writer; lists && i < MOST_TRACK_HITS; i += TRACK_WRITERS)
        lists[(ulong)place * MOST_TRACK_HITS + i] = i < count ? input_row_of(job, rows[i]) : NONE;
}

/* The groups that share one of the launch's tasks, and this group's number among them. */
typedef struct crew {
    uint member, members;
} crew;

/* The new tracks follow the event's earlier ones, which end at the row `first_place` of their
   input. */
INLINE void write_new_tracks(const job *job, crew crew, hepcl_output tracks, uint first_place)
{
    enum { AT_ONCE = GROUP / TRACK_WRITERS };
    const uint survivors = is_past_budget(job) ? 0 : job->state->survivors;
    /* A CPU's groups take stretches, so that they do not share the candidates' lines. */
    const uint share = (survivors / (crew.members * AT_ONCE) + 1) * AT_ONCE;
    const uint first = min(crew.member * share, survivors), end = min(first + share, survivors);
    for (uint i = first + ITEM / TRACK_WRITERS; i < end; i += AT_ONCE) {
        global const candidate *track = job->candidates + job->survivors[i];
        if (track->fate != COUNT_TRACKS) continue;
        const uint bucket = bucket_of(job, track);
        write_track(job, track, ITEM % TRACK_WRITERS, tracks,
                    first_place + job->bucket_places[bucket] + rank_in_bucket(job, track, bucket));
    }
}

/* Copies the rows of the earlier tracks, each to the place `shift` further on. A group takes a
   stretch of one column at a time. The lists count as LIST_PIECES columns of four hits. */
INLINE void copy_tracks(global const uchar *earlier, const hepcl_map *map, uint2 rows, crew crew,
                        hepcl_output tracks, uint shift)
{
    enum { LIST_PIECES = MOST_TRACK_HITS / 4, PIECES = TRACK_COLUMNS + LIST_PIECES - 1 };
    enum { STRETCH = GROUP > 1 ? 2 * GROUP : 1024 };
    const uint stretches = (uint)(((ulong)rows.y - rows.x + STRETCH - 1) / STRETCH);
    for (uint task = crew.member; task / PIECES < stretches; task += crew.members) {
        const uint first = rows.x + task / PIECES * STRETCH, piece = task % PIECES;
        const uint count = min(rows.y - first, (uint)STRETCH);
        const uint column = piece < TRACK_COLUMNS ? piece : TRACK_HITS;
        global void *to = hepcl_output_column(tracks, column);
        global const void *from = hepcl_input_column_or(earlier, map, column, 0);
#define COPY(type, from_place, to_place)  \
    FOR_EACH_IN_GROUP (i, to ? count : 0) \
    ((global type *)to)[(to_place) + i] = ((global const type *)from)[(from_place) + i]
        if (column == TRACK_HITS) {
            const ulong start =
                (ulong)first * LIST_PIECES + (piece == column ? 0 : PIECES - piece) * count;
            COPY(uint4, start, start + (ulong)shift * LIST_PIECES);
        } else if (column == TRACK_HIT_COUNT) {
            COPY(uchar, first, first + shift);
        } else {
            COPY(uint, first, first + shift);
        }
#undef COPY
    }
}

/* All is loaded before anything is stored, so that the loads overlap. */
INLINE void write_hit(const job *job, uint row, hepcl_output rest, uint place)
{
    float position[3];
    UNROLLED_FOR (uint i = 0; i < 3; i++) position[i] = HIT_VALUE(float, job, HIT_X + i, row);
    const ushort volume = HIT_VALUE(ushort, job, HIT_VOLUME, row),
                 layer = HIT_VALUE(ushort, job, HIT_LAYER, row);
    const uint module = module_of_hit(job, row), input_row = input_row_of(job, row);
    /* The prepared hit has these too, but is no longer in the cache. */
    const float2 variances =
        variances_of_hit(job, row, layer_values(job, slot_of_hit(job, row).layer));
    UNROLLED_FOR (uint i = 0; i < 3; i++) HEPCL_PUT(rest, float, HIT_X + i, place, position[i]);
    HEPCL_PUT(rest, ushort, HIT_VOLUME, place, volume);
    HEPCL_PUT(rest, ushort, HIT_LAYER, place, layer);
    HEPCL_PUT(rest, uint, HIT_MODULE, place, module);
    HEPCL_PUT(rest, float, HIT_VAR_U, place, variances.x);
    HEPCL_PUT(rest, float, HIT_VAR_V, place, variances.y);
    HEPCL_PUT(rest, uint, HIT_ROW, place, input_row);
}

/* Returns the place in the output rest of the hit at a row of the whole job, or of the next hit
   that stays. */
INLINE uint place_in_rest(const job *job, uint job_row)
{
    global const uint *leaving = job->hit_places - job->first_row;
    return job_row - (leaving[job_row] - leaving[0]);
}

INLINE void write_rest(const job *job, crew crew, hepcl_output rest)
{
    const uint share = (job->rows / (crew.members * GROUP) + 1) * GROUP;
    const uint first = (uint)min((ulong)crew.member * share, (ulong)job->rows);
    FOR_EACH_IN_GROUP (i, min(job->rows - first, share)) {
        const uint row = first + i;
        if (job->hit_places[row + 1] == job->hit_places[row])
            write_hit(job, row, rest, place_in_rest(job, job->first_row + row));
    }
}

KERNEL follow_write(JOB_PARAMETERS, global uchar *track_table, const hepcl_map track_map,
                    global uchar *rest_table, const hepcl_map rest_map, global const uchar *earlier,
                    const hepcl_map earlier_map, const write_plan plan)
{
    const job job = THIS_JOB;
    const uint2 copied = plan.has_earlier ? hepcl_event_rows(earlier, job.event) : (uint2)0;
    const uint all_earlier = plan.has_earlier ? hepcl_table_rows(earlier) : 0;
    const uint all_new = (job.bucket_places - job.first_seed)[job.job_seeds];
    const hepcl_output tracks = hepcl_output_of(track_table, &track_map, all_earlier + all_new);
    const uint left = plan.rest_groups ? place_in_rest(&job, hepcl_table_rows(hit_table)) : 0;
    const uint part = layout.rows / REST_PARTS + 1, parts = left / part + (left % part != 0);
    const bool has_room = parts <= plan.rest_parts;
    const hepcl_output rest = hepcl_output_of(rest_table, &rest_map, has_room ? left : 0);

    const uint group = (uint)get_group_id(0), first_copying = 1 + plan.track_groups,
               first_for_rest = first_copying + plan.copy_groups;
    if (group >= first_for_rest) {
        if (has_room) write_rest(&job, (crew){group - first_for_rest, plan.rest_groups}, rest);
    } else if (group >= first_copying) {
        copy_tracks(earlier, &earlier_map, copied, (crew){group - first_copying, plan.copy_groups},
                    tracks, job.bucket_places[0]);
    } else if (group) {
        write_new_tracks(&job, (crew){group - 1, plan.track_groups}, tracks, copied.y);
    } else if (ITEM == 0) {
        hepcl_output_end_event(tracks, job.event, copied.y + job.bucket_places[job.seeds]);
        hepcl_output_end_event(rest, job.event,
                               has_room ? place_in_rest(&job, job.first_row + job.rows) : 0);
        if (job.event) return;
        hepcl_need(report, NEED_REST, parts, plan.rest_parts);
        hepcl_output_publish(rest, report);
        hepcl_output_publish(tracks, report);
    }
}
