#include "validation/inquiry.h"

#include "base/checks.h"
#include "validation/score.h"

#include <stdlib.h>
#include <string.h>

hit_chain seed_at(const hepcl_table *seeds, size_t row)
{
    if (!hepcl_table_find(seeds, "hits"))
        return (hit_chain){{COLUMN_OF(seeds, uint32_t, "bottom")[row],
                            COLUMN_OF(seeds, uint32_t, "middle")[row],
                            COLUMN_OF(seeds, uint32_t, "top")[row]},
                           3};
    hit_chain hits = {.count = COLUMN_OF(seeds, uint8_t, "hits_count")[row]};
    memcpy(hits.rows, COLUMN_OF(seeds, uint32_t, "hits") + row * MOST_SEED_HITS, sizeof hits.rows);
    return hits;
}

size_t matched_track(const inquiry *own, const hit_chain *hits)
{
    for (size_t i = 0; i < hits->count; i++) {
        const size_t owner = own->track_of[hits->rows[i]];
        size_t shared = 0;
        for (size_t k = 0; k < hits->count; k++) shared += own->track_of[hits->rows[k]] == owner;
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

void offer_verdict(track *own, const verdict *offered)
{
    if (is_undecided(own) || is_nearer(&offered->why, &own->outcome.why)) own->outcome = *offered;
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

hepcl_status inquiry_rerun(const inquiry *own, hepcl_settings *settings, hepcl_table **seeds,
                           hepcl_error *err)
{
    hepcl_job *job = NULL;
    const hepcl_status status =
        run_seeder(own->event, settings, &own->event->options, &job, seeds, err);
    hepcl_job_release(job);
    return status;
}

static int by_radius(const void *left, const void *right, void *data)
{
    const inquiry *own = data;
    const float *x = COLUMN_OF(own->event->hits, float, "x"),
                *y = COLUMN_OF(own->event->hits, float, "y");
    const uint32_t rows[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    double radii[2];
    for (size_t i = 0; i < 2; i++)
        radii[i] = own->is_left_out[rows[i]]
                       ? -1
                       : hypot(x[rows[i]] - hepcl_settings_get(own->settings, "beamPosX"),
                               y[rows[i]] - hepcl_settings_get(own->settings, "beamPosY"));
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
        track *own = &event->tracks[t];
        qsort_r(own->rows, own->count, sizeof *own->rows, by_radius, out);
        for (size_t i = 0; i < own->count; i++) out->track_of[own->rows[i]] = t;
    }
    for (size_t row = 0; row < hepcl_table_rows(out->seeds); row++) {
        const hit_chain hits = seed_at(out->seeds, row);
        const size_t owner = matched_track(out, &hits);
        if (owner != NONE && is_undecided(&event->tracks[owner]))
            event->tracks[owner].outcome.hits = hits;
    }
    return HEPCL_OK;
}

void inquiry_close(inquiry *own)
{
    hepcl_table_release(own->seeds);
    hepcl_job_release(own->job);
    hepcl_settings_release(own->settings);
    free(own->is_left_out);
    free(own->track_of);
}
