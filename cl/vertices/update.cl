/* Makes a round's centres from the sums of the round before: they move, starve or merge. Each group
   of an event does all of this for itself, which takes less time than a launch of its own would. */

/* The centres pass through local memory in tiles. A centre's fate depends on two neighbours to
   either side, so the tiles overlap by that margin. */
enum { TILE = 768, TILE_MARGIN = 2, TILE_STEP = TILE - 2 * TILE_MARGIN };

typedef struct centre_tile {
    float z[TILE], strength[TILE]; /* a centre lives if its strength is above 0 */
    float weight[TILE], precision[TILE];
    float gap_chi2[TILE]; /* to the next centre */
} centre_tile;

/* The index may lie outside the list, or have wrapped round below 0. */
INLINE void move_centre(const job *job, uint round, uint index, uint count, local centre_tile *tile,
                        uint place)
{
    tile->strength[place] = 0;
    if (index >= count) return;
    global const float2 *old = centres_of_round(job, round - 1, 0);
    global const long *sums = sums_of_round(job, round - 1) + PASS_SUMS * index;
    const float weight = from_fixed(sums[SUM_WEIGHT]), precision = from_fixed(sums[SUM_PRECISION]);
    const float strength = round == 1 ? weight : weight - job->cuts->vertex_cost;
    if (!(strength > 0 && precision > 0)) return;

    /* The bounds keep the centres in order. */
    const float z = old[index].x;
    float least = z, most = old[index].y;
    if (round > 1) {
        least = index ? 0.5f * (old[index - 1].x + z) : -INFINITY;
        most = index + 1 < count ? 0.5f * (z + old[index + 1].x) : INFINITY;
    }
    tile->z[place] = at_most(at_least(z + from_fixed(sums[SUM_PULL]) / precision, least), most);
    tile->strength[place] = strength;
    tile->weight[place] = weight, tile->precision[place] = precision;
}

/* The floor grows for an uneven pair, so that a strong vertex absorbs the satellites that the
   decays in its jets make. */
INLINE float gap_chi2_after(const job *job, local const centre_tile *tile, uint place)
{
    const uint next = place + 1;
    if (!(tile->strength[place] > 0 && tile->strength[next] > 0)) return INFINITY;
    const float gap = tile->z[next] - tile->z[place];
    const float first = tile->weight[place], second = tile->weight[next];
    const float unevenness = (first + second) * (first + second) / (4 * first * second);
    return gap * gap /
           (ordinary_reciprocal(tile->precision[place]) +
            ordinary_reciprocal(tile->precision[next]) + job->cuts->merge_floor2 * unevenness);
}

INLINE bool merges_with_next(const job *job, local const centre_tile *tile, uint place)
{
    const float chi2 = tile->gap_chi2[place];
    return (chi2 < job->cuts->merge_chi2) & (chi2 < tile->gap_chi2[place - 1]) &
           (chi2 <= tile->gap_chi2[place + 1]);
}

INLINE bool stays(const job *job, local const centre_tile *tile, uint place)
{
    return tile->strength[place] > 0 && !merges_with_next(job, tile, place - 1);
}

INLINE float2 new_centre(const job *job, local const centre_tile *tile, uint place)
{
    const float z = tile->z[place], strength = tile->strength[place];
    if (!merges_with_next(job, tile, place)) return (float2)(z, strength);
    const uint next = place + 1;
    const float share = tile->precision[next] / (tile->precision[place] + tile->precision[next]);
    return (float2)(at_most(z + (tile->z[next] - z) * share, tile->z[next]),
                    strength + tile->strength[next]);
}

/* Writes the centres that stay among `count` of the tile's, and returns their number. */
INLINE uint keep_centres(const job *job, local const centre_tile *tile, uint count,
                         global float2 *kept, local group_space *space)
{
    const uint run = (count + GROUP - 1) / GROUP, first = ITEM * run;
    uint staying = 0, total;
    for (uint i = 0; i < run; i++)
        if (first + i < count) staying += stays(job, tile, TILE_MARGIN + first + i);
    uint place = group_scan(staying, space, &total);
    for (uint i = 0; i < run; i++)
        if (first + i < count && stays(job, tile, TILE_MARGIN + first + i))
            kept[place++] = new_centre(job, tile, TILE_MARGIN + first + i);
    return total;
}

/* Fills this group's copy of the round's centres, and returns their number. Only the first group's
   copy is read later, so any other that has no tracks may leave this out. */
INLINE uint update_centres(const job *job, uint round, bool has_tracks, local centre_tile *tile,
                           local group_space *space)
{
    const uint group = (uint)get_group_id(0);
    const uint old_count = has_tracks || !group ? job->state->centres[(round - 1) % 2] : 0;
    global float2 *kept = centres_of_round(job, round, group);
    uint count = 0;
    for (uint first = 0; first < old_count; first += TILE_STEP) {
        const uint length = min(old_count - first, (uint)TILE_STEP),
                   span = length + 2 * TILE_MARGIN;
        FOR_EACH_IN_GROUP (i, span)
            move_centre(job, round, first + i - TILE_MARGIN, old_count, tile, i);
        group_barrier();
        FOR_EACH_IN_GROUP (i, span - 1)
            tile->gap_chi2[i] = round == 1 ? INFINITY : gap_chi2_after(job, tile, i);
        group_barrier();
        count += keep_centres(job, tile, length, kept + count, space);
        group_barrier();
    }
    if (get_global_id(0) == 0) job->state->centres[round % 2] = count;
    return count;
}
