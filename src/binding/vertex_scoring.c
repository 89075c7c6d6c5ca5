/* Lets Python score the vertices of events that it has in memory. */
#include "base/checks.h"
#include "binding/binding.h"
#include "validation/vertex_score.h"

#include <stdlib.h>
#include <string.h>

const hepcl_table_spec *hepcl_binding_vertex_spec(size_t index)
{
    const hepcl_table_spec *const specs[] = {&scored_vertices_spec, &vertex_links_spec,
                                             &labelled_tracks_spec, &collisions_spec,
                                             &particles_for_collisions_spec};
    return index < HEPCL_LENGTH(specs) ? specs[index] : NULL;
}

const char *hepcl_binding_unequal_links(void)
{
    return UNEQUAL_LINKS;
}

hepcl_status hepcl_binding_vertex_score_create(vertex_sheet **out, hepcl_error *err)
{
    return (*out = calloc(1, sizeof **out)) ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

void hepcl_binding_vertex_score_release(vertex_sheet *sheet)
{
    if (sheet) vertex_sheet_free(sheet);
    free(sheet);
}

hepcl_status hepcl_binding_vertex_score_add(vertex_sheet *sheet,
                                            const hepcl_binding_vertex_event *event,
                                            hepcl_error *err)
{
    const double *beam = event->beam;
    const particle_choice choice = {.most_vertex_r = event->most_vertex_r,
                                    .beam_x = beam ? beam[0] : 0,
                                    .beam_y = beam ? beam[1] : 0,
                                    .is_beam_given = beam != NULL};
    true_event particles = {0};
    collision_truth truth = {0};
    hepcl_status status = HEPCL_OK;
    if (event->hits) {
        status = truth_join(event->hits, event->truth, event->particles, &particles, err);
        if (status == HEPCL_OK)
            status = collisions_from_particles(event->tracks, &particles, choice, &truth, err);
    } else {
        status = collisions_from_labels(event->tracks, event->truth, &truth, err);
    }
    if (status == HEPCL_OK)
        status = score_vertex_event(sheet, &truth, event->vertices, event->links, 0, err);
    collision_truth_free(&truth);
    truth_free(&particles);
    return status;
}

const uint64_t *hepcl_binding_vertex_score_counts(const vertex_sheet *sheet, size_t *count)
{
    *count = VERTEX_COUNTS;
    return sheet->counts;
}

const void *hepcl_binding_vertex_score_deviations(const vertex_sheet *sheet, size_t *bytes)
{
    *bytes = sheet->deviation_count * sizeof *sheet->deviations;
    return sheet->deviations;
}

hepcl_status hepcl_binding_vertex_score_json(const uint64_t *counts, size_t count,
                                             const void *deviations, size_t bytes, char **out,
                                             hepcl_error *err)
{
    if (count != VERTEX_COUNTS)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the score is of another version of hepcl");
    vertex_sheet sheet = {.deviations = (vertex_deviation *)deviations,
                          .deviation_count = bytes / sizeof *sheet.deviations};
    memcpy(sheet.counts, counts, sizeof sheet.counts);
    json_t *root = vertex_score_json(&sheet);
    *out = root ? json_dumps(root, 0) : NULL;
    json_decref(root);
    return *out ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}
