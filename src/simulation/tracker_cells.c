/* Lays the modules out, and walks each track through the cells of its module. */
#include "simulation/tracker_cells.h"

#include "base/array.h"
#include "model/modules.h"
#include "simulation/tracker_layers.h"

#define SENSOR_THICKNESS 0.15
#define MODULE_MARGIN 2.0 /* mm by which a module reaches beyond its sector */
#define MOST_SLANT 30.0   /* path for each mm of thickness */
#define LEAST_PATH 0.002  /* mm in a cell that is read out */

/* Its members are the columns of MODULES_RECORD. */
typedef struct flat_module {
    uint32_t volume_id, layer_id, module_id;
    float u[3], v[3], centre[3], half_u, half_v, pitch_u, pitch_v;
} flat_module;

typedef struct fired_cell {
    uint32_t hit_id, volume_id, layer_id, module_id;
    int32_t ch0, ch1;
    float value;
} fired_cell;

typedef struct cell_list {
    fired_cell *at;
    size_t count, capacity;
} cell_list;

/* A cell of this size has the layer's error, if nothing is known of the place within it. */
static double pitch_for(double sigma)
{
    return round(100 * sqrt(12) * sigma) / 100;
}

static float in_whole_cells(double half_length, double pitch)
{
    return (float)(ceil((half_length + MODULE_MARGIN) / pitch) * pitch);
}

/* u is along phi, and v along z in a barrel and along r on a disc. */
static flat_module module_at(const tracker_layer *layer, uint32_t sector)
{
    const double step = 2 * M_PI / layer->sectors, phi = (sector + 0.5) * step - M_PI;
    const double place = sensor_place(layer, sector), middle = (layer->from + layer->to) / 2;
    const double r = layer->is_barrel ? place : middle, widest = layer->is_barrel ? r : layer->to;
    const double pitch_u = pitch_for(layer->sigma_u), pitch_v = pitch_for(layer->sigma_v);
    const double outwards = !layer->is_barrel;
    return (flat_module){
        layer->volume_id,
        layer->layer_id,
        sector + 1,
        {(float)-sin(phi), (float)cos(phi), 0},
        {(float)(outwards * cos(phi)), (float)(outwards * sin(phi)), layer->is_barrel},
        {(float)(r * cos(phi)), (float)(r * sin(phi)), (float)(layer->is_barrel ? middle : place)},
        in_whole_cells(widest * tan(step / 2), pitch_u),
        in_whole_cells(layer->to - middle, pitch_v),
        (float)pitch_u,
        (float)pitch_v};
}

hepcl_status tracker_modules(bool has_strips, hepcl_payload **out, hepcl_error *err)
{
    const hepcl_record_spec record = MODULES_RECORD(REQUIRED, REQUIRED);
    const tracker_layers layers = tracker_layers_of(has_strips);
    size_t count = 0;
    for (uint32_t i = 0; i < layers.count; i++) count += layers.at[i].sectors;
    flat_module *modules = calloc(count + 1, sizeof *modules), *next = modules;
    if (!modules) return FAIL_HOST_MEMORY(err);
    for (uint32_t i = 0; i < layers.count; i++)
        for (uint32_t sector = 0; sector < layers.at[i].sectors; sector++)
            *next++ = module_at(&layers.at[i], sector);
    const hepcl_status status = payload_of_structs(&record, modules, count, NULL, out, err);
    free(modules);
    return status;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Where a track crosses the middle of a sensor, and how far it moves from face to face. Both are in
   cells, along u and v. */
typedef struct crossing {
    double middle[2], span[2], path;
} crossing;

/* Noise has no track, and is taken to cross at a right angle, as is a track that only grazes. */
static crossing move_onto(const flat_module *module, tracker_hit *hit)
{
    const double u[] = {module->u[0], module->u[1], module->u[2]},
                 v[] = {module->v[0], module->v[1], module->v[2]},
                 normal[] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                             u[0] * v[1] - u[1] * v[0]},
                 momentum[] = {hit->tpx, hit->tpy, hit->tpz};
    const bool has_slant = MOST_SLANT * fabs(dot(momentum, normal)) > sqrt(dot(momentum, momentum));
    const double *direction = has_slant ? momentum : normal, across = dot(direction, normal);
    float *const measured[] = {&hit->x, &hit->y, &hit->z}, *const exact[] = {&hit->tx, &hit->ty,
                                                                             &hit->tz};
    double offset[3];
    for (size_t axis = 0; axis < 3; axis++) offset[axis] = *exact[axis] - module->centre[axis];
    const double steps = -dot(offset, normal) / across;
    for (size_t axis = 0; axis < 3; axis++) {
        const double shift = steps * direction[axis];
        offset[axis] += shift;
        *measured[axis] += (float)shift;
        *exact[axis] += (float)shift;
    }
    const double through = SENSOR_THICKNESS / across;
    return (crossing){{(dot(offset, u) + module->half_u) / module->pitch_u,
                       (dot(offset, v) + module->half_v) / module->pitch_v},
                      {through * dot(direction, u) / module->pitch_u,
                       through * dot(direction, v) / module->pitch_v},
                      fabs(through) * sqrt(dot(direction, direction))};
}

/* Goes from one face of the sensor to the other, a border between cells at a time. */
static hepcl_status fire_hit(const flat_module *module, tracker_hit *hit, cell_list *cells,
                             hepcl_error *err)
{
    const crossing track = move_onto(module, hit);
    const double channels[] = {roundf(2 * module->half_u / module->pitch_u),
                               roundf(2 * module->half_v / module->pitch_v)};
    double cell[2], leaves_at[2];
    for (size_t i = 0; i < 2; i++) {
        const double entry = track.middle[i] - track.span[i] / 2;
        cell[i] = floor(entry);
        leaves_at[i] =
            track.span[i] != 0 ? (cell[i] + (track.span[i] > 0) - entry) / track.span[i] : 1;
    }
    for (double done = 0; done < 1;) {
        const size_t next = leaves_at[1] < leaves_at[0];
        const double path = (fmin(leaves_at[next], 1) - done) * track.path;
        if (path >= LEAST_PATH && cell[0] >= 0 && cell[0] < channels[0] && cell[1] >= 0 &&
            cell[1] < channels[1]) {
            HEPCL_TRY(ARRAY_RESERVE(cells->at, cells->capacity, cells->count + 1, err));
            /* Four digits keep the files short, and the last bits of a sine out of them. */
            cells->at[cells->count++] = (fired_cell){hit->hit_id,
                                                     hit->volume_id,
                                                     hit->layer_id,
                                                     hit->module_id,
                                                     (int32_t)cell[0],
                                                     (int32_t)cell[1],
                                                     (float)(round(1e4 * path) / 1e4)};
        }
        done = leaves_at[next];
        cell[next] += track.span[next] > 0 ? 1 : -1;
        leaves_at[next] += 1 / fabs(track.span[next]);
    }
    return HEPCL_OK;
}

static hepcl_status fire_all(bool has_strips, tracker_event *event, cell_list *cells,
                             hepcl_payload **out, hepcl_error *err)
{
    const tracker_layers layers = tracker_layers_of(has_strips);
    HEPCL_TRY(ARRAY_RESERVE(cells->at, cells->capacity, 1, err));
    for (tracker_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
        const tracker_layer *layer = layers.at;
        while (layer->volume_id != hit->volume_id || layer->layer_id != hit->layer_id) layer++;
        const flat_module module = module_at(layer, hit->module_id - 1);
        HEPCL_TRY(fire_hit(&module, hit, cells, err));
    }
    /* clang-format off */
#define CELL(name, type) {#name, HEPCL_##type, &cells->at->name, sizeof *cells->at, 1}
    /* clang-format on */
    const hepcl_column columns[] = {CELL(hit_id, U32),    CELL(volume_id, U32), CELL(layer_id, U32),
                                    CELL(module_id, U32), CELL(ch0, I32),       CELL(ch1, I32),
                                    CELL(value, F32)};
#undef CELL
    return payload_of_columns(columns, HEPCL_LENGTH(columns), cells->count, NULL, out, err);
}

hepcl_status tracker_fire_cells(bool has_strips, tracker_event *event, hepcl_payload **out,
                                hepcl_error *err)
{
    cell_list cells = {0};
    const hepcl_status status = fire_all(has_strips, event, &cells, out, err);
    free(cells.at);
    return status;
}
