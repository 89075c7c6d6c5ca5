/* Lets Python score events that it has in memory, and match them as the command does. */
#include "base/array.h"
#include "base/checks.h"
#include "binding/binding.h"
#include "stream/event_queue.h"
#include "validation/candidates.h"
#include "validation/score_json.h"
#include "validation/score_tally.h"
#include "validation/truth_files.h"

#include <stdlib.h>
#include <string.h>

const hepcl_table_spec *hepcl_binding_spec(const char *name)
{
    const hepcl_table_spec *const specs[] = {&candidates_spec, &truth_hits_spec, &truth_links_spec,
                                             &truth_particles_spec};
    for (size_t i = 0; i < HEPCL_LENGTH(specs); i++)
        if (!strcmp(specs[i]->name, name)) return specs[i];
    return NULL;
}

char *hepcl_binding_file_beside(const char *hits, const hepcl_table_spec *spec)
{
    return truth_file_beside(hits, spec);
}

hepcl_status hepcl_binding_score_create(double least_pt, double most_vertex_r,
                                        uint64_t least_layers, const double *beam, double field,
                                        const hepcl_table *columns, const char *settings,
                                        score_sheet **out, hepcl_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    **out = (score_sheet){{least_pt, most_vertex_r, least_layers, beam ? beam[0] : 0,
                           beam ? beam[1] : 0, .is_beam_given = beam != NULL},
                          .field = field};
    score_start(*out, columns, settings);
    return HEPCL_OK;
}

void hepcl_binding_score_release(score_sheet *score)
{
    if (score) score_free(score);
    free(score);
}

hepcl_status hepcl_binding_score_bins(score_sheet *score, const char *name, const double *edges,
                                      size_t count, hepcl_error *err)
{
    binning *bins = strcmp(name, "pt_bins") != 0 ? &score->bins.eta : &score->bins.pt;
    HEPCL_TRY(binning_set(bins, name, edges, count, err));
    score_bins_complete(&score->bins);
    return HEPCL_OK;
}

const hepcl_table_spec *hepcl_binding_score_particles(const score_sheet *score)
{
    return score_particles_spec(score);
}

hepcl_status hepcl_binding_score_add(score_sheet *score, const hepcl_table *hits,
                                     const hepcl_table *links, const hepcl_table *particles,
                                     const hepcl_table *candidates, event_verdicts *verdicts,
                                     hepcl_error *err)
{
    score->verdicts = verdicts;
    true_event event;
    hepcl_status status = truth_join(hits, links, particles, &event, err);
    if (status == HEPCL_OK) status = score_event(score, &event, candidates, err);
    truth_free(&event);
    return status;
}

size_t hepcl_binding_score_get_counters(score_sheet *score, uint64_t *counters)
{
    return score_get_counters(score, counters);
}

void hepcl_binding_score_set_counters(score_sheet *score, const uint64_t *counters)
{
    score_set_counters(score, counters);
}

static particle_sample *sample_of(score_sheet *score, bool with_many_hits)
{
    return with_many_hits ? &score->tracks.with_many_hits : &score->tracks.on_layers;
}

const void *hepcl_binding_score_get_deviations(score_sheet *score, bool with_many_hits,
                                               size_t *bytes)
{
    const particle_sample *sample = sample_of(score, with_many_hits);
    *bytes = sample->deviation_count * sizeof *sample->deviations;
    return sample->deviations;
}

hepcl_status hepcl_binding_score_set_deviations(score_sheet *score, bool with_many_hits,
                                                const void *deviations, size_t bytes,
                                                hepcl_error *err)
{
    particle_sample *sample = sample_of(score, with_many_hits);
    const size_t count = bytes / sizeof *sample->deviations;
    HEPCL_TRY(ARRAY_RESERVE(sample->deviations, sample->capacity, count + 1, err));
    memcpy(sample->deviations, deviations, count * sizeof *sample->deviations);
    sample->deviation_count = count;
    return HEPCL_OK;
}

hepcl_status hepcl_binding_score_finish(score_sheet *score, hepcl_warning_handler *handler,
                                        hepcl_error *err)
{
    return score_finish(score, (warning_sink){handler, NULL}, err);
}

hepcl_status hepcl_binding_score_json(const score_sheet *score, char **out, hepcl_error *err)
{
    json_t *root = score_json(score);
    *out = root ? json_dumps(root, 0) : NULL;
    json_decref(root);
    return *out ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_binding_queue_create(const char *follower_name, event_queue **out,
                                        hepcl_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    **out = (event_queue){.follower_name = follower_name, .leader_name = "hits"};
    return HEPCL_OK;
}

uint64_t hepcl_binding_unnumbered(void)
{
    return UNNUMBERED;
}

hepcl_status hepcl_binding_queue_take(event_queue *queue, const hepcl_event_id *leading,
                                      uint64_t place, void **item, hepcl_error *err)
{
    return event_queue_take(queue, leading, place, item, err);
}

hepcl_status hepcl_binding_queue_add(event_queue *queue, const hepcl_event_id *id, void *item,
                                     hepcl_error *err)
{
    return event_queue_add(queue, id, item, err);
}

hepcl_status hepcl_binding_queue_check_lacking(const event_queue *queue,
                                               const hepcl_event_id *leading, uint64_t place,
                                               hepcl_error *err)
{
    return event_queue_check_lacking(queue, leading, place, err);
}

hepcl_status hepcl_binding_queue_check_empty(const event_queue *queue, hepcl_error *err)
{
    return event_queue_check_empty(queue, err);
}

void hepcl_binding_queue_release(event_queue *queue)
{
    if (queue) event_queue_free(queue);
    free(queue);
}
