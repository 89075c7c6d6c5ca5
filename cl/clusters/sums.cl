/* Turns the joined runs of a tile into clusters, in the order of their first cells. */

/* Returns the number of clusters. */
INLINE uint number_roots(const tile *tile, uint runs, local group_space *space)
{
    uint roots = 0;
    FOR_EACH_STEP (run, runs) {
        const bool is_root = run < runs && tile->parents[run] == run;
        const uint number = running_sum(is_root, &roots, space);
        /* A lone item saves a branch by storing anyway, where it will be overwritten. */
        if (GROUP == 1 || is_root) {
            const cluster_sums empty = {0, 0, 0, run, 0, 0, 0, 0, 0};
            tile->numbers[run] = number;
            tile->sums[number] = empty;
        }
    }
    group_barrier();
    return roots;
}

/* Gives every run its cluster's number, and finds what the unit of the weights depends on. */
INLINE void size_clusters(const job *job, const tile *tile, uint runs)
{
    FOR_EACH_IN_GROUP (run, runs) {
        const uint root = root_of(tile, run), number = tile->numbers[root];
        if (GROUP == 1 || root != run) tile->numbers[run] = number;
        const uint2 cells = cells_of_run(tile, run);
        uint largest_bits = 0, i = cells.x;
        NOT_UNROLLED
        do largest_bits = max(largest_bits, as_uint(tile->live_values[i]));
        while (++i < cells.y);
        global cluster_sums *sums = &tile->sums[number];
        tile_add(&sums->cells, cells.y - cells.x);
        tile_raise(&sums->largest_bits, largest_bits);
        if (!job->layout->wants_widths) continue;
        const uint2 first = channels_of(tile->run_keys[run]);
        tile_raise(&sums->last_u, first.x);
        tile_raise(&sums->first_v_inverted, ~first.y);
        tile_raise(&sums->last_v, first.y + (cells.y - cells.x - 1));
    }
    group_barrier();
}

/* In a cluster whose values are all 0, the cells weigh the same. */
INLINE void weigh_runs(const tile *tile, uint runs)
{
    FOR_EACH_IN_GROUP (run, runs) {
        global cluster_sums *sums = &tile->sums[tile->numbers[run]];
        const uint largest_bits = sums->largest_bits;
        const fixed_unit unit = unit_for(largest_bits, sums->cells);
        const uint2 cells = cells_of_run(tile, run);
        /* Summing the running weight from the last cell back counts each cell once for each step
           that it lies along the run. */
        long weight = 0, moment = 0;
        uint i = cells.y;
        NOT_UNROLLED
        do {
            moment += weight;
            weight += in_units(tile->live_values[--i], unit) + !largest_bits;
        } while (i > cells.x);
        const int2 offset = as_int2(channels_of(tile->run_keys[run]) -
                                    channels_of(tile->run_keys[sums->first_run]));
        tile_add_long(&sums->weight, (ulong)weight);
        tile_add_long(&sums->moment_u, (ulong)(weight * offset.x));
        tile_add_long(&sums->moment_v, (ulong)(weight * offset.y + moment));
    }
    group_barrier();
}

INLINE found_cluster cluster_from(const tile *tile, const cluster_sums *sums)
{
    const ulong key = tile->run_keys[sums->first_run];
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
   Each cluster's `first_run` becomes its place there, or NONE. */
INLINE uint store_clusters(const job *job, const tile *tile, uint count, uint end,
                           local group_space *space)
{
    FOR_EACH_STEP (i, count) {
        found_cluster made = {(float2)0, 0, 0, -1.0f, 0, 0, 0};
        if (i < count) {
            const cluster_sums sums = tile->sums[i];
            made = cluster_from(tile, &sums);
        }
        const bool is_kept = made.charge >= job->cuts->least_cluster;
        const uint place = running_sum(is_kept, &end, space);
        if (is_kept) job->found[place] = made;
        if (i < count) tile->sums[i].first_run = is_kept ? place : NONE;
    }
    group_barrier();
    return end;
}

/* Gives each row its cluster, and each cluster the least hit_id of its rows, as far as wanted. */
INLINE void label_rows(const job *job, const tile *tile, bool has_hit_ids,
                       global const uint *hit_ids)
{
    FOR_EACH_IN_GROUP (i, job->layout->wants_labels || has_hit_ids ? tile->size : 0) {
        const uint row = tile->cells[i].row, live_end = tile->live_ends[tile->states[i].rank];
        uint label = NONE;
        if (live_end && tile->live_keys[live_end - 1] == tile->cells[i].key)
            label = tile->sums[tile->numbers[tile->run_of_live[live_end - 1]]].first_run;
        if (job->layout->wants_labels) job->labels[row] = label;
        if (has_hit_ids && label != NONE)
            tile_raise(&job->found[label].hit_id_inverted, ~hit_ids[row]);
    }
    group_barrier();
}
