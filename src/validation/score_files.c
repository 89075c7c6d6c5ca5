/* Pairs each event of the hits with its seeds or tracks, and adds it to the score. */
#include "validation/score_files.h"

#include "base/checks.h"
#include "stream/event_matching.h"
#include "validation/candidates.h"

#include <stdlib.h>

typedef struct scoring {
    event_matcher *candidates;
    recorded_reading recorded;
    score_sheet *score;
} scoring;

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    const scoring *task = data;
    hepcl_table *candidates = NULL;
    HEPCL_TRY(
        event_matcher_take(task->candidates, &event->id, task->score->events, &candidates, err));
    const hepcl_status status = score_event(task->score, truth, candidates, err);
    hepcl_table_release(candidates);
    return failed_in(status, err, "%s", event->path);
}

static hepcl_status start_score(score_sheet *score, const hepcl_reader *reader, hepcl_error *err)
{
    char *settings = NULL;
    hepcl_table *columns = NULL;
    hepcl_status status = hepcl_reader_attribute(reader, "settings", &settings, err);
    if (status == HEPCL_OK) status = hepcl_reader_columns(reader, &columns, err);
    if (status == HEPCL_OK) score_start(score, columns, settings);
    hepcl_table_release(columns);
    free(settings);
    return status;
}

static hepcl_status add_events(scoring *task, hit_files hits, hepcl_error *err)
{
    const hepcl_reader *reader = event_matcher_reader(task->candidates);
    HEPCL_TRY(start_score(task->score, reader, err));
    HEPCL_TRY(read_as_recorded(reader, &hits.reading, &task->recorded, err));
    hits.needs_particles = true;
    hits.particles_spec = score_particles_spec(task->score);
    HEPCL_TRY(visit_true_events(&hits, add_event, task, err));
    HEPCL_TRY(event_matcher_finish(task->candidates, err));
    return score_finish(task->score, hits.caller.warnings, err);
}

hepcl_status score_files(const char *candidates, hit_files hits, score_sheet *score,
                         hepcl_error *err)
{
    const matched_files file = {&candidates,           1,
                                &candidates_spec,      {.event_column = hits.reading.event_column},
                                .leader_name = "hits", .doubts = hits.caller.warnings};
    scoring task = {.score = score};
    hepcl_status status = event_matcher_open(&file, &task.candidates, err);
    if (status == HEPCL_OK) status = add_events(&task, hits, err);
    event_matcher_close(task.candidates);
    recorded_reading_free(&task.recorded);
    return status;
}
