/* Finds the vertices of all runs several times without the beam constraint, each time about the
   place that the round before has given each run. */
#include "training/beam_spots.h"

#include "base/array.h"
#include "base/json_file.h"
#include "model/payloads.h"
#include "training/beam_estimate.h"

#include <hepcl/vertices.h>

#include <inttypes.h>
#include <math.h>

/* The beam is first taken to be so wide that it is found from afar, and then so narrow that tracks
   of other collisions stay out. All are in mm. */
#define WIDE_SIGMA 1.0
#define NARROW_SIGMA 0.1
#define SETTLED_STEP 0.05
#define NEEDED_ERROR 0.02
enum { MOST_WIDE_ROUNDS = 8, NARROW_ROUNDS = 2 };

typedef struct run_beam {
    uint32_t run;
    beam_estimate estimate;
    free_vertex *vertices; /* of the present round */
    size_t count, capacity;
} run_beam;

typedef struct beam_search {
    hepcl_context *context;
    const hepcl_stream_input *tracks;
    hepcl_stream_options reading;
    feedback caller;
    hepcl_settings *settings;
    double usual_sigma;
    run_beam *runs; /* by their number */
    size_t run_count, capacity;
    unsigned round;
} beam_search;

static hepcl_status find_run(beam_search *search, uint32_t number, run_beam **out, hepcl_error *err)
{
    size_t place = 0;
    for (size_t left = search->run_count; left; left /= 2)
        if (search->runs[place + left / 2].run < number) place += left - left / 2;
    if (place == search->run_count || search->runs[place].run != number) {
        HEPCL_TRY(ARRAY_RESERVE(search->runs, search->capacity, search->run_count + 1, err));
        memmove(search->runs + place + 1, search->runs + place,
                (search->run_count++ - place) * sizeof *search->runs);
        search->runs[place] = (run_beam){.run = number};
    }
    *out = &search->runs[place];
    return HEPCL_OK;
}

static hepcl_status add_results(beam_search *search, const hepcl_results *results, hepcl_error *err)
{
    const hepcl_table *table = hepcl_results_table(results, 0);
    const uint32_t *offsets = hepcl_table_offsets(table);
#define VALUES(type, name) ((const type *)hepcl_table_find(table, name)->data)
    const float *x = VALUES(float, "x"), *y = VALUES(float, "y"), *z = VALUES(float, "z"),
                *var_x = VALUES(float, "var_x"), *var_y = VALUES(float, "var_y");
    const uint32_t *tracks = VALUES(uint32_t, "tracks");
#undef VALUES
    size_t events = 0;
    const hepcl_event_id *ids = hepcl_results_events(results, &events);
    for (size_t event = 0; event < events; event++) {
        run_beam *run = NULL;
        HEPCL_TRY(find_run(search, ids[event].run, &run, err));
        HEPCL_TRY(ARRAY_RESERVE(run->vertices, run->capacity,
                                run->count + offsets[event + 1] - offsets[event], err));
        for (size_t row = offsets[event]; row < offsets[event + 1]; row++)
            run->vertices[run->count++] =
                (free_vertex){{x[row], y[row], z[row]}, {var_x[row], var_y[row]}, tracks[row]};
    }
    return HEPCL_OK;
}

static hepcl_status add_interval(const run_beam *run, bool is_wide, hepcl_conditions *conditions,
                                 hepcl_error *err)
{
    const beam_estimate *known = &run->estimate;
    const double least = is_wide ? WIDE_SIGMA : NARROW_SIGMA;
    const double sigmas[] = {fmax(least, 1.5 * known->sigmas[0]),
                             fmax(least, 1.5 * known->sigmas[1])};
    const hepcl_column keys[] = {{"beamPosX", HEPCL_F64, known->place, 0, 1},
                                 {"beamPosY", HEPCL_F64, known->place + 1, 0, 1},
                                 {"beamSigmaX", HEPCL_F64, sigmas, 0, 1},
                                 {"beamSigmaY", HEPCL_F64, sigmas + 1, 0, 1}};
    hepcl_payload *payload = NULL;
    HEPCL_TRY(payload_of_columns(keys, HEPCL_LENGTH(keys), 1, NULL, &payload, err));
    const hepcl_status status = hepcl_conditions_add(
        conditions, "beamSpot", hepcl_conditions_key(run->run, 0), HEPCL_UNTIL_NEXT, payload, err);
    hepcl_payload_release(payload);
    return status;
}

static hepcl_status build_chain(const beam_search *search, bool is_wide, hepcl_chain **out,
                                hepcl_error *err)
{
    hepcl_step step = {.size = sizeof step, .settings = search->settings};
    hepcl_status status = hepcl_conditions_create(&step.conditions, err);
    if (status == HEPCL_OK && !search->run_count)
        status = add_interval(&(run_beam){0}, is_wide, step.conditions, err);
    for (size_t i = 0; status == HEPCL_OK && i < search->run_count; i++)
        status = add_interval(&search->runs[i], is_wide, step.conditions, err);
    if (status == HEPCL_OK) status = hepcl_chain_create(out, err);
    if (status == HEPCL_OK) status = hepcl_chain_add_step(*out, &step, err);
    hepcl_conditions_release(step.conditions);
    return status == HEPCL_OK ? hepcl_chain_compile(*out, search->context, err) : status;
}

static hepcl_status drain(beam_search *search, hepcl_stream *stream, hepcl_error *err)
{
    HEPCL_TRY(hepcl_stream_start(stream, search->tracks, 1, err));
    for (search->round++;;) {
        HEPCL_TRY(report_progress(search->caller, "round", search->round, 0, err));
        hepcl_results *results = NULL;
        HEPCL_TRY(hepcl_stream_next(stream, &results, err));
        if (!results) return HEPCL_OK;
        const hepcl_status status = add_results(search, results, err);
        hepcl_results_release(results);
        HEPCL_TRY(status);
    }
}

/* Only the last round gives the finder's warnings, since the others repeat them or have a wrong
   beam. *step gets the farthest that any run's beam has moved. */
static hepcl_status run_round(beam_search *search, bool is_wide, bool is_last, double *step,
                              hepcl_error *err)
{
    hepcl_stream_options options = search->reading;
    options.size = sizeof options;
    options.handler = is_last ? search->caller.warnings.handler : NULL;
    options.handler_data = search->caller.warnings.data;
    hepcl_chain *chain = NULL;
    hepcl_stream *stream = NULL;
    hepcl_status status = build_chain(search, is_wide, &chain, err);
    if (status == HEPCL_OK) status = hepcl_stream_create(chain, &options, &stream, err);
    if (status == HEPCL_OK) status = drain(search, stream, err);
    hepcl_stream_release(stream);
    hepcl_chain_release(chain);
    HEPCL_TRY(status);
    *step = 0;
    for (size_t i = 0; i < search->run_count; i++) {
        run_beam *run = &search->runs[i];
        const beam_estimate before = run->estimate;
        HEPCL_TRY(
            estimate_beam(run->vertices, run->count, search->usual_sigma, &run->estimate, err));
        run->count = 0;
        *step = fmax(*step, hypot(run->estimate.place[0] - before.place[0],
                                  run->estimate.place[1] - before.place[1]));
    }
    return HEPCL_OK;
}

static json_t *tenths_of_a_micrometre(double length)
{
    return json_real(round(length * 1e4) / 1e4 + 0.0);
}

static json_t *spot_json(const run_beam *run)
{
    const beam_estimate *found = &run->estimate;
    return json_pack("{sI sI so s{so so sf so so}}", "run", (json_int_t)run->run, "vertices",
                     (json_int_t)found->vertices, "error", tenths_of_a_micrometre(found->error),
                     "beamSpot", "beamPosX", tenths_of_a_micrometre(found->place[0]), "beamPosY",
                     tenths_of_a_micrometre(found->place[1]), "beamPosZ", found->place[2],
                     "beamSigmaX", tenths_of_a_micrometre(found->sigmas[0]), "beamSigmaY",
                     tenths_of_a_micrometre(found->sigmas[1]));
}

static hepcl_status list_spots(const beam_search *search, json_t **out, hepcl_error *err)
{
    size_t measured = 0;
    for (size_t i = 0; i < search->run_count; i++)
        measured += search->runs[i].estimate.vertices > 0;
    if (!measured)
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "no vertex has enough tracks to measure the beam spot; it must lie within "
            "about 10 mm of the z axis, and lengths must be in mm");
    *out = json_array();
    for (const run_beam *run = search->runs; run < search->runs + search->run_count; run++) {
        if (!run->estimate.vertices) {
            WARN(search->caller.warnings,
                 "run %" PRIu32 " gets no beam spot of its own, since no vertex has enough tracks",
                 run->run);
            continue;
        }
        if (run->estimate.error > NEEDED_ERROR / 2 + run->estimate.sigmas[0] / 4)
            WARN(search->caller.warnings,
                 "the beam spot of run %" PRIu32
                 " is known only to %.3f mm, from %zu vertices; give more events",
                 run->run, run->estimate.error, run->estimate.vertices);
        append_or_drop(out, spot_json(run));
    }
    return *out ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

static hepcl_status search_beams(beam_search *search, json_t **out, hepcl_error *err)
{
    HEPCL_TRY(hepcl_settings_create(hepcl_vertices(), &search->settings, err));
    search->usual_sigma = hepcl_settings_get(search->settings, "beamSigmaX");
    HEPCL_TRY(hepcl_settings_set(search->settings, "beamConstraint", 0, err));
    /* The collisions may lie anywhere along z. */
    HEPCL_TRY(hepcl_settings_set(search->settings, "zRange", 3000, err));
    double step = INFINITY;
    while (step > SETTLED_STEP && search->round < MOST_WIDE_ROUNDS)
        HEPCL_TRY(run_round(search, true, false, &step, err));
    for (int left = NARROW_ROUNDS; left--;) HEPCL_TRY(run_round(search, false, !left, &step, err));
    return list_spots(search, out, err);
}

hepcl_status measure_beam_spots(hepcl_context *context, const hepcl_stream_input *tracks,
                                hepcl_stream_options reading, feedback caller, json_t **out,
                                hepcl_error *err)
{
    beam_search search = {
        .context = context, .tracks = tracks, .reading = reading, .caller = caller};
    *out = NULL;
    const hepcl_status status = search_beams(&search, out, err);
    for (size_t i = 0; i < search.run_count; i++) free(search.runs[i].vertices);
    free(search.runs);
    hepcl_settings_release(search.settings);
    return status;
}
