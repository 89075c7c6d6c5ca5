/* The two sets of cells that points are sorted into, and the ranges of them that a middle searches.

   Order cells are (phi bin, place of the z bin in the loop, r bucket): the order of the output.
   Partner cells are (phi neighbourhood, r slice, z bucket). They only narrow the search; the exact
   cuts decide. Their number follows the event's own rows, so batching changes nothing. An event has
   a spare cell behind each set, whose bound is the end of the set's entries.

   Several kernels work out the same cell or range and must agree on it. So no float is divided
   here: a device may round a quotient differently in each of them. */

typedef struct event_cells {
    uint first_order, r_buckets;
    uint first_partner, z_buckets;
} event_cells;

INLINE uint first_order_cell(const triplet_job *job, uint event, uint first_row)
{
    return event * (job->cuts->phi_bins * job->cuts->middle_z_bins + 1) +
           ORDER_CELLS_PER_ROW * first_row;
}

INLINE event_cells cells_of_event(const triplet_job *job, uint event, uint2 rows)
{
    const triplet_cuts *cuts = job->cuts;
    const uint count = rows.y - rows.x, bins = max(cuts->phi_bins * cuts->middle_z_bins, 1u);
    const uint slices = cuts->neighbourhoods * SLICES;
    const event_cells cells = {
        first_order_cell(job, event, rows.x), clamp(ORDER_CELLS_PER_ROW * count / bins, 1u, 256u),
        job->layout->first_partner_cell + event * (slices + 1) + PARTNER_CELLS_PER_ROW * rows.x,
        clamp(PARTNER_CELLS_PER_ROW * count / slices, 1u, 256u)};
    return cells;
}

INLINE uint order_cells(const triplet_cuts *cuts, event_cells cells)
{
    return cuts->phi_bins * cuts->middle_z_bins * cells.r_buckets;
}

INLINE uint slice_of(const triplet_cuts *cuts, float r)
{
    return min((uint)(r * cuts->slices_per_mm), SLICES - 1u);
}

/* The bucket of a z, as a float. Buckets are three times as narrow within z_dense of the centre,
 * where barrels are. The result never falls as z rises, so a range of z is a range of buckets. */
#define Z_PLACE(cuts, z, buckets, low, high)                                                    \
    low(high((z + 2.0f * low(high(z, -cuts->z_dense), cuts->z_dense) - cuts->z_stretched_low) * \
                 (cuts->z_stretched_scale * (float)(buckets)),                                  \
             0.0f),                                                                             \
        (float)((buckets)-1))

INLINE uint z_bucket(const triplet_cuts *cuts, float z, uint buckets)
{
    return (uint)Z_PLACE(cuts, z, buckets, fmin, fmax);
}

INLINE whole z_buckets_of(const triplet_cuts *cuts, real z, uint buckets)
{
    return to_whole(Z_PLACE(cuts, z, buckets, lesser, greater));
}

INLINE uint order_cell(const triplet_cuts *cuts, event_cells cells, uint phi_bin, uint z_order,
                       float r)
{
    const uint bucket =
        min((uint)(r * cuts->inverse_r_max * (float)cells.r_buckets), cells.r_buckets - 1);
    return cells.first_order + (phi_bin * cuts->middle_z_bins + z_order) * cells.r_buckets + bucket;
}

/* The first cell of a neighbourhood, which has the number of the phi bin at its centre. */
INLINE uint neighbourhood_cell(const triplet_cuts *cuts, event_cells cells, uint phi_bin)
{
    return cells.first_partner +
           (cuts->neighbourhoods == 1 ? 0 : phi_bin) * SLICES * cells.z_buckets;
}

/* Bounds on dz / dr for a middle's doublets, wide enough for any rounding in the exact cuts. */
INLINE float2 slope_limits(const triplet_cuts *cuts, const middle_point *middle)
{
    const float z = middle->z, inverse_r = middle->inverse_r, most = 1.00001f * cuts->cot_max;
    const float low = z - cuts->collision_max - 1e-5f * (fabs(z) + fabs(cuts->collision_max));
    const float high = z - cuts->collision_min + 1e-5f * (fabs(z) + fabs(cuts->collision_min));
    return (float2)(fmax(low * inverse_r, -most), fmin(high * inverse_r, most));
}

/* The cells from *first to *end - 1 hold all the tops, or all the bottoms, of a slice. */
INLINE void side_cells(const triplet_cuts *cuts, const middle_point *middle, float2 slopes,
                       whole slice, mask top, whole *first, whole *end)
{
    const real inner = (to_real(slice) - 0.001f) * cuts->slice_mm - middle->r;
    const real outer = (to_real(slice) + 1.001f) * cuts->slice_mm - middle->r;
    const real near =
        greater(top ? inner : -outer, top ? (real)cuts->top_dr_min : (real)cuts->bottom_dr_min);
    const real far =
        lesser(top ? outer : -inner, top ? (real)cuts->top_dr_max : (real)cuts->bottom_dr_max);
    const real dz_low = greater(lesser(slopes.x * near, slopes.x * far), (real)cuts->dz_min);
    const real dz_high = lesser(greater(slopes.y * near, slopes.y * far), (real)cuts->dz_max);
    const real margin = 1e-5f * (fabs(middle->z) + lanes_abs(dz_low) + lanes_abs(dz_high));
    const float4 limits = middle->z_limits;
    const real z_low = greater(middle->z + (top ? dz_low : -dz_high) - margin,
                               top ? (real)limits.z : (real)limits.x);
    const real z_high = lesser(middle->z + (top ? dz_high : -dz_low) + margin,
                               top ? (real)limits.w : (real)limits.y);

    const uint buckets = middle->z_buckets;
    const whole row_of_cells = middle->first_partner_cell + slice * buckets;
    *first = row_of_cells + z_buckets_of(cuts, z_low, buckets);
    *end = (near <= far) & (z_low <= z_high)
               ? row_of_cells + z_buckets_of(cuts, z_high, buckets) + 1
               : *first;
}

/* The same for one of the RANGES of a middle, by its number. */
INLINE void partner_cells(const triplet_cuts *cuts, const middle_point *middle, float2 slopes,
                          whole range, whole *first, whole *end)
{
    const mask top = range > slice_of(cuts, middle->r);
    side_cells(cuts, middle, slopes, top ? range - 1 : range, top, first, end);
}
