#include "base/checks.h"
#include "binding/binding.h"
#include "validation/score_json.h"
#include "validation/truth_names.h"

#include <stdlib.h>
#include <string.h>

const hepcl_table_spec *hepcl_binding_spec(const char *name)
{
    const hepcl_table_spec *const specs[] = {&score_seeds_spec, &truth_hits_spec, &truth_links_spec,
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
                                        const char *settings, seed_score **out, hepcl_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    **out = (seed_score){{least_pt, most_vertex_r, least_layers, beam ? beam[0] : 0,
                          beam ? beam[1] : 0, beam != NULL},
                         .field = field};
    score_assume_settings(*out, settings);
    return HEPCL_OK;
}

hepcl_status hepcl_binding_score_add(seed_score *score, const hepcl_table *hits,
                                     const hepcl_table *links, const hepcl_table *particles,
                                     const hepcl_table *seeds, hepcl_error *err)
{
    true_event event;
    hepcl_status status = truth_join(hits, links, particles, &event, err);
    if (status == HEPCL_OK) status = score_event(score, &event, seeds, err);
    truth_free(&event);
    return status;
}

hepcl_status hepcl_binding_score_review(const seed_score *score, hepcl_warning_handler *handler,
                                        hepcl_error *err)
{
    return score_review(score, (warning_sink){handler, NULL}, err);
}

hepcl_status hepcl_binding_score_json(const seed_score *score, char **out, hepcl_error *err)
{
    json_t *root = score_json(score);
    *out = root ? json_dumps(root, 0) : NULL;
    json_decref(root);
    return *out ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}
