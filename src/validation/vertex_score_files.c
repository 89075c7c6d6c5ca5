/* Pairs each event of the tracks or hits with its vertices, its links and its true collisions. */
#include "validation/vertex_score_files.h"

#include "base/checks.h"
#include "stream/event_matching.h"
#include "validation/candidates.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct vertex_scoring {
    const vertex_files *files;
    vertex_sheet *sheet;
    event_matcher *vertices, *links, *tracks, *collisions;
    recorded_reading recorded;
    char *truth_path;
    /* The links are in the order of the tracks. A file without events has those of all in one
       table, and any other has a table for each event. */
    hepcl_table *link_table;
    size_t next_link;
    bool has_flat_links;
} vertex_scoring;

static hepcl_status open_matcher(const vertex_scoring *task, const char *const *path,
                                 const hepcl_table_spec *spec, event_matcher **out,
                                 hepcl_error *err)
{
    const hit_files *sources = &task->files->sources;
    /* Results have our names and units, whatever the input had. */
    const bool is_truth = spec == &collisions_spec;
    const matched_files file = {path,
                                1,
                                spec,
                                {.event_column = sources->reading.event_column,
                                 .rename = is_truth ? sources->reading.rename : NULL,
                                 .units = is_truth ? sources->reading.units : NULL},
                                .leader_name = task->files->tracks ? "hits" : "tracks",
                                .doubts = sources->caller.warnings,
                                .skips_empty_events = spec == &vertex_links_spec};
    return event_matcher_open(&file, out, err);
}

/* Once the present table of links is used up, goes on to the next, or to null. */
static hepcl_status advance_links(vertex_scoring *task, hepcl_error *err)
{
    if (task->link_table && task->next_link < hepcl_table_rows(task->link_table)) {
        task->has_flat_links = true;
        return HEPCL_OK;
    }
    hepcl_table_release(task->link_table);
    task->link_table = NULL, task->next_link = 0;
    HEPCL_TRY(event_matcher_next(task->links, &task->link_table, &(hepcl_event_id){0},
                                 &(uint64_t){0}, err));
    return task->link_table && task->has_flat_links ? HEPCL_FAIL(err, HEPCL_E_INPUT, UNEQUAL_LINKS)
                                                    : HEPCL_OK;
}

static hepcl_status add_event(vertex_scoring *task, const hit_event *event,
                              const collision_truth *truth, hepcl_error *err)
{
    if (truth->track_count) HEPCL_TRY(advance_links(task, err));
    hepcl_table *vertices = NULL;
    HEPCL_TRY(event_matcher_take(task->vertices, &event->id, task->sheet->counts[SCORED_EVENTS],
                                 &vertices, err));
    const hepcl_status status =
        score_vertex_event(task->sheet, truth, vertices, task->link_table, task->next_link, err);
    task->next_link += truth->track_count;
    hepcl_table_release(vertices);
    return status;
}

static hepcl_status open_collisions(vertex_scoring *task, const char *tracks, hepcl_error *err)
{
    event_matcher_close(task->collisions);
    free(task->truth_path);
    task->collisions = NULL;
    const char *given = task->files->sources.truth;
    task->truth_path = given ? strdup(given) : truth_file_beside(tracks, &truth_links_spec);
    if (!task->truth_path)
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "%s: no file of the true collisions lies beside it; name one with --truth", tracks);
    return open_matcher(task, (const char *const *)&task->truth_path, &collisions_spec,
                        &task->collisions, err);
}

static hepcl_status add_labelled_event(const hit_event *event, void *data, hepcl_error *err)
{
    vertex_scoring *task = data;
    if (!event->place_in_file) HEPCL_TRY(open_collisions(task, event->path, err));
    hepcl_table *collisions = NULL;
    HEPCL_TRY(
        event_matcher_find(task->collisions, &event->id, event->place_in_file, &collisions, err));
    if (!collisions)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s lacks event %" PRIu64 " of %s", task->truth_path,
                          event->id.number, event->path);
    collision_truth truth;
    hepcl_status status = collisions_from_labels(event->hits, collisions, &truth, err);
    if (status == HEPCL_OK) status = add_event(task, event, &truth, err);
    collision_truth_free(&truth);
    hepcl_table_release(collisions);
    return failed_in(status, err, "%s, event %" PRIu64, event->path, event->id.number);
}

static hepcl_status add_event_of_hits(const hit_event *event, true_event *particles, void *data,
                                      hepcl_error *err)
{
    vertex_scoring *task = data;
    hepcl_table *tracks = NULL;
    HEPCL_TRY(event_matcher_take(task->tracks, &event->id, task->sheet->counts[SCORED_EVENTS],
                                 &tracks, err));
    collision_truth truth;
    hepcl_status status =
        collisions_from_particles(tracks, particles, task->files->choice, &truth, err);
    if (status == HEPCL_OK) status = add_event(task, event, &truth, err);
    collision_truth_free(&truth);
    hepcl_table_release(tracks);
    return failed_in(status, err, "%s, event %" PRIu64, event->path, event->id.number);
}

static hepcl_status add_events(vertex_scoring *task, hepcl_error *err)
{
    hit_files sources = task->files->sources;
    if (!task->files->tracks) {
        if (sources.truth && sources.count > 1)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "--truth serves one file of tracks; of several, each needs its own "
                              "beside it");
        sources.spec = &labelled_tracks_spec;
        const hepcl_status status = visit_hit_events(&sources, add_labelled_event, task, err);
        if (status == HEPCL_E_INPUT && err && !task->truth_path &&
            strstr(err->message, "true_vertex"))
            return HEPCL_FAIL(err, status,
                              "%s; for tracks without labels, give the hits in their place, and "
                              "the tracks with --tracks",
                              err->message);
        return status;
    }
    HEPCL_TRY(open_matcher(task, &task->files->tracks, &candidates_spec, &task->tracks, err));
    HEPCL_TRY(read_as_recorded(event_matcher_reader(task->tracks), &sources.reading,
                               &task->recorded, err));
    sources.needs_particles = true;
    sources.particles_spec = &particles_for_collisions_spec;
    HEPCL_TRY(visit_true_events(&sources, add_event_of_hits, task, err));
    return event_matcher_finish(task->tracks, err);
}

static hepcl_status score_all(vertex_scoring *task, hepcl_error *err)
{
    HEPCL_TRY(
        open_matcher(task, &task->files->vertices, &scored_vertices_spec, &task->vertices, err));
    HEPCL_TRY(open_matcher(task, &task->files->links, &vertex_links_spec, &task->links, err));
    HEPCL_TRY(add_events(task, err));
    HEPCL_TRY(event_matcher_finish(task->vertices, err));
    HEPCL_TRY(advance_links(task, err));
    return task->link_table ? HEPCL_FAIL(err, HEPCL_E_INPUT, UNEQUAL_LINKS) : HEPCL_OK;
}

hepcl_status score_vertex_files(const vertex_files *files, vertex_sheet *sheet, hepcl_error *err)
{
    vertex_scoring task = {.files = files, .sheet = sheet};
    const hepcl_status status = score_all(&task, err);
    hepcl_table_release(task.link_table);
    event_matcher_close(task.vertices);
    event_matcher_close(task.links);
    event_matcher_close(task.tracks);
    event_matcher_close(task.collisions);
    recorded_reading_free(&task.recorded);
    free(task.truth_path);
    return status;
}
