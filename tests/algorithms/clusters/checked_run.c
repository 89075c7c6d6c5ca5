/* Makes the tables of a job, and compares its outputs and counters with the reference's. */
#include "algorithms/clusters/checked_run.h"

#include "algorithms/clusters/reference/serial.h"
#include "base/types.h"
#include "model/payloads.h"
#include "stream/batch.h"

hepcl_table *view_of_cells(const test_cell *cells, const uint32_t *offsets, size_t events)
{
    const size_t stride = sizeof *cells;
    const hepcl_column columns[] = {{"volume_id", HEPCL_U32, &cells->ids[0], stride, 1},
                                    {"layer_id", HEPCL_U32, &cells->ids[1], stride, 1},
                                    {"module_id", HEPCL_U32, &cells->ids[2], stride, 1},
                                    {"ch0", HEPCL_I32, &cells->ch0, stride, 1},
                                    {"ch1", HEPCL_I32, &cells->ch1, stride, 1},
                                    {"value", HEPCL_F32, &cells->value, stride, 1},
                                    {"hit_id", HEPCL_U32, &cells->hit_id, stride, 1}};
    hepcl_table *view = NULL;
    OK(hepcl_table_view(columns, HEPCL_LENGTH(columns), offsets[events], &view, &error));
    OK(hepcl_table_set_events(view, offsets, events, &error));
    return view;
}

module_row test_module(uint32_t volume, uint32_t layer, uint32_t id, int channels_u, int channels_v)
{
    const float turn = (float)(id % 101), c = cosf(turn), s = sinf(turn);
    const float pitch_u = 0.002F, pitch_v = 0.003F;
    return (module_row){{volume, layer, id},
                        {c, s, 0},
                        {-0.6F * s, 0.6F * c, 0.8F},
                        {30 * s, -30 * c, turn},
                        (float)channels_u * pitch_u / 2,
                        (float)channels_v * pitch_v / 2,
                        pitch_u,
                        pitch_v};
}

hepcl_conditions *conditions_with(const module_row *modules, size_t module_count,
                                  const masked_cell *masks, size_t mask_count)
{
    const void *const rows[] = {modules, masks};
    const size_t counts[] = {module_count, mask_count};
    hepcl_conditions *conditions = NULL;
    OK(hepcl_conditions_create(&conditions, &error));
    for (size_t i = 0; i < CLUSTERS_TABLES && counts[i]; i++) {
        hepcl_payload *payload = NULL;
        OK(payload_of_structs(&clusters_records[i], rows[i], counts[i], NULL, &payload, &error));
        OK(hepcl_conditions_add(conditions, clusters_records[i].name, 0, HEPCL_UNTIL_NEXT, payload,
                                &error));
    }
    return conditions;
}

static const hepcl_table *table_of_record(hepcl_conditions *conditions, size_t record)
{
    hepcl_payload *payload = NULL;
    hepcl_conditions_find(conditions, clusters_records[record].name, 0, &payload, NULL);
    return payload ? hepcl_payload_table(payload) : NULL;
}

/* Floats of up to 1,500 mm are good to 0.2 micrometres. */
static void expect_cluster(const hepcl_table *hits, size_t row, const serial_cluster *wanted,
                           const char *label)
{
    const double length = 2e-4;
    const struct {
        const char *name;
        double value, tolerance;
    } columns[] = {{"volume_id", wanted->ids[0]},
                   {"layer_id", wanted->ids[1]},
                   {"module_id", wanted->ids[2]},
                   {"cells", wanted->cells},
                   {"hit_id", wanted->hit_id},
                   {"charge", wanted->charge, 3e-7 * wanted->charge},
                   {"x", wanted->position[0], length},
                   {"y", wanted->position[1], length},
                   {"z", wanted->position[2], length},
                   {"width_u", wanted->widths[0], length},
                   {"width_v", wanted->widths[1], length},
                   {"cluster_width", wanted->widths[1], length},
                   {"local_position_y", wanted->v, length}};
    for (size_t i = 0; i < HEPCL_LENGTH(columns); i++) {
        const hepcl_column *column = hepcl_table_find(hits, columns[i].name);
        if (!column) continue;
        const double got = (double)column_value(column, row, 0);
        if (!(fabs(got - columns[i].value) <= columns[i].tolerance))
            cr_assert_fail("%s: %s of hit %zu is %.9g, not %.9g", label, column->name, row, got,
                           columns[i].value);
    }
}

static void expect_counts(const hepcl_job *job, size_t rows, size_t hits, const char *label)
{
    static const char *const fates[] = {"unknown_module", "outside_module", "masked", "bad_values",
                                        "repeats",        "weak_cells",     "cells"};
    uint64_t sum = 0;
    for (size_t i = 0; i < HEPCL_LENGTH(fates); i++) sum += counter_named(job, fates[i]);
    cr_assert(sum == rows && counter_named(job, "clusters") == hits, "%s", label);
}

hepcl_table *run_checked(rig *device, hepcl_settings *settings, hepcl_conditions *conditions,
                         hepcl_table *cells, const char *label)
{
    const bool has_ids = hepcl_settings_get(settings, "keepHitId") != 0;
    const char *const columns[] = {"x",
                                   "y",
                                   "z",
                                   "volume_id",
                                   "layer_id",
                                   "module_id",
                                   "cells",
                                   "charge",
                                   "width_u",
                                   "width_v",
                                   "cluster_width",
                                   "local_position_y",
                                   has_ids ? "hit_id" : NULL,
                                   NULL};
    const hepcl_output outputs[] = {{"hits", .columns = columns}, {"labels"}};
    const hepcl_job_options options = {sizeof options, NULL, 0, outputs, 2, conditions};
    hepcl_job *job = NULL;
    hepcl_table *hits = NULL, *labels = NULL;
    rig_configure(device, settings);
    OK(hepcl_job_submit(device->queue, device->processor, cells, &options, &job, &error));
    OK(hepcl_job_result(job, "hits", &hits, &error));
    OK(hepcl_job_result(job, "labels", &labels, &error));
    expect_counts(job, hepcl_table_rows(cells), hepcl_table_rows(hits), label);
    const uint32_t *rows = hepcl_table_offsets(cells), *found = hepcl_table_offsets(hits);
    const int32_t *clusters = hepcl_table_find(labels, "cluster")->data;
    for (size_t event = 0; event < hepcl_table_events(cells); event++) {
        const size_t count = rows[event + 1] - rows[event];
        hepcl_table *alone = NULL;
        serial_clusters wanted;
        OK(view_of_rows(&(event_rows){cells, rows[event]}, count, &alone, &error));
        OK(serial_clusters_find(settings, table_of_record(conditions, MODULES),
                                table_of_record(conditions, MASKED_CELLS), alone, &wanted, &error));
        cr_assert_eq(found[event + 1] - found[event], wanted.count, "%s", label);
        for (size_t i = 0; i < wanted.count; i++)
            expect_cluster(hits, found[event] + i, &wanted.at[i], label);
        cr_assert(hepcl_table_offsets(labels)[event + 1] == rows[event + 1] &&
                      !memcmp(clusters + rows[event], wanted.labels, count * sizeof *clusters),
                  "%s: labels", label);
        serial_clusters_free(&wanted);
        hepcl_table_release(alone);
    }
    hepcl_table_release(labels);
    hepcl_job_release(job);
    return hits;
}
