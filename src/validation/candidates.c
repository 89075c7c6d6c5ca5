/* Declares the columns that a score reads, and looks up each row's hits. */
#include "validation/candidates.h"

#include <hepcl/algorithm.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* clang-format off */
#define REAL(column) {.name = (column), .type = HEPCL_F32, .width = 1, .presence = HEPCL_OPTIONAL}
/* Our tracks have variances, and those of Acts standard deviations. */
#define PARAMETER(name) REAL(name), REAL("var_" name), REAL("sigma_" name)
/* clang-format on */

static const hepcl_column_spec columns[] = {
    {.name = "hits", .type = HEPCL_U64, .width = MOST_CANDIDATE_HITS},
    {.name = "hits_count", .type = HEPCL_U8, .width = 1, .presence = HEPCL_OPTIONAL},
    PARAMETER("d0"),
    PARAMETER("z0"),
    PARAMETER("phi"),
    PARAMETER("theta"),
    PARAMETER("qop")};

const hepcl_table_spec candidates_spec = {"seeds", columns, HEPCL_LENGTH(columns)};
const char *const parameter_names[PARAMETERS] = {"d0", "z0", "phi", "theta", "qop"};

static const void *data_of(const hepcl_table *table, const char *prefix, const char *name)
{
    char whole[32];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    const hepcl_column *column = hepcl_table_find(table, whole);
    return column ? column->data : NULL;
}

candidate_table candidate_table_of(const hepcl_table *table)
{
    candidate_table found = {.rows = hepcl_table_rows(table),
                             .has_tracks = true,
                             .names = data_of(table, "", "hits"),
                             .lines = data_of(table, "", "row_line"),
                             .counts = data_of(table, "", "hits_count")};
    if (found.names) found.width = hepcl_table_find(table, "hits")->width;
    for (size_t i = 0; i < PARAMETERS; i++) {
        found.has_tracks &= hepcl_table_find(table, parameter_names[i]) != NULL;
        found.values[i] = data_of(table, "", parameter_names[i]);
        found.variances[i] = data_of(table, "var_", parameter_names[i]);
        found.sigmas[i] = data_of(table, "sigma_", parameter_names[i]);
    }
    return found;
}

hepcl_status read_candidate(const candidate_table *table, size_t row, const true_event *event,
                            candidate *out, hepcl_error *err)
{
    for (size_t i = 0; i < PARAMETERS; i++) {
        out->values[i] = table->values[i] ? table->values[i][row] : NAN;
        out->errors[i] = table->sigmas[i] ? table->sigmas[i][row] : NAN;
        if (table->variances[i]) out->errors[i] = sqrtf(table->variances[i][row]);
    }
    out->hit_count = table->counts[row];
    for (size_t i = 0; i < out->hit_count; i++) {
        const uint64_t name = table->names[row * table->width + i];
        out->hits[i] = truth_hit_named(event, name);
        if (!out->hits[i])
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "the %s on line %" PRIu64 " names the hit %" PRIu64
                              ", which is not among the hits; give the files, --volumes and "
                              "--id-column that the %s had",
                              table->has_tracks ? "track" : "seed", table->lines[row], name,
                              table->has_tracks ? "track finder" : "seeder");
    }
    return HEPCL_OK;
}

size_t leading_particle(const true_hit *const *hits, size_t count, size_t *shared)
{
    size_t leader = NOISE;
    *shared = 0;
    for (size_t i = 0; count - i > *shared; i++) {
        size_t made = 0;
        for (size_t k = i; k < count; k++) made += hits[k]->particle == hits[i]->particle;
        if (hits[i]->particle < NO_TRUTH && made > *shared)
            leader = hits[i]->particle, *shared = made;
    }
    return leader;
}
