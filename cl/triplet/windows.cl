/* Makes the windows in z around the known vertices. Those of an event are sorted by their low ends,
 * and each gets the highest high end so far, so that one bisection tells whether any holds a z. */

/* The low and the high end. They are NaN for a vertex that is not sound. */
INLINE float2 window_of(const triplet_cuts *cuts, global const uchar *vertices,
                        const hepcl_map *map, uint row)
{
    const float z = ((global const float *)hepcl_input_column(vertices, map, VERTEX_Z))[row];
    const float given =
        ((global const float *)hepcl_input_column_or(vertices, map, VERTEX_VAR_Z, VERTEX_Z))[row];
    const float variance = hepcl_has_column(map, VERTEX_VAR_Z) ? given : 0.0f;
    const float reach = cuts->vertex_sigmas * sqrt(variance) + cuts->vertex_margin;
    return isfinite(z) && isfinite(variance) ? (float2)(z - reach, z + reach) : (float2)NAN;
}

/* A group takes an event at a time. */
KERNEL triplet_windows(triplet_cuts cuts, triplet_layout layout,
                       global const uchar *restrict vertices, hepcl_map map,
                       global hepcl_report *restrict report, global uint *restrict zeroed,
                       global float2 *restrict unsorted)
{
    global float *lows = (global float *)zeroed + layout.window_lows;
    global float *highs = (global float *)zeroed + layout.window_highs;
    for (uint event = (uint)get_group_id(0); event < layout.events;
         event += (uint)get_num_groups(0)) {
        const uint2 rows = hepcl_event_rows(vertices, event);
        const bool is_too_many = rows.y - rows.x > MOST_VERTICES;
        const uint count = is_too_many ? 0 : rows.y - rows.x;
        if (ITEM == 0 && is_too_many) {
            hepcl_log(report, LOG_TOO_MANY_VERTICES, event, 0, 0);
            hepcl_fail_attempt(report);
        }
        if (ITEM == 0)
            ((global uint2 *)(zeroed + layout.windows_of_event))[event] = (uint2)(rows.x, count);
        FOR_EACH_IN_GROUP (i, count) {
            const float2 window = window_of(&cuts, vertices, &map, rows.x + i);
            unsorted[rows.x + i] = window;
            if (isnan(window.x)) {
                hepcl_log(report, LOG_BAD_VERTEX, event, 0, 0);
                hepcl_fail_attempt(report);
            }
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_EACH_IN_GROUP (i, count) {
            float2 window = unsorted[rows.x + i];
            uint place = rows.x;
            for (uint k = 0; k < count; k++) {
                const float2 other = unsorted[rows.x + k];
                const bool is_before = other.x < window.x || (other.x == window.x && k < i);
                place += is_before;
                window.y = is_before && other.y > window.y ? other.y : window.y;
            }
            lows[place] = window.x;
            highs[place] = window.y;
        }
    }
}
