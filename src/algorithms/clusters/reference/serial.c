/* Finds clusters by the definition in docs/clusters.md. */
#include "algorithms/clusters/reference/serial.h"

#include "base/checks.h"
#include "base/types.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { VOLUME, LAYER, MODULE, CH0, CH1, ADDRESS };
enum { UNREACHED = -2, LEFT_OUT = -1 };

/* A row of the cells, the masks or the modules. A module's channels are 0. */
typedef struct addressed_row {
    int64_t address[ADDRESS];
    size_t row;
} addressed_row;

typedef struct sorted_rows {
    addressed_row *at;
    size_t count;
} sorted_rows;

typedef struct serial_cell {
    int64_t address[ADDRESS];
    size_t module;
    double value, least_hit_id;
    int32_t cluster;
} serial_cell;

typedef struct serial_event {
    const hepcl_settings *settings;
    const hepcl_table *module_table, *cell_table;
    sorted_rows modules, masks, rows;
    serial_cell *cells, **flooded; /* the different cells in order, and those of one cluster */
    size_t cell_count;
} serial_event;

static double value_at(const hepcl_table *table, const char *name, size_t row)
{
    const hepcl_column *column = hepcl_table_find(table, name);
    return column ? (double)column_value(column, row, 0) : 0;
}

/* It serves every struct that begins with an address. */
static int by_address(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    for (size_t i = 0; i < ADDRESS; i++)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

static hepcl_status sort_rows(const hepcl_table *table, sorted_rows *out, hepcl_error *err)
{
    static const char *const names[ADDRESS] = {"volume_id", "layer_id", "module_id", "ch0", "ch1"};
    out->count = table ? hepcl_table_rows(table) : 0;
    if (!(out->at = calloc(out->count + 1, sizeof *out->at))) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < out->count; row++) {
        out->at[row].row = row;
        for (size_t i = 0; i < ADDRESS; i++)
            out->at[row].address[i] = (int64_t)value_at(table, names[i], row);
    }
    qsort(out->at, out->count, sizeof *out->at, by_address);
    return HEPCL_OK;
}

static const addressed_row *find_row(const sorted_rows *rows, const int64_t *address)
{
    return bsearch(address, rows->at, rows->count, sizeof *rows->at, by_address);
}

static serial_cell *find_cell(const serial_event *event, const int64_t *address)
{
    return bsearch(address, event->cells, event->cell_count, sizeof *event->cells, by_address);
}

static const char *const half_names[] = {"module_maxhu", "module_hv"}, *const pitch_names[] = {
                                                                           "pitch_u", "pitch_v"};

/* The cell's place along u or v, from the centre of its module. */
static double place_of(const serial_event *event, const serial_cell *cell, size_t axis)
{
    return value_at(event->module_table, pitch_names[axis], cell->module) *
               ((double)cell->address[CH0 + axis] + 0.5) -
           value_at(event->module_table, half_names[axis], cell->module);
}

/* Returns false for a row that is left out. */
static bool cell_of_row(const serial_event *event, const addressed_row *row, serial_cell *out)
{
    const int64_t *address = row->address;
    const addressed_row *module =
        find_row(&event->modules,
                 (const int64_t[ADDRESS]){address[VOLUME], address[LAYER], address[MODULE]});
    if (!module || find_row(&event->masks, address)) return false;
    const bool uses_values = hepcl_settings_get(event->settings, "useValues") != 0;
    *out = (serial_cell){.module = module->row,
                         .value = uses_values ? value_at(event->cell_table, "value", row->row) : 1,
                         .least_hit_id = value_at(event->cell_table, "hit_id", row->row),
                         .cluster = UNREACHED};
    memcpy(out->address, address, sizeof out->address);
    if (fabs(out->value) < FLT_MIN) out->value = 0;
    for (size_t axis = 0; axis < 2; axis++)
        if (fabs(place_of(event, out, axis)) >
            value_at(event->module_table, half_names[axis], module->row))
            return false;
    return fabs(out->value) <= 1e28F;
}

static void list_cells(serial_event *event)
{
    for (size_t i = 0; i < event->rows.count; i++) {
        serial_cell cell;
        if (!cell_of_row(event, &event->rows.at[i], &cell)) continue;
        serial_cell *last = event->cell_count ? &event->cells[event->cell_count - 1] : NULL;
        if (last && !by_address(last, &cell)) {
            last->value += cell.value;
            last->least_hit_id = fmin(last->least_hit_id, cell.least_hit_id);
        } else {
            event->cells[event->cell_count++] = cell;
        }
    }
    const float least = (float)hepcl_settings_get(event->settings, "minCellValue");
    for (size_t i = 0; i < event->cell_count; i++)
        if ((float)event->cells[i].value < least) event->cells[i].cluster = LEFT_OUT;
}

/* Lists in `flooded` the cells that can be reached from the first, and returns their number. */
static size_t flood(const serial_event *event, serial_cell *first, int32_t cluster)
{
    const bool joins_corners = hepcl_settings_get(event->settings, "commonCorner") != 0;
    size_t count = 1;
    event->flooded[0] = first;
    first->cluster = cluster;
    for (size_t i = 0; i < count; i++)
        for (int along_u = -1; along_u <= 1; along_u++)
            for (int along_v = -1; along_v <= 1; along_v++) {
                serial_cell wanted = *event->flooded[i];
                wanted.address[CH0] += along_u, wanted.address[CH1] += along_v;
                serial_cell *next = find_cell(event, wanted.address);
                if (!next || next->cluster != UNREACHED || (along_u && along_v && !joins_corners))
                    continue;
                next->cluster = cluster;
                event->flooded[count++] = next;
            }
    return count;
}

static serial_cluster measure(const serial_event *event, size_t count)
{
    static const char *const frame_names[3][3] = {
        {"cx", "rot_xu", "rot_xv"}, {"cy", "rot_yu", "rot_yv"}, {"cz", "rot_zu", "rot_zv"}};
    const serial_cell *first = event->flooded[0];
    serial_cluster made = {.cells = (uint32_t)count, .hit_id = UINT32_MAX};
    for (size_t i = 0; i < count; i++) {
        made.charge += event->flooded[i]->value;
        made.hit_id = (uint32_t)fmin(made.hit_id, event->flooded[i]->least_hit_id);
    }
    double mean[2] = {0};
    for (size_t axis = 0; axis < 2; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            const serial_cell *cell = event->flooded[i];
            const double place = place_of(event, cell, axis);
            mean[axis] += place * (made.charge > 0 ? cell->value / made.charge : 1 / (double)count);
            least = fmin(least, place), most = fmax(most, place);
        }
        made.widths[axis] =
            most - least + value_at(event->module_table, pitch_names[axis], first->module);
    }
    made.v = mean[1];
    for (size_t i = 0; i < 3; i++) {
        made.ids[i] = (uint32_t)first->address[i];
        for (size_t term = 0; term < 3; term++)
            made.position[i] += value_at(event->module_table, frame_names[i][term], first->module) *
                                (term ? mean[term - 1] : 1);
    }
    return made;
}

static void find_clusters(serial_event *event, serial_clusters *out)
{
    const float least = (float)hepcl_settings_get(event->settings, "minClusterCharge");
    list_cells(event);
    for (serial_cell *first = event->cells; first < event->cells + event->cell_count; first++) {
        if (first->cluster != UNREACHED) continue;
        const size_t count = flood(event, first, (int32_t)out->count);
        out->at[out->count] = measure(event, count);
        if ((float)out->at[out->count].charge >= least) out->count++;
        else
            for (size_t i = 0; i < count; i++) event->flooded[i]->cluster = LEFT_OUT;
    }
    for (const addressed_row *row = event->rows.at; row < event->rows.at + event->rows.count;
         row++) {
        serial_cell cell;
        out->labels[row->row] =
            cell_of_row(event, row, &cell) ? find_cell(event, row->address)->cluster : LEFT_OUT;
    }
}

static hepcl_status prepare(serial_event *event, const hepcl_table *masks, serial_clusters *out,
                            hepcl_error *err)
{
    HEPCL_TRY(sort_rows(event->module_table, &event->modules, err));
    HEPCL_TRY(sort_rows(masks, &event->masks, err));
    HEPCL_TRY(sort_rows(event->cell_table, &event->rows, err));
    const size_t room = event->rows.count + 1;
    event->cells = calloc(room, sizeof *event->cells);
    event->flooded = calloc(room, sizeof(serial_cell *));
    out->at = calloc(room, sizeof *out->at);
    out->labels = calloc(room, sizeof *out->labels);
    return event->cells && event->flooded && out->at && out->labels ? HEPCL_OK
                                                                    : FAIL_HOST_MEMORY(err);
}

hepcl_status serial_clusters_find(const hepcl_settings *settings, const hepcl_table *modules,
                                  const hepcl_table *masks, const hepcl_table *cells,
                                  serial_clusters *out, hepcl_error *err)
{
    serial_event event = {.settings = settings, .module_table = modules, .cell_table = cells};
    *out = (serial_clusters){0};
    const hepcl_status status = prepare(&event, masks, out, err);
    if (status == HEPCL_OK) find_clusters(&event, out);
    free(event.modules.at);
    free(event.masks.at);
    free(event.rows.at);
    free(event.cells);
    free((void *)event.flooded);
    return status;
}

void serial_clusters_free(const serial_clusters *clusters)
{
    free(clusters->at);
    free(clusters->labels);
}
