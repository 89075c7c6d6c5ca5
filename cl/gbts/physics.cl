/* The cuts on edges and links. */

#define TWO_PI (2.0f * M_PI_F)

/* Declares what describes the line from inner nodes to an outer one: tau = dz/dr, kappa = dphi/dr,
 * and z0 at r = 0. near_phi is the outer node's phi, moved by a turn if that is nearer. */
#define EDGE_LINE(type, phi, r, z, outer)                                  \
    const type turn = (outer).x - (phi);                                   \
    const type near_phi = turn > M_PI_F    ? (type)((outer).x - TWO_PI)    \
                          : turn < -M_PI_F ? (type)((outer).x + TWO_PI)    \
                                           : (type)((outer).x);            \
    const type dr = (outer).y - (r), inverse_dr = ordinary_reciprocal(dr); \
    const type tau = ((outer).s2 - (z)) * inverse_dr;                      \
    const type kappa = (near_phi - (phi)) * inverse_dr;                    \
    const type z0 = (z) - (r)*tau

typedef struct edge_line {
    float tau, z0, kappa, inner_direction, outer_direction;
} edge_line;

INLINE edge_line line_between(float3 inner, float3 outer)
{
    EDGE_LINE(float, inner.x, inner.y, inner.z, outer);
    return (edge_line){tau, z0, kappa, inner.x + kappa * inner.y, near_phi + kappa * outer.y};
}

#if LANES == 1
typedef edge_line edge_lines;
#else
typedef struct edge_lines {
    real tau, z0, kappa, inner_direction, outer_direction;
} edge_lines;

/* As line_between, with an edge in each lane. */
INLINE edge_lines lines_between(node_lanes inner, node_lanes outer)
{
    const struct {
        real x, y, s2;
    } end = {outer.phi, outer.r, outer.z};
    EDGE_LINE(real, inner.phi, inner.r, inner.z, end);
    return (edge_lines){tau, z0, kappa, inner.phi + kappa * inner.r, near_phi + kappa * outer.r};
}
#endif

/* An edge's "slope" is exp(-eta). */
INLINE float slope_of(float tau)
{
    return sqrt(1.0f + tau * tau) - tau;
}

INLINE real slopes_of(real tau)
{
    return lanes_sqrt(1.0f + tau * tau) - tau;
}

INLINE float window_for(const gbts_cuts *cuts, float depth)
{
    return depth < cuts->window_switch ? cuts->window_offset[0] + cuts->window_slope[0] * depth
                                       : cuts->window_offset[1] + cuts->window_slope[1] * depth;
}

#define GATE_PLACE(cuts, z) ((cuts)->gate_scale * ((z) - (cuts)->gate_start))

/* The bit of the gate's cell that each z falls in. A z outside all cells gets no bit, or with
 * `limited` that of the nearest cell. */
INLINE whole gate_bit(const gbts_cuts *cuts, real z, bool limited)
{
    const real place = GATE_PLACE(cuts, z);
    const whole bit =
        (whole)1u << to_whole(lesser(greater(place, (real)0.0f), (real)(GATE_CELLS - 1.0f)));
    return limited ? bit : (place > -1.0f) & (place < (float)GATE_CELLS) ? bit : 0u;
}

/* The bit that a linked edge opens in the gate of its inner node. */
INLINE uint gate_bit_of_edge(const gbts_cuts *cuts, float z0)
{
    const float place = GATE_PLACE(cuts, z0);
    return 1u << (place >= GATE_CELLS - 1 ? GATE_CELLS - 1 : place > 0.0f ? (uint)place : 0);
}

/* Returns the lanes whose inner node makes an edge with the outer one, by all cuts but those on
 * cluster widths and the precut. *steepness gets |tau|. */
INLINE mask form_edges(const gbts_cuts *cuts, node_lanes inner, float4 outer, float window,
                       bool gated, real *steepness)
{
    EDGE_LINE(real, inner.phi, inner.r, inner.z, outer);
    const real outer_z = z0 + cuts->outer_radius * tau;
    *steepness = lanes_abs(tau);
    const real most_kappa =
        *steepness < cuts->kappa_switch ? (real)cuts->most_kappa[0] : (real)cuts->most_kappa[1];
    mask good = (near_phi >= inner.phi - window) & (near_phi <= inner.phi + window) &
                (dr >= cuts->least_dr) & (*steepness <= cuts->most_tau) &
                (lanes_abs(kappa) <= most_kappa) & (z0 >= cuts->least_z0) & (z0 <= cuts->most_z0) &
                (outer_z >= cuts->least_outer_z) & (outer_z <= cuts->most_outer_z);
    if (gated)
        good &= (as_uint(outer.w) &
                 (gate_bit(cuts, z0, true) | gate_bit(cuts, z0 - cuts->gate_tolerance, false) |
                  gate_bit(cuts, z0 + cuts->gate_tolerance, false))) != 0u;
    return good;
}

INLINE mask slopes_agree(real outer, float inverse_inner, float tolerance)
{
    return lanes_abs(outer * inverse_inner - 1.0f) <= tolerance;
}

INLINE mask directions_agree(const gbts_cuts *cuts, edge_lines inner, edge_lines outer)
{
    real turn = inner.outer_direction - outer.inner_direction;
    turn += turn > M_PI_F ? (real)-TWO_PI : turn < -M_PI_F ? (real)TWO_PI : (real)0.0f;
    return (lanes_abs(turn) <= cuts->link_dphi) &
           (lanes_abs(inner.kappa - outer.kappa) <= cuts->link_dkappa);
}
