/* Finds the file of hits beside a file of cells, and looks each cell's module up in it. */
#include "io/hit_modules.h"

#include "base/checks.h"
#include "base/declarations.h"
#include "base/file_names.h"
#include "io/reader.h"
#include "model/declare.h"

#include <inttypes.h>
#include <stdlib.h>

enum { VOLUME, LAYER, MODULE, HIT_ID, ID_COLUMNS };

struct hit_modules {
    hepcl_column_spec cell_columns[HEPCL_MAX_COLUMNS], hit_columns[ID_COLUMNS];
    hepcl_table_spec cell_spec, hit_spec;
    size_t volume_count; /* the reader's, which it would apply before the volumes are known */
    char *path;
    hepcl_reader *hits;
};

static const char *const id_names[ID_COLUMNS] = {"volume_id", "layer_id", "module_id", "hit_id"};

static bool lacks_only_modules(const field_set *fields, const hepcl_table_spec *spec)
{
    for (size_t i = VOLUME; i <= MODULE; i++) {
        const hepcl_column_spec *column = declared_column(spec, id_names[i]);
        if (!column || column->presence != HEPCL_REQUIRED || column->width > 1 ||
            count_columns_found(fields, &(hepcl_table_spec){"", column, 1}))
            return false;
    }
    return field_set_has_value(fields, id_names[HIT_ID]);
}

hepcl_status hit_modules_start(hepcl_reader *reader, hepcl_error *err)
{
    const hepcl_table_spec *wanted = reader->spec;
    /* A file of hits that lacks its modules is not to look for further hits. */
    if (!strcmp(wanted->name, "hits") || wanted->column_count >= MOST_MATCHED_COLUMNS ||
        !lacks_only_modules(&reader->fields, wanted))
        return HEPCL_OK;
    hit_modules *modules = reader->hit_modules = calloc(1, sizeof *modules);
    if (!modules) return FAIL_HOST_MEMORY(err);
    modules->volume_count = reader->volume_count;
    reader->volume_count = 0;
    modules->hit_columns[HIT_ID] = (hepcl_column_spec)COLUMN("hit_id", U64, REQUIRED, "", "");
    size_t count = 0;
    for (size_t i = 0; i < wanted->column_count; i++) {
        const hepcl_column_spec *column = &wanted->columns[i];
        size_t id = 0;
        while (id < ID_COLUMNS && strcmp(column->name, id_names[id]) != 0) id++;
        if (id == ID_COLUMNS) modules->cell_columns[count++] = *column;
        else if (column->presence != HEPCL_UNUSED) modules->hit_columns[id] = *column;
    }
    modules->hit_columns[HIT_ID].presence = HEPCL_REQUIRED;
    modules->cell_columns[count++] = modules->hit_columns[HIT_ID];
    modules->cell_spec = (hepcl_table_spec){wanted->name, modules->cell_columns, count};
    modules->hit_spec = (hepcl_table_spec){"hits", modules->hit_columns, ID_COLUMNS};
    reader->spec = &modules->cell_spec;
    return HEPCL_OK;
}

/* The last "cells" in the file's own name, or null. */
static const char *word_in_name(const char *path)
{
    const char *slash = strrchr(path, '/'), *last = NULL;
    for (const char *at = slash ? slash : path; (at = strstr(at, "cells")); at++) last = at;
    return last;
}

hepcl_status hits_file_beside(const char *cells, char **out, hepcl_error *err)
{
    *out = NULL;
    const char *word = word_in_name(cells);
    if (!word) return HEPCL_OK;
    const char *ending = word + strlen("cells");
    const bool is_zipped = ends_with(ending, ".gz");
    const int kept = (int)(strlen(ending) - (is_zipped ? strlen(".gz") : 0));
    /* Of a plain and a gzipped file, the one that is like the cells comes first. */
    for (int turn = 0; turn < 2 && !*out; turn++) {
        char *path = NULL;
        if (asprintf(&path, "%.*shits%.*s%s", (int)(word - cells), cells, kept, ending,
                     is_zipped != turn ? ".gz" : "") < 0)
            return FAIL_HOST_MEMORY(err);
        struct stat about;
        if (is_regular_input(path, &about)) *out = path;
        else free(path);
    }
    return HEPCL_OK;
}

bool needs_hits_beside(const char *cells, const hepcl_table_spec *spec,
                       const hepcl_reader_options *options)
{
    struct stat about;
    hepcl_reader *reader = NULL;
    if (!is_regular_input(cells, &about)) return false;
    const bool needs =
        hepcl_reader_open(cells, spec, options, &reader, NULL) == HEPCL_OK && reader->hit_modules;
    hepcl_reader_release(reader);
    return needs;
}

static hepcl_status fail_without_hits(const char *cells, hepcl_error *err)
{
#define LACK \
    "%s: the cells have hit_id, but neither volume_id, layer_id and module_id nor geometry_id, "
    const char *word = word_in_name(cells);
    if (word)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          LACK "and their hits are not beside them as %.*shits%s", cells,
                          (int)(word - cells), cells, word + strlen("cells"));
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      LACK "so they must be a file NAME-cells.csv with NAME-hits.csv beside it",
                      cells);
#undef LACK
}

hepcl_status hit_modules_open(const hepcl_reader *reader, hepcl_error *err)
{
    hit_modules *modules = reader->hit_modules;
    const char *cells = reader->fields.path;
    HEPCL_TRY(hits_file_beside(cells, &modules->path, err));
    if (!modules->path) return fail_without_hits(cells, err);
    const hepcl_reader_options options = {.size = sizeof options,
                                          .event = reader->file_event,
                                          .max_rows = reader->max_rows,
                                          .event_column = reader->event_column};
    return failed_in(
        hepcl_reader_open(modules->path, &modules->hit_spec, &options, &modules->hits, err), err,
        "the modules of %s", cells);
}

const char *hit_modules_warning(const hit_modules *modules, size_t index)
{
    return modules ? hepcl_reader_warning(modules->hits, index) : NULL;
}

void hit_modules_free(hit_modules *modules)
{
    if (!modules) return;
    hepcl_reader_release(modules->hits);
    free(modules->path);
    free(modules);
}

static bool is_same_id(const hepcl_event_id *a, const hepcl_event_id *b)
{
    return a->number == b->number && (!a->has_run || !b->has_run || a->run == b->run) &&
           (!a->has_lumi || !b->has_lumi || a->lumi == b->lumi);
}

/* The hits may have events that the cells lack, unless the files are read by place. */
static hepcl_status read_hits(const hepcl_reader *reader, const hepcl_event_id *event, size_t place,
                              hepcl_table **out, hepcl_error *err)
{
    const hit_modules *modules = reader->hit_modules;
    for (bool goes_on = true; goes_on;) {
        hepcl_event_id id;
        HEPCL_TRY(place == SIZE_MAX ? hepcl_reader_next(modules->hits, out, &id, err)
                                    : hepcl_reader_at(modules->hits, place, out, &id, err));
        if (*out && is_same_id(event, &id)) return HEPCL_OK;
        goes_on = *out && place == SIZE_MAX;
        hepcl_table_release(*out);
        *out = NULL;
    }
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s lacks event %" PRIu64 " of %s; both need their events in the same order",
                      modules->path, event->number, reader->fields.path);
}

typedef struct indexed_hit {
    uint64_t id;
    size_t row;
} indexed_hit;

static int by_id(const void *first, const void *second)
{
    const uint64_t a = ((const indexed_hit *)first)->id, b = ((const indexed_hit *)second)->id;
    return (a > b) - (a < b);
}

static uint64_t whole_at(const hepcl_column *column, size_t row)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)column->data + row * column->stride,
           hepcl_type_size(column->type));
    return value;
}

/* An event's cells and hits. Each cell that is selected has a pair of rows. */
typedef struct cell_join {
    const hepcl_table *cells;
    hepcl_table *hits;
    indexed_hit *index;
    size_t *cell_rows, *hit_rows, selected;
} cell_join;

static hepcl_status index_hits(const cell_join *join, const char *path, hepcl_error *err)
{
    const size_t count = hepcl_table_rows(join->hits);
    const hepcl_column *ids = hepcl_table_find(join->hits, id_names[HIT_ID]);
    for (size_t row = 0; row < count; row++)
        join->index[row] = (indexed_hit){whole_at(ids, row), row};
    qsort(join->index, count, sizeof *join->index, by_id);
    for (const indexed_hit *hit = join->index + 1; hit < join->index + count; hit++)
        if (hit->id == hit[-1].id)
            return HEPCL_FAIL(
                err, HEPCL_E_INPUT,
                "%s:%" PRIu64 ": hit_id %" PRIu64 " is repeated, so its cells have no one module",
                path, whole_at(hepcl_table_find(join->hits, "row_line"), hit->row), hit->id);
    return HEPCL_OK;
}

static hepcl_status pair_rows(const hepcl_reader *reader, cell_join *join, hepcl_error *err)
{
    const hit_modules *modules = reader->hit_modules;
    const hepcl_column *ids = hepcl_table_find(join->cells, id_names[HIT_ID]),
                       *volumes = hepcl_table_find(join->hits, id_names[VOLUME]),
                       *layers = hepcl_table_find(join->hits, id_names[LAYER]);
    const indexed_hit *hit = NULL;
    for (size_t row = 0; row < hepcl_table_rows(join->cells); row++) {
        const indexed_hit wanted = {whole_at(ids, row), 0};
        if (!hit || hit->id != wanted.id)
            hit = bsearch(&wanted, join->index, hepcl_table_rows(join->hits), sizeof *hit, by_id);
        if (!hit)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "%s:%" PRIu64 ": hit_id %" PRIu64
                              " is not in %s, which gives the cells their modules",
                              reader->fields.path,
                              whole_at(hepcl_table_find(join->cells, "row_line"), row), wanted.id,
                              modules->path);
        join->cell_rows[join->selected] = row;
        join->hit_rows[join->selected] = hit->row;
        join->selected += !modules->volume_count ||
                          is_among_volumes(whole_at(volumes, hit->row), whole_at(layers, hit->row),
                                           reader->volumes, modules->volume_count);
    }
    return HEPCL_OK;
}

static hepcl_status join_event(hepcl_reader *reader, const hepcl_event_id *event, size_t place,
                               cell_join *join, hepcl_error *err)
{
    const size_t rows = hepcl_table_rows(join->cells);
    HEPCL_TRY(read_hits(reader, event, place, &join->hits, err));
    join->index = calloc(hepcl_table_rows(join->hits) + 1, sizeof *join->index);
    join->cell_rows = calloc(2 * rows, sizeof *join->cell_rows);
    if (!join->index || !join->cell_rows) return FAIL_HOST_MEMORY(err);
    join->hit_rows = join->cell_rows + rows;
    HEPCL_TRY(index_hits(join, reader->hit_modules->path, err));
    HEPCL_TRY(pair_rows(reader, join, err));
    reader->selected_rows -= rows - join->selected;
    return HEPCL_OK;
}

static void gather_rows(hepcl_table *table, const hepcl_column *from, const size_t *rows)
{
    char *to = hepcl_table_data(table, from->name);
    for (size_t i = 0, count = hepcl_table_rows(table); i < count; i++)
        memcpy(to + i * from->stride, (const char *)from->data + rows[i] * from->stride,
               from->stride);
}

static hepcl_status make_table(const hit_modules *modules, const cell_join *join, hepcl_table **out,
                               hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS + ID_COLUMNS];
    size_t count = 0;
    for (; count <= MODULE; count++)
        columns[count] =
            (hepcl_column){.name = id_names[count], .type = modules->hit_columns[count].type};
    for (const hepcl_column *column; (column = hepcl_table_column(join->cells, count - HIT_ID));)
        columns[count++] =
            (hepcl_column){.name = column->name, .type = column->type, .width = column->width};
    HEPCL_TRY(hepcl_table_create(NULL, columns, count, join->selected, 1, out, err));
    for (size_t i = 0; join->selected && i < count; i++)
        gather_rows(*out, hepcl_table_find(i <= MODULE ? join->hits : join->cells, columns[i].name),
                    i <= MODULE ? join->hit_rows : join->cell_rows);
    return HEPCL_OK;
}

hepcl_status hit_modules_add(hepcl_reader *reader, const hepcl_event_id *event, size_t place,
                             hepcl_table **table, hepcl_error *err)
{
    hepcl_table *cells = *table;
    if (!reader->hit_modules || !cells) return HEPCL_OK;
    cell_join join = {.cells = cells};
    *table = NULL;
    hepcl_status status =
        hepcl_table_rows(cells) ? join_event(reader, event, place, &join, err) : HEPCL_OK;
    if (status == HEPCL_OK) status = make_table(reader->hit_modules, &join, table, err);
    hepcl_table_release(cells);
    hepcl_table_release(join.hits);
    free(join.index);
    free(join.cell_rows);
    return status;
}
