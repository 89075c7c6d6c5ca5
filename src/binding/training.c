/* Lets Python train the tables for tracks, event by event and round by round. */
#include "base/checks.h"
#include "binding/binding.h"
#include "training/track_tables.h"

const hepcl_table_spec *hepcl_binding_training_hits(void)
{
    return training_hits_spec();
}

const hepcl_table_spec *hepcl_binding_training_particles(void)
{
    return &particles_for_training_spec;
}

hepcl_status hepcl_binding_training_check_folder(const char *folder, const char *const *inputs,
                                                 size_t count, hepcl_error *err)
{
    return check_training_folder(folder, inputs, count, err);
}

hepcl_status hepcl_binding_training_create(const hepcl_binding_training *options,
                                           track_tables **out, hepcl_error *err)
{
    if (options->volume_count > MOST_SEEDING_VOLUMES)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "at most %d volumes can seed",
                          MOST_SEEDING_VOLUMES);
    track_training wanted = {
        .volume_count = options->volume_count,
        .choice = choice_of(options->least_pt, options->most_vertex_r, options->beam),
        .pipe_radius = options->pipe_radius,
        .field = options->field,
        .known = options->known,
        .omits_mirrors = options->omits_mirrors,
        .threads = options->threads};
    for (size_t i = 0; i < wanted.volume_count; i++)
        wanted.seeding_volumes[i] = options->volumes[i];
    const hepcl_status status = track_tables_create(&wanted, out, err);
    if (status != HEPCL_OK) track_tables_release(*out);
    return status;
}

void hepcl_binding_training_release(track_tables *tables)
{
    track_tables_release(tables);
}

hepcl_status hepcl_binding_training_add(track_tables *tables, const hepcl_table *hits,
                                        const hepcl_table *links, const hepcl_table *particles,
                                        hepcl_error *err)
{
    true_event event;
    hepcl_status status = truth_join(hits, links, particles, &event, err);
    if (status == HEPCL_OK) status = track_tables_add(tables, &event, hits, err);
    truth_free(&event);
    return status;
}

hepcl_status hepcl_binding_training_round(track_tables *tables, hepcl_warning_handler *handler,
                                          bool *is_last, hepcl_error *err)
{
    HEPCL_TRY(track_tables_train_round(tables, (warning_sink){handler, NULL}, err));
    *is_last = tables->rounds_done == tables->rounds;
    return HEPCL_OK;
}

hepcl_status hepcl_binding_training_write(const track_tables *tables, const char *folder,
                                          hepcl_warning_handler *handler, char **report,
                                          hepcl_error *err)
{
    HEPCL_TRY(track_tables_write(tables, folder, (warning_sink){handler, NULL}, err));
    json_t *root = track_report_json(tables);
    *report = root ? json_dumps(root, JSON_REAL_PRECISION(6)) : NULL;
    json_decref(root);
    return *report ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}
