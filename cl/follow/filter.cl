/* The Kalman filter on one layer: its material, the test of a hit, and the update with it. */

/* A layer, as a track that has arrived there sees it. Alpha is the angle from the radial direction
   to the track's. */
typedef struct crossing {
    whole index;
    real layer[LAYER_FLOATS];
    mask is_disc, is_active;
    real r, cos_alpha, sin_alpha, secant2;
    real scattering2;   /* the variance of the scattering angle */
    real lever;         /* the arc from here to the material */
    real relative_loss; /* of momentum, if a radiation length took 1 GeV */
} crossing;

INLINE void load_layer(const job *job, whole index, crossing *here)
{
    here->index = index;
    lanes_gather8((global const float8 *)job->layers, 2 * index, here->layer);
    lanes_gather8((global const float8 *)job->layers + 1, 2 * index, here->layer + 8);
    here->is_disc = here->layer[LAYER_IS_DISC] != 0.0f;
    here->is_active = here->layer[LAYER_IS_PASSIVE] == 0.0f;
}

INLINE void measure_angles(const track_state *state, crossing *here)
{
    here->r = length_of(state->x, state->y);
    const real by_r = ordinary_reciprocal(here->r);
    here->cos_alpha = ahead_of(state, state->x, state->y) * by_r;
    here->sin_alpha = -left_of(state, state->x, state->y) * by_r;
}

/* Needs the layer and the angles. The momentum is taken from `charge`, which the fit holds fixed,
   so that its weights do not depend on its own progress. The scattering is by Highland's formula.
 */
INLINE void measure_material(const job *job, const track_state *state, real charge, crossing *here)
{
    here->secant2 = secant2_of(state);
    const real secant = root_of(here->secant2);
    const real slant = inverse_of_positive(
        at_least(lanes_abs(here->is_disc ? state->slope : here->cos_alpha), 0.2f));
    const real material = multiply_add(here->layer[LAYER_SLANT_MATERIAL], secant * slant,
                                       here->layer[LAYER_FLAT_MATERIAL]);
    const real by_momentum = at_least(lanes_abs(charge), 1e-4f) * ordinary_reciprocal(secant);
    const real by_momentum2 = by_momentum * by_momentum;
    const real by_beta2 = multiply_add(job->cuts->mass2, by_momentum2, 1.0f);
    const real effective = material * by_beta2;
    const real highland =
        multiply_add(0.038f * 0.0136f, hepcl_ln(lesser(greater(effective, 1e-6f), 1e30f)), 0.0136f);
    here->scattering2 = effective * by_momentum2 * highland * highland;
    here->lever = here->layer[LAYER_MATERIAL_DEPTH] * slant;
    here->relative_loss = at_most(effective * root_of(by_beta2) * by_momentum, 5.0f);
}

/* `way` is 1 outwards, where the track loses energy, and -1 inwards. */
INLINE void cross_material(const job *job, track_state *state, const crossing *here, float way,
                           mask on)
{
    if (!any_lane(on)) return;
    const real of_phi = here->scattering2 * here->secant2, of_slope = of_phi * here->secant2;
    const real tilted = state->charge * state->slope, lever = here->lever;
    const real loss = state->charge * here->relative_loss, spread = job->cuts->loss_spread * loss;
#define ADD(value, a, b) value = on ? multiply_add(a, b, value) : value
    ADD(COV(state, SHIFT, SHIFT), of_phi * lever, lever);
    ADD(COV(state, SHIFT, PHI), -of_phi, lever);
    ADD(COV(state, PHI, PHI), here->scattering2, here->secant2);
    ADD(COV(state, CHARGE, CHARGE), here->scattering2 * tilted, tilted);
    ADD(COV(state, CHARGE, CHARGE), spread, spread);
    ADD(COV(state, CHARGE, Z), -of_phi * tilted, lever);
    ADD(COV(state, CHARGE, SLOPE), of_phi, tilted);
    ADD(COV(state, Z, Z), of_slope * lever, lever);
    ADD(COV(state, Z, SLOPE), -of_slope, lever);
    ADD(COV(state, SLOPE, SLOPE), of_phi, here->secant2);
    ADD(state->charge, way * job->cuts->energy_loss, loss);
#undef ADD
}

/* One measured coordinate. It changes with the track's shift and z at some arc further on. */
typedef struct measurement {
    real residual, by_shift, by_z, variance;
} measurement;

typedef struct tested_hit {
    measurement axes[2];
    real arc;         /* from the state to the hit's plane */
    real chi2;        /* infinite or NaN if the test failed */
    real determinant; /* of the residuals' covariance */
} tested_hit;

/* The state moves only once for each layer. A short further arc, to second order, reaches each
   hit's own plane. Lanes that are not `on` read the event's first hit. */
INLINE tested_hit test_hit(const job *job, const track_state *state, const crossing *here,
                           whole row, mask on)
{
    real hit[HIT_FLOATS];
    const whole first_half = on ? 2 * row : (whole)0;
    lanes_gather8((global const float8 *)job->hits, first_half, hit);
    lanes_gather8((global const float8 *)job->hits + 1, first_half, hit + 8);
#define IN_FRAME(x, y, z)                              \
    {                                                  \
        ahead_of(state, x, y), left_of(state, x, y), z \
    }
#define DOT(a, b) dot3(a[0], b[0], a[1], b[1], a[2], b[2])
    const real dx = hit[OF_POSITION] - state->x, dy = hit[OF_POSITION + 1] - state->y;
    const real offset[] = IN_FRAME(dx, dy, hit[OF_POSITION + 2] - state->z);
    const real normal[] = IN_FRAME(hit[OF_NORMAL], hit[OF_NORMAL + 1], hit[OF_NORMAL + 2]);
    tested_hit test;
    const real arc = test.arc =
        DOT(normal, offset) * inverse_of(multiply_add(normal[2], state->slope, normal[0]));
    const real angle = curvature_of(state) * arc, square = angle * angle;
    const real miss[] = {multiply_add(-arc, multiply_add(square, -1.0f / 6, 1.0f), offset[0]),
                         multiply_add(-0.5f * arc, angle, offset[1]),
                         multiply_add(-arc, state->slope, offset[2])};
    const real way[] = {multiply_add(square, -0.5f, 1.0f), angle, state->slope};
    const real by_approach = inverse_of(DOT(normal, way)), off_plane = DOT(normal, miss);
    const real blur = here->layer[LAYER_BLUR] * here->scattering2 * here->secant2 * arc * arc;
    UNROLLED_FOR (int i = 0; i < 2; i++) {
        const real *given = hit + OF_AXES + 4 * i;
        const real axis[] = IN_FRAME(given[0], given[1], given[2]);
        /* A miss along the normal slides the crossing along the track, and so along this axis. */
        const real slide = -DOT(axis, way) * by_approach;
        measurement *measured = &test.axes[i];
        measured->residual = multiply_add(slide, off_plane, DOT(axis, miss));
        measured->by_shift = multiply_add(slide, normal[1], axis[1]);
        measured->by_z = multiply_add(slide, normal[2], axis[2]);
        measured->variance = multiply_add(blur,
                                          dot2(measured->by_shift, measured->by_shift,
                                               measured->by_z, measured->by_z * here->secant2),
                                          at_least(hit[OF_VARIANCES + 4 * i], 1e-10f));
    }
#undef DOT
#undef IN_FRAME

#define AT_PLANE(a, rate_a, b, rate_b)                                        \
    multiply_add(arc,                                                         \
                 multiply_add(arc, COV(state, rate_a, rate_b),                \
                              COV(state, a, rate_b) + COV(state, rate_a, b)), \
                 COV(state, a, b))
    const real shift2 = AT_PLANE(SHIFT, PHI, SHIFT, PHI), mixed = AT_PLANE(SHIFT, PHI, Z, SLOPE),
               z2 = AT_PLANE(Z, SLOPE, Z, SLOPE);
#undef AT_PLANE
    const measurement *u = &test.axes[0], *v = &test.axes[1];
    const real u_shift = dot2(shift2, u->by_shift, mixed, u->by_z),
               u_z = dot2(mixed, u->by_shift, z2, u->by_z);
    const real uu = dot2(u_shift, u->by_shift, u_z, u->by_z) + u->variance;
    const real uv = dot2(u_shift, v->by_shift, u_z, v->by_z);
    const real vv =
        dot2(dot2(shift2, v->by_shift, mixed, 2.0f * v->by_z), v->by_shift, z2 * v->by_z, v->by_z) +
        v->variance;
    const real by_uu = inverse_of_positive(uu), drag = -uv * by_uu;
    const real v_given_u = at_least(multiply_add(drag, uv, vv), v->variance);
    const real residual = multiply_add(drag, u->residual, v->residual);
    const real chi2 =
        dot2(u->residual * by_uu, u->residual, residual * inverse_of_positive(v_given_u), residual);
    test.chi2 = (lanes_abs(angle) < 0.5f) & (uu > 0.0f) ? chi2 : (real)INFINITY;
    test.determinant = uu * v_given_u;
    return test;
}

/* The log likelihood that a hit belongs to the track and is not there by chance, which is
   -ln(determinant * density^2) / 2 - 6 ln(1 + chi2 / 10) in one logarithm. */
INLINE real gain_of(const tested_hit *test, real density)
{
    const real tail = multiply_add(lesser(test->chi2, 1000.0f), 0.1f, 1.0f);
    const real tail3 = tail * tail * tail, tail6 = tail3 * tail3;
    const real chance = test->determinant * density * density * tail6 * tail6;
    return -0.5f * hepcl_ln(lesser(greater(chance, 1e-36f), 1e36f));
}

/* Adds one measurement to the covariance and to `change`. This is Joseph's form, since the shorter
   one loses the covariance in 32 bits. */
INLINE void add_measurement(track_state *state, const measurement *measured, real arc, real *change)
{
    const real by_phi = measured->by_shift * arc, by_slope = measured->by_z * arc;
#define PROJECTED(values)                           \
    multiply_add(measured->by_shift, values[SHIFT], \
                 dot3(by_phi, values[PHI], measured->by_z, values[Z], by_slope, values[SLOPE]))
    real rows[PARAMETERS][PARAMETERS], shared[PARAMETERS], gain[PARAMETERS];
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) {
        UNROLLED_FOR (int j = 0; j < PARAMETERS; j++) rows[i][j] = COV(state, i, j);
        shared[i] = PROJECTED(rows[i]);
    }
    const real weight = inverse_of_positive(PROJECTED(shared) + measured->variance);
    const real residual = measured->residual - PROJECTED(change);
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) {
        gain[i] = shared[i] * weight;
        change[i] = multiply_add(gain[i], residual, change[i]);
        UNROLLED_FOR (int j = 0; j < PARAMETERS; j++)
            rows[i][j] = multiply_add(-gain[i], shared[j], rows[i][j]);
        const real lost = multiply_add(gain[i], measured->variance, -PROJECTED(rows[i]));
        UNROLLED_FOR (int j = 0; j < PARAMETERS; j++)
            if (j <= i) COV(state, i, j) = multiply_add(lost, gain[j], rows[i][j]);
    }
#undef PROJECTED
}

/* Updates the state with `count` measurements at the same arc. */
INLINE void update_with(track_state *state, const measurement *measured, int count, real arc,
                        mask on)
{
    track_state updated = *state;
    real change[PARAMETERS] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    UNROLLED_FOR (int i = 0; i < 2; i++)
        if (i < count) add_measurement(&updated, &measured[i], arc, change);
    updated.x = multiply_add(-change[SHIFT], state->sin_phi, state->x);
    updated.y = multiply_add(change[SHIFT], state->cos_phi, state->y);
    updated.z += change[Z], updated.charge += change[CHARGE], updated.slope += change[SLOPE];
    const real x = multiply_add(-change[PHI], state->sin_phi, state->cos_phi),
               y = multiply_add(change[PHI], state->cos_phi, state->sin_phi);
    const real by_length = ordinary_reciprocal(length_of(x, y));
    updated.cos_phi = x * by_length, updated.sin_phi = y * by_length;
    assign_state(state, &updated, on);
}

/* The bound on q/pT is a transverse momentum of 50 MeV. */
INLINE mask is_sound(const track_state *state)
{
    mask sound = lanes_abs(state->charge) < 20.0f;
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) sound &= COV(state, i, i) > 0.0f;
    return sound;
}
