/* Lets Python train the tables of GBTS, event by event. */
#include "binding/gbts_training.h"

#include "base/checks.h"
#include "training/gbts_tables.h"

#include <stdlib.h>

const hepcl_table_spec *hepcl_binding_gbts_particles(void)
{
    return &charged_particles_spec;
}

hepcl_status hepcl_binding_gbts_check_folder(const char *folder, const char *const *inputs,
                                             size_t count, hepcl_error *err)
{
    return gbts_check_folder(folder, inputs, count, err);
}

hepcl_status hepcl_binding_gbts_create(const hepcl_binding_gbts_training *options,
                                       gbts_tables **out, hepcl_error *err)
{
    const gbts_training wanted = {
        .choice = choice_of(options->least_pt, options->most_vertex_r, options->beam),
        .threshold = options->threshold,
        .eta_bin_width = options->eta_bin_width,
        .omits_mirrors = options->omits_mirrors};
    *out = malloc(sizeof **out);
    if (!*out) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = gbts_tables_begin(&wanted, *out, err);
    if (status != HEPCL_OK) hepcl_binding_gbts_release(*out);
    return status;
}

void hepcl_binding_gbts_release(gbts_tables *tables)
{
    if (tables) gbts_tables_free(tables);
    free(tables);
}

hepcl_status hepcl_binding_gbts_add(gbts_tables *tables, const hepcl_table *hits,
                                    const hepcl_table *links, const hepcl_table *particles,
                                    hepcl_error *err)
{
    true_event event;
    hepcl_status status = truth_join(hits, links, particles, &event, err);
    if (status == HEPCL_OK) status = gbts_tables_add(tables, &event, err);
    truth_free(&event);
    return status;
}

hepcl_status hepcl_binding_gbts_write(gbts_tables *tables, const char *folder,
                                      hepcl_warning_handler *handler, uint64_t *particles,
                                      hepcl_error *err)
{
    HEPCL_TRY(gbts_tables_finish(tables, (warning_sink){handler, NULL}, err));
    *particles = tables->detector->particles;
    return gbts_tables_write(tables, folder, (warning_sink){handler, NULL}, err);
}
