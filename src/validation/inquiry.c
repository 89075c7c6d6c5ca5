/* Runs a seeder for an explainer, and decides which tracks it has found. */
#include "validation/inquiry.h"

#include "base/checks.h"
#include "validation/seed_score.h"

#include <stdlib.h>

row_key hits_of_seeds(const inquiry *asked, const hepcl_table *seeds)
{
    const hepcl_algorithm *seeder = hepcl_settings_algorithm(asked->settings);
    return row_key_of((result_kind){seeder, seeder->outputs}, seeds);
}

hit_chain seed_at(const row_key *hits, size_t row)
{
    hit_chain seed = {.count = key_length(hits, row)};
    for (size_t i = 0; i < seed.count; i++) seed.rows[i] = (uint32_t)key_value(hits, row, i);
    return seed;
}

size_t matched_track(const inquiry *asked, const hit_chain *hits)
{
    for (size_t i = 0; i < hits->count; i++) {
        const size_t owner = asked->track_of[hits->rows[i]];
        size_t shared = 0;
        for (size_t k = 0; k < hits->count; k++) shared += asked->track_of[hits->rows[k]] == owner;
        if (owner != NONE && is_match(shared, hits->count)) return owner;
    }
    return NONE;
}

bool is_nearer(const objections *a, const objections *b)
{
    const int first = first_objection(a);
    const int more = __builtin_popcountll(a->raised) - __builtin_popcountll(b->raised);
    if (first != first_objection(b)) return first > first_objection(b);
    if (more || !a->raised) return more < 0;
    return excess_of(&a->at[first]) < excess_of(&b->at[first]);
}

void offer_verdict(track *lost, const verdict *offered)
{
    if (is_undecided(lost) || is_nearer(&offered->why, &lost->outcome.why))
        lost->outcome = *offered;
}

static hepcl_status run_seeder(const explained_event *event, hepcl_settings *settings,
                               const hepcl_job_options *options, hepcl_job **job,
                               hepcl_table **seeds, hepcl_error *err)
{
    hepcl_processor *seeder = NULL;
    HEPCL_TRY(hepcl_processor_create(event->context, settings, &seeder, err));
    const hepcl_status status =
        hepcl_job_submit(event->queue, seeder, event->hits, options, job, err);
    hepcl_processor_release(seeder);
    return status == HEPCL_OK ? hepcl_job_result(*job, NULL, seeds, err) : status;
}

hepcl_status inquiry_rerun(const inquiry *asked, hepcl_settings *settings, hepcl_table **seeds,
                           hepcl_error *err)
{
    hepcl_job *job = NULL;
    const hepcl_status status =
        run_seeder(asked->event, settings, &asked->event->options, &job, seeds, err);
    hepcl_job_release(job);
    return status;
}

/* Bad hits have no radius, and come first. */
static int by_radius(const void *left, const void *right, void *data)
{
    const inquiry *asked = data;
    const float *x = COLUMN_OF(asked->event->hits, float, "x"),
                *y = COLUMN_OF(asked->event->hits, float, "y");
    const uint32_t rows[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    double radii[2];
    for (size_t i = 0; i < 2; i++)
        radii[i] = asked->is_left_out[rows[i]]
                       ? -1
                       : hypot(x[rows[i]] - hepcl_settings_get(asked->settings, "beamPosX"),
                               y[rows[i]] - hepcl_settings_get(asked->settings, "beamPosY"));
    if (radii[0] != radii[1]) return radii[0] < radii[1] ? -1 : 1;
    return (rows[0] > rows[1]) - (rows[0] < rows[1]);
}

hepcl_status inquiry_open(const explained_event *event, const hepcl_output *outputs, size_t count,
                          inquiry *out, hepcl_error *err)
{
    const size_t rows = hepcl_table_rows(event->hits);
    *out = (inquiry){.event = event,
                     .is_left_out = calloc(rows + 1, sizeof *out->is_left_out),
                     .track_of = calloc(rows + 1, sizeof *out->track_of),
                     .rows = rows};
    if (!out->is_left_out || !out->track_of) return FAIL_HOST_MEMORY(err);
    hepcl_job_options options = event->options;
    options.outputs = outputs;
    options.output_count = count;
    HEPCL_TRY(hepcl_conditions_settings(options.conditions, options.key, event->settings,
                                        &out->settings, err));
    HEPCL_TRY(run_seeder(event, out->settings, &options, &out->job, &out->seeds, err));
    size_t entries = 0;
    const hepcl_log_entry *log = hepcl_job_log(out->job, &entries);
    for (size_t i = 0; i < entries; i++) out->is_left_out[log[i].row] = true;

    for (size_t row = 0; row < rows; row++) out->track_of[row] = NONE;
    for (size_t t = 0; t < event->track_count; t++) {
        track *wanted = &event->tracks[t];
        qsort_r(wanted->rows, wanted->count, sizeof *wanted->rows, by_radius, out);
        for (size_t i = 0; i < wanted->count; i++) out->track_of[wanted->rows[i]] = t;
    }
    const row_key seed_hits = hits_of_seeds(out, out->seeds);
    for (size_t row = 0; row < hepcl_table_rows(out->seeds); row++) {
        const hit_chain hits = seed_at(&seed_hits, row);
        const size_t owner = matched_track(out, &hits);
        if (owner != NONE && is_undecided(&event->tracks[owner]))
            event->tracks[owner].outcome.hits = hits;
    }
    return HEPCL_OK;
}

void inquiry_close(inquiry *asked)
{
    hepcl_table_release(asked->seeds);
    hepcl_job_release(asked->job);
    hepcl_settings_release(asked->settings);
    free(asked->is_left_out);
    free(asked->track_of);
}
