/* A track's state, and how it moves through the field. An arc is a signed length in the transverse
   plane. The track's frame has the axes `ahead`, which is its transverse direction, `left` and z.
 */

/* The covariance is that of a shift to the left, the azimuth, q/pT, z and the slope dz/ds. */
enum { SHIFT, PHI, CHARGE, Z, SLOPE };
#define TRIANGLE_AT(i, j) ((i) > (j) ? (i) * ((i) + 1) / 2 + (j) : (j) * ((j) + 1) / 2 + (i))
#define COV(state, i, j) ((state)->covariance[TRIANGLE_AT(i, j)])

typedef struct track_state {
    real x, y, z, cos_phi, sin_phi, slope;
    real charge; /* q/pT */
    real bend;   /* the curvature, positive anticlockwise, is charge * bend */
    real covariance[TRIANGLE];
} track_state;

#define OUT_OF_REACH 1e9f

/* Gives the lanes in `on` the values of `from`. */
INLINE void assign_state(track_state *to, const track_state *from, mask on)
{
#define ASSIGN(member) to->member = on ? from->member : to->member
    ASSIGN(x), ASSIGN(y), ASSIGN(z), ASSIGN(cos_phi), ASSIGN(sin_phi);
    ASSIGN(slope), ASSIGN(charge), ASSIGN(bend);
    UNROLLED_FOR (int i = 0; i < TRIANGLE; i++) ASSIGN(covariance[i]);
#undef ASSIGN
}

/* These two give a transverse vector's components in the track's frame. */
INLINE real ahead_of(const track_state *state, real x, real y)
{
    return dot2(x, state->cos_phi, y, state->sin_phi);
}

INLINE real left_of(const track_state *state, real x, real y)
{
    return dot2(y, state->cos_phi, -x, state->sin_phi);
}

typedef struct plane_vector {
    real x, y;
} plane_vector;

INLINE plane_vector from_frame(const track_state *state, real ahead, real left)
{
    const plane_vector vector = {dot2(ahead, state->cos_phi, -left, state->sin_phi),
                                 dot2(ahead, state->sin_phi, left, state->cos_phi)};
    return vector;
}

INLINE real curvature_of(const track_state *state)
{
    return state->charge * state->bend;
}

/* The square of the path's length for each unit of arc. */
INLINE real secant2_of(const track_state *state)
{
    return multiply_add(state->slope, state->slope, 1.0f);
}

typedef struct field_bends {
    real radial, axial; /* the radial one is divided by the distance from the field's axis */
} field_bends;

/* Takes x and y from the field's axis. Beyond the map, the field is that of its edge. */
INLINE field_bends mapped_field(const job *job, real x, real y, real z)
{
    const detector_sizes *map = &job->layout->detector;
    const real r = length_of(x, y);
    const real in_r = lesser(greater((r - map->r_start) * map->r_scale, 0.0f), (float)map->r_cells);
    const real in_z = lesser(greater((z - map->z_start) * map->z_scale, 0.0f), (float)map->z_cells);
    const whole r_cell = min(to_whole(in_r), map->r_cells - 1),
                z_cell = min(to_whole(in_z), map->z_cells - 1);
    const real r_part = in_r - to_real(r_cell), z_part = in_z - to_real(z_cell);
    real corners[FIELD_CELL_FLOATS], bends[2];
    lanes_gather8(hepcl_column_at(job->detector, DETECTOR_FIELD), z_cell * map->r_cells + r_cell,
                  corners);
    UNROLLED_FOR (int i = 0; i < 2; i++) {
        const real low = multiply_add(r_part, corners[2 + i] - corners[i], corners[i]);
        const real high = multiply_add(r_part, corners[6 + i] - corners[4 + i], corners[4 + i]);
        bends[i] = multiply_add(z_part, high - low, low);
    }
    const field_bends field = {bends[0] * inverse_of_positive(at_least(r, 0.001f)), bends[1]};
    return field;
}

INLINE real axial_bend(const job *job, real x, real y, real z)
{
    if (!job->layout->detector.has_map) return job->cuts->uniform_bend;
    return mapped_field(job, x - job->cuts->field_centre_x, y - job->cuts->field_centre_y, z).axial;
}

/* For a turn through the angle a, these are (1 - cos a) / a^2, (a - sin a) / a^3 and sin a / a. */
typedef struct turn {
    real angle, second, third, first;
} turn;

INLINE turn turn_of(const track_state *state, real arc)
{
    turn turn = {curvature_of(state) * arc};
    const real minus_square = -turn.angle * turn.angle;
    real series = multiply_add(minus_square, 1.0f / 479001600, 1.0f / 3628800);
    series = multiply_add(minus_square, series, 1.0f / 40320);
    series = multiply_add(minus_square, series, 1.0f / 720);
    series = multiply_add(minus_square, series, 1.0f / 24);
    turn.second = multiply_add(minus_square, series, 0.5f);
    series = multiply_add(minus_square, 1.0f / 39916800, 1.0f / 362880);
    series = multiply_add(minus_square, series, 1.0f / 5040);
    series = multiply_add(minus_square, series, 1.0f / 120);
    turn.third = multiply_add(minus_square, series, 1.0f / 6);
    turn.first = multiply_add(minus_square, turn.third, 1.0f);
    return turn;
}

INLINE plane_vector end_of_arc(const track_state *state, real arc, const turn *turn)
{
    const plane_vector chord =
        from_frame(state, arc * turn->first, arc * turn->angle * turn->second);
    const plane_vector end = {state->x + chord.x, state->y + chord.y};
    return end;
}

/* Moves along the helix of the state's own curvature. The Jacobian differs from the identity only
   in the rows of the shift, the azimuth and z. */
INLINE void follow_helix(track_state *state, real arc)
{
    const turn turn = turn_of(state, arc);
    const real cosine = multiply_add(-turn.angle * turn.angle, turn.second, 1.0f),
               sine = turn.angle * turn.first;
    const real ahead = arc * turn.first, left = arc * turn.angle * turn.second;
    const real bent = state->bend * arc * arc;
    const real to_shift[] = {cosine, ahead, bent * turn.second};
    const real to_phi[] = {-curvature_of(state) * sine, cosine, state->bend * ahead};
    const real to_z[] = {-state->slope * sine, -state->slope * left,
                         -state->slope * turn.angle * bent * turn.third};

    const plane_vector end = end_of_arc(state, arc, &turn), way = from_frame(state, cosine, sine);
    state->x = end.x, state->y = end.y, state->z = multiply_add(state->slope, arc, state->z);
    state->cos_phi = way.x, state->sin_phi = way.y;

#define TRANSVERSE(row, values) \
    dot3(row[0], values[SHIFT], row[1], values[PHI], row[2], values[CHARGE])
#define ALONG_Z(values) (TRANSVERSE(to_z, values) + multiply_add(arc, values[SLOPE], values[Z]))
    real shift[PARAMETERS], phi[PARAMETERS], z[PARAMETERS];
    UNROLLED_FOR (int j = 0; j < PARAMETERS; j++) {
        real column[PARAMETERS];
        UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) column[i] = COV(state, i, j);
        shift[j] = TRANSVERSE(to_shift, column);
        phi[j] = TRANSVERSE(to_phi, column);
        z[j] = ALONG_Z(column);
    }
    COV(state, SHIFT, SHIFT) = TRANSVERSE(to_shift, shift);
    COV(state, PHI, SHIFT) = TRANSVERSE(to_shift, phi);
    COV(state, PHI, PHI) = TRANSVERSE(to_phi, phi);
    COV(state, Z, SHIFT) = TRANSVERSE(to_shift, z);
    COV(state, Z, PHI) = TRANSVERSE(to_phi, z);
    COV(state, Z, Z) = ALONG_Z(z);
    UNROLLED_FOR (int kept = CHARGE; kept <= SLOPE; kept += SLOPE - CHARGE) {
        COV(state, SHIFT, kept) = shift[kept];
        COV(state, PHI, kept) = phi[kept];
        COV(state, Z, kept) = z[kept];
    }
#undef ALONG_Z
#undef TRANSVERSE
}

/* A radial field tilts the track, and so changes its pT. Half of the change in a piece of arc comes
   before the helix, and half after it. */
typedef struct tilt {
    real slope_step, charge_factor;
} tilt;

INLINE void apply_tilt(track_state *state, tilt tilt)
{
    state->slope += tilt.slope_step;
    state->charge *= tilt.charge_factor;
}

/* Takes the field at the middle of the piece, and applies the first half of the tilt. */
INLINE tilt enter_field(const job *job, track_state *state, real arc)
{
    const real half_arc = 0.5f * arc, angle = curvature_of(state) * half_arc,
               square = angle * angle;
    const real sine_ratio = multiply_add(square, -1.0f / 6, 1.0f);
    const plane_vector chord = from_frame(state, half_arc * sine_ratio, half_arc * 0.5f * angle);
    const plane_vector way =
        from_frame(state, multiply_add(square, -0.5f, 1.0f), angle * sine_ratio);
    const real x = state->x + chord.x - job->cuts->field_centre_x,
               y = state->y + chord.y - job->cuts->field_centre_y;
    const field_bends field =
        mapped_field(job, x, y, multiply_add(state->slope, half_arc, state->z));
    const real half_dip = state->charge * half_arc * field.radial * dot2(x, way.y, -y, way.x);
    tilt tilt = {half_dip * secant2_of(state)};
    tilt.charge_factor = multiply_add(half_dip, state->slope + tilt.slope_step, 1.0f);
    apply_tilt(state, tilt);
    state->bend = multiply_add(-state->slope * field.radial, dot2(x, way.x, y, way.y), field.axial);
    return tilt;
}

/* In a mapped field, a long arc is taken in pieces of about 200 mm of path. */
INLINE void move_by(const job *job, track_state *state, real arc, mask on)
{
    const bool has_map = job->layout->detector.has_map;
    whole pieces = 1;
    if (has_map) {
        pieces += to_whole(lesser(lanes_abs(arc) * root_of(secant2_of(state)) * 0.005f, 15.0f));
        arc *= ordinary_reciprocal(to_real(pieces));
    }
    ROLLED_FOR (uint piece = 1; any_lane(on); on &= piece++ < pieces) {
        track_state moved = *state;
        tilt tilt = {0.0f, 1.0f};
        if (has_map) tilt = enter_field(job, &moved, arc);
        follow_helix(&moved, arc);
        if (has_map) apply_tilt(&moved, tilt);
        assign_state(state, &moved, on);
    }
}

INLINE real if_in_reach(const track_state *state, real arc, mask is_real)
{
    return is_real & (lanes_abs(arc * curvature_of(state)) < 1.5f) & (lanes_abs(arc) < 5000.0f)
               ? arc
               : (real)OUT_OF_REACH;
}

INLINE real arc_to_disc(const track_state *state, real z)
{
    return if_in_reach(state, (z - state->z) * inverse_of(state->slope), ALL_LANES);
}

/* `tangent` is 2 tan(angle / 2) / curvature, for which the circles' crossing is a quadratic. */
INLINE real arc_to_barrel(const track_state *state, real radius)
{
    const real curvature = curvature_of(state), ahead = ahead_of(state, state->x, state->y);
    const real gap = multiply_add(radius, radius, -dot2(state->x, state->x, state->y, state->y));
    const real lean = multiply_add(-0.25f * curvature, gap, left_of(state, state->x, state->y));
    const real discriminant = dot2(ahead, ahead, multiply_add(curvature, lean, 1.0f), gap);
    const real tangent = gap * inverse_of(ahead + root_of(discriminant));
    const real half_tan = 0.5f * curvature * tangent;
    return if_in_reach(state, tangent * small_atan_ratio(half_tan),
                       (discriminant > 0.0f) & (lanes_abs(half_tan) < 1.0f) &
                           !((gap > 0.0f) & (tangent < 0.0f)));
}

/* Moves to the point nearest the z axis, and returns the lanes that got there. A second move makes
   up for the field's change during the first. */
INLINE mask move_to_perigee(const job *job, track_state *state, mask on)
{
    ROLLED_FOR (int round = 0; round < 2; round++) {
        const real curvature = curvature_of(state);
        const real tangent =
            -ahead_of(state, state->x, state->y) *
            inverse_of(multiply_add(curvature, left_of(state, state->x, state->y), 1.0f));
        const real arc = tangent * atan_ratio(curvature * tangent);
        on &= lanes_abs(curvature * arc) < 2.0f;
        move_by(job, state, arc, on);
    }
    return on;
}
