/* The fuzzing target for a CSV file of events. */
#include "fuzz/targets.h"

#include <hepcl/algorithm.h>

#include <stdio.h>
#include <string.h>

/* Returns the rows, or -1 after an error. They also go to a writer, if `copy` names a file. */
static long read_all(const char *path, const hepcl_table_spec *spec, hepcl_reader_options options,
                     const char *copy)
{
    options.size = sizeof options;
    options.max_rows = 100000;
    hepcl_reader *reader = NULL;
    hepcl_writer *writer = NULL;
    hepcl_status status = hepcl_reader_open(path, spec, &options, &reader, &fuzz_error);
    long rows = 0;
    bool is_copied = copy && hepcl_writer_open(copy, NULL, &writer, &fuzz_error) == HEPCL_OK;
    for (hepcl_table *table = NULL; status == HEPCL_OK; hepcl_table_release(table)) {
        hepcl_event_id event;
        status = hepcl_reader_next(reader, &table, &event, &fuzz_error);
        if (!table) break;
        rows += (long)hepcl_table_rows(table);
        is_copied = is_copied && hepcl_writer_write(writer, table, &event, NULL) == HEPCL_OK;
    }
    for (size_t i = 0; reader && hepcl_reader_warning(reader, i); i++)
        fuzz_expect(strstr(hepcl_reader_warning(reader, i), path), "a warning names its file");
    hepcl_writer_release(writer);
    hepcl_reader_release(reader);
    if (fuzz_accepted(status)) return rows;
    fuzz_expect(strstr(fuzz_error.message, path), "an error names its file");
    return -1;
}

void fuzz_read_events(const char *path, const char *folder)
{
    const hepcl_reader_options defaults = {0};
    const hepcl_reader_options some = {
        .volumes = (uint32_t[]){7, 8}, .volume_count = 2, .id_column = "hit_id"};
    hepcl_table_spec positions = *hepcl_triplet()->inputs;
    positions.column_count = 5;
    const long all = read_all(path, &positions, defaults, NULL);
    const long selected = read_all(path, &positions, some, NULL);
    fuzz_expect(all < 0 || selected <= all, "a selection adds no row");
    read_all(path, hepcl_gbts()->inputs, defaults, NULL);
    read_all(path, hepcl_mahi()->inputs, (hepcl_reader_options){.id_column = "id"}, NULL);
    read_all(path, NULL, defaults, fuzz_path_in(folder, "copy.csv").text);
}

void fuzz_csv(fuzz_input input)
{
    const fuzz_path path = fuzz_file(input.folder, "events.csv", input.bytes, input.size);
    fuzz_read_events(path.text, input.folder);
    remove(path.text);
}
