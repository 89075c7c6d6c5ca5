/* The Kalman filter that scores a path: a parabola across the beam, and a line along it. */
#include "algorithms/gbts/reference/gbts.h"

typedef struct kalman {
    double state[3], covariance[3][3];
} kalman;

/* Moves on by `step`, takes in a measurement, and returns its chi2. A line has no third term. */
static double advance(kalman *filter, double step, double measured, double sigma)
{
    const double transport[3][3] = {{1, step, step * step / 2}, {0, 1, step}, {0, 0, 1}};
    kalman moved = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            moved.state[i] += transport[i][k] * filter->state[k];
            for (int j = 0; j < 3; j++)
                for (int n = 0; n < 3; n++)
                    moved.covariance[i][j] +=
                        transport[i][k] * filter->covariance[k][n] * transport[j][n];
        }
    const double residual = measured - moved.state[0],
                 variance = moved.covariance[0][0] + sigma * sigma;
    for (int i = 0; i < 3; i++) {
        filter->state[i] = moved.state[i] + moved.covariance[0][i] * residual / variance;
        for (int j = 0; j < 3; j++)
            filter->covariance[i][j] =
                moved.covariance[i][j] - moved.covariance[0][i] * moved.covariance[0][j] / variance;
    }
    return residual * residual / variance;
}

static bool holds_nearly(const gbts_model *model, objections *why, int which, double value,
                         double limit)
{
    const double rounding = which == GBTS_Z0 ? 0.01 : 3e-3 * limit;
    return holds(why, which, value <= limit + model->slack * rounding, value, limit);
}

bool passes_filter(const gbts_model *model, const uint32_t *rows, size_t count, double *score,
                   objections *why)
{
    const reference_node *a = &model->nodes[rows[count - 2]], *b = &model->nodes[rows[count - 1]];
    const double angle = atan2(a->y - b->y, a->x - b->x), c = cos(angle), s = sin(angle);
    kalman across = {{b->y * c - b->x * s}, {{0.25}, {0, 0.001}, {0, 0, 0.001}}};
    kalman along = {{b->z, (a->z - b->z) / (a->r - b->r)}, {{1.5}, {0, 0.001}}};
    bool passes = true;
    *score = 0;
    for (size_t i = count - 1; i-- && (passes || why); b = a) {
        a = &model->nodes[rows[i]];
        const double t = along.state[1], thickness = (1 + t * t) / (b->layer->type ? t * t : 1);
        const double scattering = model->radLen * thickness *
                                  pow(model->sigmaMS * across.state[2] / model->maxCurvature, 2);
        across.covariance[1][1] += scattering;
        along.covariance[1][1] += scattering;
        const double chi2_x = advance(&across, (a->x - b->x) * c + (a->y - b->y) * s,
                                      a->y * c - a->x * s, model->sigmaX);
        const double chi2_y =
            advance(&along, a->r - b->r, a->z, model->sigmaY * (a->layer->type ? t : 1));
        *score += model->addHit - model->weightX * chi2_x - model->weightY * chi2_y;
        turn_to(why, (concerned_hits){{rows[i]}, 1});
        passes &= holds_nearly(model, why, GBTS_CHI2_X, chi2_x, model->maxDChi2X);
        passes &= holds_nearly(model, why, GBTS_CHI2_Y, chi2_y, model->maxDChi2Y);
        passes &=
            holds_nearly(model, why, GBTS_CURVATURE, fabs(across.state[2]), model->maxCurvature);
        passes &= holds_nearly(model, why, GBTS_Z0, fabs(along.state[0] - a->r * along.state[1]),
                               model->maxZ0);
    }
    return passes;
}
