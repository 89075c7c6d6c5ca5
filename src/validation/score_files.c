/* Pairs each event of the hits with its seeds, and adds it to the score. */
#include "validation/score_files.h"

#include "base/checks.h"
#include "stream/event_matching.h"

#include <stdlib.h>

typedef struct scoring {
    event_matcher *seeds;
    char *recorded_id_column;
    seed_score *score;
} scoring;

static hepcl_status add_event(const hit_event *event, true_event *truth, void *data,
                              hepcl_error *err)
{
    const scoring *task = data;
    hepcl_table *seeds = NULL;
    HEPCL_TRY(event_matcher_take(task->seeds, &event->id, task->score->events, &seeds, err));
    const hepcl_status status = score_event(task->score, truth, seeds, err);
    hepcl_table_release(seeds);
    return failed_in(status, err, "%s", event->path);
}

static hepcl_status add_events(scoring *task, hit_files hits, hepcl_error *err)
{
    const hepcl_reader *reader = event_matcher_reader(task->seeds);
    char *settings = NULL;
    HEPCL_TRY(hepcl_reader_attribute(reader, "settings", &settings, err));
    score_assume_settings(task->score, settings);
    free(settings);
    HEPCL_TRY(hepcl_reader_attribute(reader, "id_column", &task->recorded_id_column, err));
    if (!hits.reading.id_column) hits.reading.id_column = task->recorded_id_column;
    hits.needs_particles = true;
    HEPCL_TRY(visit_true_events(&hits, add_event, task, err));
    HEPCL_TRY(event_matcher_finish(task->seeds, err));
    return score_review(task->score, hits.caller.warnings, err);
}

hepcl_status score_files(const char *seeds, hit_files hits, seed_score *score, hepcl_error *err)
{
    const matched_files file = {&seeds,
                                1,
                                &score_seeds_spec,
                                {.event_column = hits.reading.event_column},
                                .leader_name = "hits",
                                .doubts = hits.caller.warnings};
    scoring task = {.score = score};
    hepcl_status status = event_matcher_open(&file, &task.seeds, err);
    if (status == HEPCL_OK) status = add_events(&task, hits, err);
    event_matcher_close(task.seeds);
    free(task.recorded_id_column);
    return status;
}
