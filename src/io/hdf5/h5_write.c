/* Writes HDF5: a dataset for each column, with a chunk for each block. A file of one block has no
 * chunks. */
#include "base/checks.h"
#include "io/hdf5/h5_library.h"
#include "io/rows.h"
#include "io/writer.h"

#include <stdlib.h>
#include <unistd.h>

/* A file that the library fails to close crashes it when the process ends. So room on the disk is
   claimed before it writes, with these spare bytes for its metadata. */
enum { SPARE_BYTES = 1 << 15, SPARE_BYTES_A_COLUMN = 1 << 13 };

typedef struct h5_output {
    hid_t file, datasets[HEPCL_MAX_COLUMNS];
    uint64_t rows_written, rows_of_events;
    row_store events; /* a column for each of the EVENT_DATASETS */
} h5_output;

_Static_assert((int)EVENT_NUMBERS == PART_NUMBER && (int)EVENT_LUMIS == PART_LUMI,
               "an id_part is the index of its dataset");

static bool put_attribute(hid_t file, const char *name, hid_t type, const void *value)
{
    const hid_t scalar = H5Screate(H5S_SCALAR),
                created = H5Acreate2(file, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool done = created >= 0 && H5Awrite(created, type, value) >= 0;
    h5_close(created);
    h5_close(scalar);
    return done;
}

/* Does nothing without a text. */
static bool put_text(hid_t file, const char *name, const char *text)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    const bool done = H5Tset_size(type, H5T_VARIABLE) >= 0 &&
                      H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
                      (!text || put_attribute(file, name, type, (const void *)&text));
    h5_close(type);
    return done;
}

static bool create_file(h5_output *output, const char *path)
{
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = h5_file_access();
    /* Times of creation would make the files of equal results differ. */
    H5Pset_obj_track_times(creation, false);
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    output->file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    h5_close(creation);
    h5_close(access);
    return output->file >= 0 &&
           put_attribute(output->file, FORMAT_ATTRIBUTE, H5T_NATIVE_INT, &(int){FORMAT_VERSION}) &&
           put_text(output->file, "hepcl_version", hepcl_version());
}

static hepcl_status open_output(hepcl_writer *writer, hepcl_error *err)
{
    const atomic_file *file = &writer->file;
    if (!file->temporary)
        return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: HDF5 needs a regular file", file->path);
    h5_output *output = calloc(1, sizeof *output);
    if (!output) return FAIL_HOST_MEMORY(err);
    writer->state = output;
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        rows_add_column(&output->events, event_dataset_names[i], HEPCL_U64, 1);
    HEPCL_TRY(atomic_file_reserve(file, 0, SPARE_BYTES, err));
    h5_enter();
    const hepcl_status status = create_file(output, file->temporary)
                                    ? HEPCL_OK
                                    : h5_fail(HEPCL_E_OUTPUT, file->path, "write", err);
    h5_leave();
    /* H5Fcreate has emptied the file, so its room must be claimed again. */
    return status == HEPCL_OK ? atomic_file_reserve(file, 0, SPARE_BYTES, err) : status;
}

static hepcl_status write_event(hepcl_writer *writer, const hepcl_event_id *event, size_t rows,
                                hepcl_error *err)
{
    h5_output *output = writer->state;
    HEPCL_TRY(rows_append(&output->events, 0, err));
    *(uint64_t *)rows_last(&output->events, EVENT_OFFSETS) = output->rows_of_events;
    for (id_part part = PART_NUMBER; part <= PART_LUMI; part++)
        *(uint64_t *)rows_last(&output->events, part) = part_of(event, part);
    output->rows_of_events += rows;
    return HEPCL_OK;
}

/* A dataset that grows gets chunks of `rows` rows. */
static hid_t create_dataset(hid_t file, const written_column *column, uint64_t rows, bool grows)
{
    const int rank = column->width > 1 || column->counts ? 2 : 1;
    const hsize_t extent[] = {rows, column->width}, most[] = {H5S_UNLIMITED, column->width};
    const hid_t space = H5Screate_simple(rank, extent, grows ? most : NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_obj_track_times(creation, false);
    /* Without filling or a cache, a chunk goes from the block to the file. */
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
    if (grows) H5Pset_chunk(creation, rank, extent);
    const hid_t dataset = H5Dcreate2(file, column->name, h5_type_of(column->type), space,
                                     H5P_DEFAULT, creation, access);
    h5_close(space);
    h5_close(creation);
    h5_close(access);
    return dataset;
}

/* Writes rows from `first` on. The first rows create the dataset. */
static bool append(hid_t file, hid_t *dataset, const written_column *column, uint64_t first,
                   uint64_t rows, bool is_last)
{
    if (!first) *dataset = create_dataset(file, column, rows, !is_last);
    if (*dataset < 0 ||
        (first && H5Dset_extent(*dataset, (hsize_t[]){first + rows, column->width}) < 0))
        return false;
    if (!rows) return true;
    const h5_rows place = h5_select_rows(*dataset, first, rows, column->width);
    const bool done = H5Dwrite(*dataset, h5_type_of(column->type), place.in_memory, place.in_file,
                               H5P_DEFAULT, column->values) >= 0;
    h5_drop_rows(place);
    return done;
}

static bool put_events(const hepcl_writer *writer)
{
    const h5_output *output = writer->state;
    bool wanted[EVENT_DATASETS] = {writer->has_events, writer->has_events}, done = true;
    for (size_t i = 0; i < writer->column_count && !writer->has_loose_rows; i++)
        if (writer->columns[i].part && writer->columns[i].part != PART_SERIES)
            wanted[EVENT_OFFSETS] = wanted[EVENT_NUMBERS] = wanted[writer->columns[i].part] = true;
    for (size_t i = 0; done && i < EVENT_DATASETS; i++) {
        const written_column column = {.name = (char *)event_dataset_names[i],
                                       .type = HEPCL_U64,
                                       .width = 1,
                                       .values = (char *)output->events.columns[i].data};
        hid_t dataset = 0;
        done = !wanted[i] || append(output->file, &dataset, &column, 0,
                                    output->events.rows - (i != EVENT_OFFSETS), true);
        h5_close(dataset);
    }
    return done;
}

static void close_datasets(h5_output *output)
{
    for (size_t i = 0; i < HEPCL_MAX_COLUMNS; i++) {
        h5_close(output->datasets[i]);
        output->datasets[i] = 0;
    }
}

static bool put_block(const hepcl_writer *writer, bool is_last)
{
    h5_output *output = writer->state;
    for (size_t i = 0; i < writer->column_count; i++)
        if (!writer->columns[i].part &&
            !append(output->file, &output->datasets[i], &writer->columns[i], output->rows_written,
                    writer->rows, is_last))
            return false;
    output->rows_written += writer->rows;
    if (!is_last) return true;
    for (size_t i = 0; i < writer->attribute_count; i++)
        if (!put_text(output->file, writer->attributes[i].name, writer->attributes[i].text))
            return false;
    hsize_t size = 0;
    if (!put_events(writer) || H5Fflush(output->file, H5F_SCOPE_LOCAL) < 0 ||
        H5Fget_filesize(output->file, &size) < 0 || ftruncate(writer->file.descriptor, (off_t)size))
        return false;
    close_datasets(output);
    const herr_t closed = H5Fclose(output->file);
    output->file = 0;
    return closed >= 0;
}

static hepcl_status reserve_block(const hepcl_writer *writer, bool is_last, hepcl_error *err)
{
    const h5_output *output = writer->state;
    const uint64_t rows = output->rows_written ? writer->block_rows : writer->rows;
    uint64_t bytes =
        SPARE_BYTES + (is_last ? output->events.rows * EVENT_DATASETS * sizeof(uint64_t) : 0);
    for (size_t i = 0; i < writer->column_count; i++)
        bytes +=
            SPARE_BYTES_A_COLUMN + (writer->columns[i].part ? 0 : rows * writer->columns[i].stride);
    for (size_t i = 0; is_last && i < writer->attribute_count; i++)
        bytes += SPARE_BYTES_A_COLUMN +
                 (writer->attributes[i].text ? strlen(writer->attributes[i].text) : 0);
    hsize_t size = 0;
    H5Fget_filesize(output->file, &size);
    return atomic_file_reserve(&writer->file, size, bytes, err);
}

static hepcl_status check_name(const char *name, hepcl_error *err)
{
    bool is_free = *name && !strchr(name, '/') && strcmp(name, ".") != 0;
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        is_free &= strcmp(name, event_dataset_names[i]) != 0;
    return is_free ? HEPCL_OK
                   : HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' cannot name an HDF5 column", name);
}

static hepcl_status check_names(hepcl_writer *writer, hepcl_error *err)
{
    for (size_t i = 0; i < writer->column_count; i++)
        HEPCL_TRY(check_name(writer->columns[i].name, err));
    return HEPCL_OK;
}

static hepcl_status write_block(hepcl_writer *writer, bool is_last, hepcl_error *err)
{
    /* The offset of one more, empty event ends the last real one. */
    if (is_last) HEPCL_TRY(write_event(writer, NULL, 0, err));
    h5_enter();
    hepcl_status status = reserve_block(writer, is_last, err);
    if (status == HEPCL_OK && !put_block(writer, is_last))
        status = h5_fail(HEPCL_E_OUTPUT, writer->file.path, "write", err);
    h5_leave();
    return status;
}

static void close_output(void *state)
{
    h5_output *output = state;
    h5_enter();
    close_datasets(output);
    h5_close(output->file);
    h5_leave();
    rows_free(&output->events);
    free(output);
}

const format_writing hdf5_writing = {.block_rows = 1 << 18,
                                     .stores_types = true,
                                     .open = open_output,
                                     .start = check_names,
                                     .write_event = write_event,
                                     .write_block = write_block,
                                     .close = close_output};
