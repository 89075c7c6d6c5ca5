/* The records of conditions that the follower takes. */
#ifndef HEPCL_FOLLOW_RECORDS_H
#define HEPCL_FOLLOW_RECORDS_H

#include <hepcl/algorithm.h>

enum { TRACK_LAYERS, MODULES, FIELD_MAP, FOLLOW_TABLES, FOLLOW_RECORDS = FOLLOW_TABLES + 4 };
enum { FIELD_KEYS = FOLLOW_TABLES + 1 };
enum { MOST_TRACK_LAYERS = 1000 };

extern const hepcl_record_spec follow_records[FOLLOW_RECORDS];

hepcl_status follow_check_records(hepcl_payload *const *payloads, hepcl_error *err);

/* A row of the record trackLayers. Its members are in the order of the columns, and 4 bytes each.
   place, least and most are ref_coord and the bounds. */
typedef struct track_layer {
    uint32_t volume, layer, is_disc;
    float place, least, most, half_depth, sigma_u, sigma_v, x_slant, x_flat, x_depth, blur;
    uint32_t is_passive, is_seeding;
} track_layer;

track_layer track_layer_at(const hepcl_payload *layers, size_t row);

/* The regular grid that the rows of a field map lie on, in any order. Index 0 is r, and 1 is z. */
typedef struct field_grid {
    size_t points[2];
    double start[2], step[2];
} field_grid;

/* The map must have passed follow_check_records. A row's place counts r fastest. */
field_grid field_grid_of(const hepcl_payload *map);
size_t field_grid_place(const field_grid *grid, const hepcl_payload *map, size_t row);

/* tables.c */

/* Gives a reference to each table that the settings' preset stands in for, or null. */
hepcl_status follow_preset_tables(const hepcl_settings *settings,
                                  hepcl_payload *presets[FOLLOW_TABLES], hepcl_error *err);

/* Picks each table from the conditions' payloads, or else from the preset's; null if neither has
   it. It takes no references. Errors: HEPCL_E_CONDITIONS if there are no layers. */
hepcl_status follow_choose_tables(hepcl_payload *const *given, hepcl_payload *const *presets,
                                  hepcl_payload *tables[FOLLOW_TABLES], hepcl_error *err);

/* trackml.c: the record TRACK_LAYERS or FIELD_MAP of the preset trackml. */
hepcl_status follow_trackml_table(size_t record, hepcl_payload **out, hepcl_error *err);

/* The x and y of that map's axis. They are no keys, lest they shift a map that the user gives. */
extern const float trackml_field_centre[2];

#endif
