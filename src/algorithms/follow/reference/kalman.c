/* Moves a track along its helix and through material, tests hits, and updates it with them. */
#include "algorithms/follow/reference/kalman.h"

kalman_state kalman_start(const serial_field *field, vector at, vector heading, double cot,
                          double qopt)
{
    const double length = radius_of(heading);
    return (kalman_state){.at = at,
                          .heading = {heading.x / length, heading.y / length, 0},
                          .cot = cot,
                          .qopt = qopt,
                          .bend = -CURVATURE_OF_A_TESLA * serial_field_at(field, at).bz};
}

bool kalman_is_sound(const kalman_state *state)
{
    for (int i = 0; i < STATE_SIZE; i++)
        if (!(state->covariance[i][i] > 0)) return false;
    return fabs(state->qopt) < 20;
}

static double curvature_of(const kalman_state *state)
{
    return state->qopt * state->bend;
}

/* A vector from its parts along the heading, to the left of it, and along z. */
static vector in_frame_of(const kalman_state *state, double ahead, double left, double up)
{
    return plus_times(plus_times((vector){0, 0, up}, ahead, state->heading), left,
                      left_of(state->heading));
}

static double atan_over_argument(double x)
{
    return x == 0 ? 1 : atan(x) / x;
}

static double arc_to_barrel(const kalman_state *state, double radius)
{
    const double curvature = curvature_of(state), ahead = dot(state->at, state->heading),
                 left = dot(state->at, left_of(state->heading));
    const double gap = squared(radius) - squared(state->at.x) - squared(state->at.y);
    const double radicand =
        squared(ahead) + (1 + curvature * left - squared(curvature) * gap / 4) * gap;
    if (!(radicand >= 0)) return NAN;
    const double tangent = gap / (ahead + sqrt(radicand));
    return gap > 0 && tangent < 0 ? NAN : tangent * atan_over_argument(curvature * tangent / 2);
}

double kalman_arc_to(const kalman_state *state, const serial_layer *layer)
{
    const double arc = layer->is_disc ? (layer->place - state->at.z) / state->cot
                                      : arc_to_barrel(state, layer->place);
    return fabs(curvature_of(state) * arc) < 1.5 && fabs(arc) < 5000 ? arc : NAN;
}

/* The functions of a turn by the angle a, in forms that stay finite as a goes to 0. */
typedef struct turn {
    double angle, cos;
    double first;  /* sin(a) / a */
    double second; /* (1 - cos(a)) / a^2 */
    double third;  /* (a - sin(a)) / a^3 */
} turn;

static turn turn_by(double angle)
{
    const double a2 = angle * angle;
    double second = 1, third = 1;
    for (int n = 12; n > 2; n -= 2) second = 1 - a2 * second * (1. / (n * (n - 1)));
    for (int n = 11; n > 3; n -= 2) third = 1 - a2 * third * (1. / (n * (n - 1)));
    second /= 2, third /= 6;
    return (turn){angle, 1 - a2 * second, 1 - a2 * third, second, third};
}

vector kalman_end_of_arc(const kalman_state *state, double arc)
{
    const turn by = turn_by(curvature_of(state) * arc);
    return plus_times(state->at, arc,
                      in_frame_of(state, by.first, by.angle * by.second, state->cot));
}

static double sum_of_products(const double a[STATE_SIZE], const double b[STATE_SIZE])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4];
}

/* The covariance P becomes J P J^T. */
static void transform_covariance(kalman_state *state, const double jacobian[STATE_SIZE][STATE_SIZE])
{
    double product[STATE_SIZE][STATE_SIZE];
    for (int i = 0; i < STATE_SIZE; i++)
        for (int k = 0; k < STATE_SIZE; k++)
            product[i][k] = sum_of_products(jacobian[i], state->covariance[k]);
    for (int i = 0; i < STATE_SIZE; i++)
        for (int k = 0; k <= i; k++)
            state->covariance[i][k] = state->covariance[k][i] =
                sum_of_products(product[i], jacobian[k]);
}

static void follow_helix(kalman_state *state, double arc)
{
    const turn by = turn_by(curvature_of(state) * arc);
    const double sine = by.angle * by.first, rise = -state->cot * by.angle, bend = state->bend;
    const double jacobian[STATE_SIZE][STATE_SIZE] = {
        [OF_SHIFT] = {by.cos, arc * by.first, bend * arc * arc * by.second, 0, 0},
        [OF_PHI] = {-curvature_of(state) * sine, by.cos, bend * arc * by.first, 0, 0},
        [OF_QOPT] = {0, 0, 1, 0, 0},
        [OF_Z] = {rise * by.first, rise * arc * by.second, rise * bend * arc * arc * by.third, 1,
                  arc},
        [OF_COT] = {0, 0, 0, 0, 1}};
    transform_covariance(state, jacobian);
    state->at = kalman_end_of_arc(state, arc);
    state->heading = in_frame_of(state, by.cos, sine, 0);
}

/* The field is that of the piece's middle. Its radial part tilts the track, by half before the
   helix and by half after it. */
static void move_through_map(kalman_state *state, const serial_field *field, double arc)
{
    const double half = curvature_of(state) * arc / 2, shortened = 1 - half * half / 6;
    const vector middle =
        plus_times(state->at, arc / 2, in_frame_of(state, shortened, half / 2, state->cot));
    const vector heading = in_frame_of(state, 1 - half * half / 2, half * shortened, 0);
    const vector offset = minus(middle, field->centre);
    const field_value_rz here = serial_field_at(field, middle);
    const double distance = radius_of(offset),
                 radial = CURVATURE_OF_A_TESLA * here.br / (distance > 0.001 ? distance : 0.001);
    const double kick = state->qopt * arc * radial * dot(offset, left_of(heading));
    const double tilt = kick * (1 + squared(state->cot)) / 2;
    state->cot += tilt;
    const double growth = 1 + kick * state->cot / 2;
    state->qopt *= growth;
    state->bend = state->cot * radial * dot(offset, heading) - CURVATURE_OF_A_TESLA * here.bz;
    follow_helix(state, arc);
    state->cot += tilt;
    state->qopt *= growth;
}

void kalman_move(kalman_state *state, const serial_field *field, double arc)
{
    if (!field->map) {
        follow_helix(state, arc);
        return;
    }
    const double path = fabs(arc) * sqrt(1 + squared(state->cot));
    const int pieces = path < 3000 ? 1 + (int)(path / 200) : 16;
    for (int piece = 0; piece < pieces; piece++) move_through_map(state, field, arc / pieces);
}

/* The second move makes up for the field's change along the first. */
bool kalman_move_to_perigee(kalman_state *state, const serial_field *field)
{
    for (int move = 0; move < 2; move++) {
        const double curvature = curvature_of(state);
        const double tangent = -dot(state->at, state->heading) /
                               (1 + curvature * dot(state->at, left_of(state->heading)));
        const double arc = tangent * atan_over_argument(curvature * tangent);
        if (!(fabs(curvature * arc) < 2)) return false;
        kalman_move(state, field, arc);
    }
    return true;
}

incidence kalman_incidence(const kalman_state *state)
{
    const double r = radius_of(state->at);
    return (incidence){r, dot(state->at, state->heading) / r,
                       -dot(state->at, left_of(state->heading)) / r};
}

/* The scattering is Highland's. `slowness` is 1 / beta^2. */
crossing kalman_crossing(const kalman_state *state, const serial_detector *detector,
                         const serial_layer *layer, double qopt)
{
    const incidence angle = kalman_incidence(state);
    const double secant2 = 1 + squared(state->cot);
    const double slant = 1 / fmax(fabs(layer->is_disc ? state->cot : angle.cos), 0.2);
    const double lengths = layer->x_flat + layer->x_slant * sqrt(secant2) * slant;
    const double inverse_p2 = fmax(squared(qopt), 1e-8) / secant2;
    const double slowness = 1 + squared(detector->mass) * inverse_p2;
    const double correction = 1 + 0.038 * log(fmax(lengths * slowness, 1e-6));
    return (crossing){.angle = angle,
                      .secant2 = secant2,
                      .lever = layer->x_depth * slant,
                      .scattering = squared(0.0136 * correction) * lengths * slowness * inverse_p2,
                      .loss = fmin(lengths * slowness * sqrt(slowness * inverse_p2), 5)};
}

void kalman_cross(kalman_state *state, const serial_detector *detector, const crossing *material,
                  sweep_direction direction)
{
    const double secant2 = material->secant2;
    const double in_phi[STATE_SIZE] = {[OF_SHIFT] = -material->lever, [OF_PHI] = 1};
    const double in_theta[STATE_SIZE] = {[OF_QOPT] = state->qopt * state->cot,
                                         [OF_Z] = -material->lever * secant2,
                                         [OF_COT] = secant2};
    for (int i = 0; i < STATE_SIZE; i++)
        for (int k = 0; k < STATE_SIZE; k++)
            state->covariance[i][k] += material->scattering * (secant2 * (in_phi[i] * in_phi[k]) +
                                                               in_theta[i] * in_theta[k]);
    const double change = state->qopt * material->loss;
    state->covariance[OF_QOPT][OF_QOPT] += squared(detector->loss_spread * change);
    state->qopt += (double)direction * detector->energy_loss * change;
}

double kalman_covariance_of(const kalman_state *state, const double first[STATE_SIZE],
                            const double second[STATE_SIZE])
{
    double sum = 0;
    for (int i = 0; i < STATE_SIZE; i++)
        sum += first[i] * sum_of_products(state->covariance[i], second);
    return sum;
}

double kalman_variance_of(const kalman_state *state, const double slopes[STATE_SIZE])
{
    return kalman_covariance_of(state, slopes, slopes);
}

/* The state stays at the layer's nominal place, and a short arc of its own reaches the hit's plane.
 */
hit_test kalman_test(const kalman_state *state, const serial_layer *layer, const crossing *material,
                     const serial_hit *hit)
{
    const vector normal = cross(hit->u, hit->v), offset = minus(hit->at, state->at);
    const double arc = dot(normal, offset) / dot(normal, in_frame_of(state, 1, 0, state->cot));
    const double angle = curvature_of(state) * arc;
    const vector miss =
        plus_times(offset, -arc, in_frame_of(state, 1 - angle * angle / 6, angle / 2, state->cot));
    const vector direction = in_frame_of(state, 1 - angle * angle / 2, angle, state->cot);
    const double blur = layer->blur * material->scattering * material->secant2 * arc * arc;
    const vector axes[] = {hit->u, hit->v};
    const double variances[] = {isnan(hit->var_u) ? squared(layer->sigma_u) : hit->var_u,
                                isnan(hit->var_v) ? squared(layer->sigma_v) : hit->var_v};
    hit_test test;
    for (int i = 0; i < 2; i++) {
        /* Along this vector, a move of the track in its own direction changes nothing. */
        const vector axis =
            plus_times(axes[i], -dot(axes[i], direction) / dot(normal, direction), normal);
        const double left = dot(axis, left_of(state->heading));
        test.axes[i] = (measurement){
            .residual = dot(axis, miss),
            .variance = variances[i] + blur * (left * left + squared(axis.z) * material->secant2),
            .slopes = {left, left * arc, 0, axis.z, axis.z * arc}};
    }
    const measurement *u = &test.axes[0], *v = &test.axes[1];
    const double uu = kalman_variance_of(state, u->slopes) + u->variance,
                 vv = kalman_variance_of(state, v->slopes) + v->variance,
                 uv = kalman_covariance_of(state, u->slopes, v->slopes);
    const double vv_given_u = fmax(vv - uv * uv / uu, v->variance);
    test.pulls[0] = u->residual / sqrt(uu);
    test.pulls[1] = (v->residual - u->residual * uv / uu) / sqrt(vv_given_u);
    test.chi2 = squared(test.pulls[0]) + squared(test.pulls[1]);
    test.determinant = uu * vv_given_u;
    test.fails = !(fabs(angle) < 0.5 && uu > 0 && isfinite(test.chi2));
    return test;
}

double kalman_gain(const hit_test *test, double density)
{
    return -log(test->determinant * squared(density)) / 2 - 6 * log(1 + test->chi2 / 10);
}

/* Joseph's form keeps the covariance positive where rounding would not. */
static void measure(kalman_state *state, const measurement *measured, double change[STATE_SIZE])
{
    double spread[STATE_SIZE], gain[STATE_SIZE];
    for (int i = 0; i < STATE_SIZE; i++)
        spread[i] = sum_of_products(state->covariance[i], measured->slopes);
    const double weight = 1 / (sum_of_products(measured->slopes, spread) + measured->variance);
    const double residual = measured->residual - sum_of_products(measured->slopes, change);
    double reduced[STATE_SIZE][STATE_SIZE];
    for (int i = 0; i < STATE_SIZE; i++) {
        gain[i] = spread[i] * weight;
        change[i] += gain[i] * residual;
        for (int k = 0; k < STATE_SIZE; k++)
            reduced[i][k] = state->covariance[i][k] - gain[i] * spread[k];
    }
    for (int i = 0; i < STATE_SIZE; i++) {
        const double excess =
            sum_of_products(reduced[i], measured->slopes) - gain[i] * measured->variance;
        for (int k = 0; k <= i; k++)
            state->covariance[i][k] = state->covariance[k][i] = reduced[i][k] - excess * gain[k];
    }
}

void kalman_update(kalman_state *state, const measurement *measured, size_t count)
{
    double change[STATE_SIZE] = {0};
    for (size_t i = 0; i < count; i++) measure(state, &measured[i], change);
    const double length = sqrt(1 + squared(change[OF_PHI]));
    state->at = plus_times(state->at, 1, in_frame_of(state, 0, change[OF_SHIFT], change[OF_Z]));
    state->heading = in_frame_of(state, 1 / length, change[OF_PHI] / length, 0);
    state->qopt += change[OF_QOPT];
    state->cot += change[OF_COT];
}
