/* Reads a small job of each algorithm from tests/data, and compares tables byte by byte. */
#include "support/samples.h"

#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <stdlib.h>
#include <string.h>

#define DATA SOURCE_FOLDER "/tests/data/"

static hepcl_status read_event(const char *path, const hepcl_table_spec *spec, hepcl_table **out,
                               hepcl_error *err)
{
    hepcl_reader *reader = NULL;
    HEPCL_TRY(hepcl_reader_open(path, spec, NULL, &reader, err));
    const hepcl_status status = hepcl_reader_next(reader, out, &(hepcl_event_id){0}, err);
    hepcl_reader_release(reader);
    return status;
}

hepcl_status sample_open(size_t which, sample *out, hepcl_error *err)
{
    const struct {
        const hepcl_algorithm *algorithm;
        const char *input, *config;
        size_t source_count;
        hepcl_conditions_source sources[2];
        const char *second_input;
    } all[SAMPLES] = {{hepcl_triplet(), DATA "triplet/pixel.csv",
                       DATA "triplet/pixel-confirm.json"},
                      {hepcl_gbts(),
                       DATA "gbts/barrel-hits.csv",
                       DATA "gbts/barrel.json",
                       2,
                       {{DATA "gbts/barrel-layers.csv", 0, "layers"},
                        {DATA "gbts/barrel-connections.txt", 0, "connections"}}},
                      {hepcl_mahi(), DATA "mahi/run3/digis.csv", NULL, 1, {{DATA "mahi/run3"}}},
                      {hepcl_follow(),
                       DATA "follow/hits.csv",
                       NULL,
                       1,
                       {{DATA "follow/tables"}},
                       DATA "follow/seeds.csv"},
                      {hepcl_vertices(), DATA "vertices/tracks.csv"},
                      {hepcl_clusters(), DATA "clusters/cells.csv", NULL, 1, {{DATA "clusters"}}}},
      *files = &all[which];
    *out = (sample){.options.size = sizeof out->options};
    HEPCL_TRY(hepcl_settings_create(files->algorithm, &out->settings, err));
    if (files->config) HEPCL_TRY(hepcl_settings_read_json(out->settings, files->config, err));
    HEPCL_TRY(hepcl_conditions_read(files->algorithm, files->sources, files->source_count, NULL,
                                    NULL, &out->options.conditions, err));
    HEPCL_TRY(read_event(files->input, files->algorithm->inputs, &out->input, err));
    if (!files->second_input) return HEPCL_OK;
    hepcl_input *second = calloc(1, sizeof *second);
    if (!second) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory");
    out->options.inputs = second, out->options.input_count = 1;
    second->name = files->algorithm->inputs[1].name;
    return read_event(files->second_input, &files->algorithm->inputs[1], &second->table, err);
}

void sample_close(sample *job)
{
    hepcl_settings_release(job->settings);
    hepcl_table_release(job->input);
    if (job->options.inputs) hepcl_table_release(job->options.inputs->table);
    free((void *)job->options.inputs);
    hepcl_conditions_release(job->options.conditions);
}

bool same_bytes(const hepcl_table *a, const hepcl_table *b)
{
    const size_t rows = hepcl_table_rows(a), events = hepcl_table_events(a);
    bool same =
        rows == hepcl_table_rows(b) && events == hepcl_table_events(b) &&
        !memcmp(hepcl_table_offsets(a), hepcl_table_offsets(b), (events + 1) * sizeof(uint32_t));
    const hepcl_column *column = NULL;
    for (size_t i = 0; same && (column = hepcl_table_column(a, i)); i++) {
        const hepcl_column *other = hepcl_table_find(b, column->name);
        same = other && !memcmp(column->data, other->data, rows * column->stride);
    }
    return same;
}
