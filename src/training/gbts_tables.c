/* Surveys the events, and warns of what makes the result doubtful. */
#include "training/gbts_tables.h"

#include "base/checks.h"
#include "base/words.h"
#include "validation/true_helix.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const gbts_training usual_gbts_training = {
    .choice.least_pt = 0.5, .threshold = 0.002, .eta_bin_width = 0.2};

hepcl_status gbts_tables_begin(const gbts_training *wanted, gbts_tables *out, hepcl_error *err)
{
    *out = (gbts_tables){.wanted = *wanted, .detector = calloc(1, sizeof *out->detector)};
    HEPCL_TRY(check_particle_choice(wanted->choice, err));
    if (!(fabs(wanted->threshold) <= 1))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "threshold must be from -1 to 1, not %g",
                          wanted->threshold);
    if (!(wanted->eta_bin_width >= 0.001 && wanted->eta_bin_width <= 100))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "eta_bin_width must be from 0.001 to 100, not %g",
                          wanted->eta_bin_width);
    return out->detector ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

static void add_to_mean(weighted_mean *mean, double value, size_t weight)
{
    if (!isfinite(value) || !weight) return;
    mean->weight += (double)weight;
    mean->value += (value - mean->value) * (double)weight / mean->weight;
}

/* An event counts once for each of its particles, since few of them say little. */
static hepcl_status note_field_and_beam(gbts_tables *tables, const true_event *event,
                                        hepcl_error *err)
{
    particle_choice choice = tables->wanted.choice;
    double field = NAN;
    HEPCL_TRY(locate_beam(event, &choice, err));
    if (event->has_particle_file) HEPCL_TRY(guess_true_field(event, &field, err));
    add_to_mean(&tables->field, field, event->particle_count);
    add_to_mean(&tables->beam_x, choice.beam_x, event->particle_count);
    add_to_mean(&tables->beam_y, choice.beam_y, event->particle_count);
    return HEPCL_OK;
}

hepcl_status gbts_tables_add(gbts_tables *tables, true_event *event, hepcl_error *err)
{
    tables->lacks_particles |= !event->has_particle_file;
    HEPCL_TRY(choose_particles(event, tables->wanted.choice, &tables->tally, err));
    HEPCL_TRY(note_field_and_beam(tables, event, err));
    return survey_event(tables->detector, event, err);
}

static void warn_of_doubts(const gbts_tables *tables, warning_sink warnings)
{
    const survey *detector = tables->detector;
    warn_of_lost_particles(&tables->tally, tables->wanted.choice, warnings);
    if (tables->lacks_particles)
        WARN(warnings, "without a file of particles, all count, however soft, and the field is "
                       "taken to be 2 T");
    if (detector->bad_hits)
        WARN(warnings, "%" PRIu64 " hit%s left out, not finite or on the beam line",
             detector->bad_hits, plural(detector->bad_hits));
    for (size_t i = 0; i < detector->layer_count; i++)
        warn_if_not_thin(&detector->layers[i], warnings);
    for (size_t i = 0; i < tables->connection_count; i++) {
        const trained_connection *connection = &tables->connections[i];
        if (connection->closes_cycle)
            WARN(warnings,
                 "the connection from layer %" PRIu32 " to %" PRIu32 ", with %" PRIu64
                 " step%s, is left out to break a cycle",
                 detector->layers[connection->inner].id, detector->layers[connection->outer].id,
                 connection->steps, plural(connection->steps));
    }
}

hepcl_status gbts_tables_finish(gbts_tables *tables, warning_sink warnings, hepcl_error *err)
{
    survey_finish(tables->detector, !tables->wanted.omits_mirrors);
    HEPCL_TRY(connect_layers(tables->detector, tables->wanted.threshold, &tables->connections,
                             &tables->connection_count, err));
    for (size_t i = 0; i < tables->connection_count; i++)
        tables->kept_count += !tables->connections[i].closes_cycle;
    warn_of_doubts(tables, warnings);
    if (tables->kept_count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%" PRIu64
                      " particles pass --min-pt and --max-vertex-r, and they make no connection",
                      tables->detector->particles);
}

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    return failed_in(gbts_tables_add(data, truth, err), err, "%s", event->path);
}

hepcl_status gbts_tables_train(const hit_files *hits, const gbts_training *wanted, gbts_tables *out,
                               hepcl_error *err)
{
    HEPCL_TRY(gbts_tables_begin(wanted, out, err));
    hit_files files = *hits;
    files.particles_spec = &charged_particles_spec;
    HEPCL_TRY(visit_true_events(&files, add_event, out, err));
    return gbts_tables_finish(out, hits->caller.warnings, err);
}

void gbts_tables_free(gbts_tables *tables)
{
    free(tables->connections);
    free(tables->detector);
}
