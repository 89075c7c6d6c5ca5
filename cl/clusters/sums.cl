/* Turns the joined cells of a tile into clusters, in the order of their first cells. */

/* Returns the number of clusters. */
INLINE uint number_roots(const tile *tile, local group_space *space)
{
    uint before = 0;
    for (uint base = 0, total; base < tile->size; base += GROUP, before += total) {
        const uint i = base + ITEM;
        const bool is_root = i < tile->size && tile->parents[i] == i;
        const uint number = before + group_scan(is_root, space, &total);
        if (is_root) {
            const cluster_sums empty = {0, 0, 0, i, 0, 0, 0, 0, 0};
            tile->numbers[i] = number;
            tile->sums[number] = empty;
        }
    }
    group_barrier();
    return before;
}

/* Gives every row that is kept its cluster's number, and finds what the unit of the weights
   depends on. */
INLINE void size_clusters(const job *job, const tile *tile)
{
    FOR_EACH_IN_GROUP (i, tile->size) {
        if (tile_load(&tile->parents[i]) == NONE) continue;
        const uint root = root_of(tile, i), number = tile->numbers[root];
        if (root != i) tile->numbers[i] = number;
        if (is_repeat(tile, i)) continue;
        global cluster_sums *sums = &tile->sums[number];
        tile_increment(&sums->cells);
        tile_raise(&sums->largest_bits, as_uint(tile->cells[i].value));
        if (!job->layout->wants_widths) continue;
        const uint2 channels = channels_of(tile->cells[i].key);
        tile_raise(&sums->last_u, channels.x);
        tile_raise(&sums->first_v_inverted, ~channels.y);
        tile_raise(&sums->last_v, channels.y);
    }
    group_barrier();
}

/* In a cluster whose values are all 0, the cells weigh the same. */
INLINE void weigh_cells(const tile *tile)
{
    FOR_EACH_IN_GROUP (i, tile->size) {
        if (tile->parents[i] == NONE || is_repeat(tile, i)) continue;
        global cluster_sums *sums = &tile->sums[tile->numbers[i]];
        const uint largest_bits = sums->largest_bits;
        const long weight =
            largest_bits ? in_units(tile->cells[i].value, unit_for(largest_bits, sums->cells)) : 1;
        const int2 offset =
            as_int2(channels_of(tile->cells[i].key) - channels_of(tile->cells[sums->first].key));
        tile_add_long(&sums->weight, (ulong)weight);
        tile_add_long(&sums->moment_u, (ulong)(weight * offset.x));
        tile_add_long(&sums->moment_v, (ulong)(weight * offset.y));
    }
    group_barrier();
}

INLINE found_cluster cluster_from(const tile *tile, const cluster_sums *sums)
{
    const ulong key = tile->cells[sums->first].key;
    const uint2 first = channels_of(key);
    const float weight = (float)(long)sums->weight;
    found_cluster made;
    made.place = (float2)((float)first.x + 0.5f + (float)(long)sums->moment_u / weight,
                          (float)first.y + 0.5f + (float)(long)sums->moment_v / weight);
    made.module = (uint)(key >> MODULE_SHIFT);
    made.cells = sums->cells;
    made.charge = sums->largest_bits ? weight * unit_for(sums->largest_bits, sums->cells).size : 0;
    made.widths = (sums->last_u - first.x + 1) << 16 | (sums->last_v - ~sums->first_v_inverted + 1);
    made.hit_id_inverted = made.row = 0;
    return made;
}

/* Stores the clusters that pass the threshold in `found`, from `end` on, and returns the new end.
   Each cluster's `first` becomes its place there, or NONE. */
INLINE uint store_clusters(const job *job, const tile *tile, uint count, uint end,
                           local group_space *space)
{
    for (uint base = 0, total; base < count; base += GROUP, end += total) {
        const uint i = base + ITEM;
        found_cluster made = {(float2)0, 0, 0, -1.0f, 0, 0, 0};
        if (i < count) {
            const cluster_sums sums = tile->sums[i];
            made = cluster_from(tile, &sums);
        }
        const bool is_kept = made.charge >= job->cuts->least_cluster;
        const uint place = end + group_scan(is_kept, space, &total);
        if (is_kept) job->found[place] = made;
        if (i < count) tile->sums[i].first = is_kept ? place : NONE;
    }
    group_barrier();
    return end;
}

/* Gives each row its cluster, and each cluster the least hit_id of its rows, as far as wanted. */
INLINE void label_rows(const job *job, const tile *tile, bool has_hit_ids,
                       global const uint *hit_ids)
{
    FOR_EACH_IN_GROUP (i, job->layout->wants_labels || has_hit_ids ? tile->size : 0) {
        const uint row = tile->cells[i].row;
        const uint label = tile->parents[i] == NONE ? NONE : tile->sums[tile->numbers[i]].first;
        if (job->layout->wants_labels) job->labels[row] = label;
        if (has_hit_ids && label != NONE)
            tile_raise(&job->found[label].hit_id_inverted, ~hit_ids[row]);
    }
    group_barrier();
}
