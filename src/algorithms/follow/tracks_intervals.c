/* Derives the keys of the chain "tracks" for each interval of its conditions, so that a run gets
   the result that it would get alone. */
#include "algorithms/follow/records.h"
#include "algorithms/follow/tracks_steps.h"
#include "base/column_specs.h"
#include "base/declarations.h"
#include "base/identities.h"
#include "base/intervals.h"
#include "model/declare.h"
#include "model/payloads.h"

#include <hepcl/follow.h>
#include <hepcl/vertices.h>

#include <inttypes.h>
#include <stdlib.h>

/* A new reference, or null if the conditions lack the record at this key. */
static hepcl_payload *payload_at(hepcl_conditions *conditions, const char *record, uint64_t key)
{
    hepcl_payload *payload = NULL;
    if (conditions) hepcl_conditions_find(conditions, record, key, &payload, NULL);
    return payload;
}

static bool has_rows_at(const tracks_plan *plan, const char *record, uint64_t key)
{
    hepcl_payload *payload = payload_at(plan->conditions, record, key);
    const bool has_rows = payload_rows(payload);
    hepcl_payload_release(payload);
    return has_rows;
}

/* A file for all runs, such as that of the modules, may start before the first folder with layers.
   Without any layers this is the last start, where their lack is then reported. */
static uint64_t first_start(const tracks_plan *plan)
{
    uint64_t start = 0;
    first_start_of(plan->conditions, hepcl_tracks(), &start);
    if (hepcl_settings_get(plan->settings, "useTrackmlTables") != 0) return start;
    while (!has_rows_at(plan, follow_records[TRACK_LAYERS].name, start))
        if (!start_after(plan->conditions, hepcl_tracks(), &start)) break;
    return start;
}

hepcl_status find_graph_tables(const tracks_plan *plan, bool *has_tables, hepcl_error *err)
{
    if ((*has_tables = hepcl_settings_get(plan->settings, "useTrackmlTables") != 0))
        return HEPCL_OK;
    const uint64_t first = first_start(plan);
    uint64_t start = first;
    do {
        const bool has_layers = has_rows_at(plan, "layers", start);
        if (has_layers != has_rows_at(plan, "connections", start))
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "the conditions have GBTS's %s but not its %s; give both or neither",
                              has_layers ? "layers" : "connections",
                              has_layers ? "connections" : "layers");
        if (start == first) *has_tables = has_layers;
        if (has_layers != *has_tables)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "GBTS's tables %s at run %" PRIu64 ", block %" PRIu32
                              ", but they choose the seeder, so all runs must have them or none",
                              has_layers ? "begin" : "end", start >> 32, (uint32_t)start);
    } while (start_after(plan->conditions, hepcl_tracks(), &start));
    return HEPCL_OK;
}

/* Takes over the reference to the payload, which may be null. It starts no interval if it equals
   the one before. Sets *is_change, unless that is null, if it replaces another. */
static hepcl_status extend_record(hepcl_conditions *conditions, const char *record, uint64_t start,
                                  hepcl_payload *payload, bool *is_change, hepcl_error *err)
{
    hepcl_payload *before = payload_at(conditions, record, start);
    hepcl_status status = HEPCL_OK;
    if (payload && !is_same_payload(payload, before)) {
        if (before && is_change) *is_change = true;
        status = hepcl_conditions_add(conditions, record, start, HEPCL_UNTIL_NEXT, payload, err);
    }
    hepcl_payload_release(before);
    hepcl_payload_release(payload);
    return status;
}

static bool is_for_vertices_alone(const char *key)
{
    return declared_key(hepcl_vertices(), key) && !declared_key(hepcl_follow(), key);
}

/* Takes over the reference to *payload, which may be null. Sets *is_cut if it leaves a key out. */
static hepcl_status cut_vertex_keys(hepcl_payload **payload, bool *is_cut, hepcl_error *err)
{
    if (!*payload) return HEPCL_OK;
    const hepcl_table *table = hepcl_payload_table(*payload);
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0, all = 0;
    for (const hepcl_column *column = NULL; (column = hepcl_table_column(table, all)); all++)
        if (!is_for_vertices_alone(column->name)) columns[count++] = *column;
    if (count == all) return HEPCL_OK;
    *is_cut = true;
    hepcl_payload *whole = *payload;
    *payload = NULL;
    const hepcl_status status = payload_of_columns(columns, count, hepcl_table_rows(table),
                                                   hepcl_payload_origin(whole), payload, err);
    hepcl_payload_release(whole);
    return status;
}

static hepcl_status copy_for_passes(hepcl_conditions *given, const hepcl_record_spec *record,
                                    hepcl_conditions *copy, bool *is_cut, hepcl_error *err)
{
    for (uint64_t start = 0; hepcl_conditions_next_start(given, record->name, start, &start);) {
        hepcl_payload *payload = payload_at(given, record->name, start);
        if (record_has_keys(record)) HEPCL_TRY(cut_vertex_keys(&payload, is_cut, err));
        HEPCL_TRY(extend_record(copy, record->name, start, payload, NULL, err));
        if (!++start) break;
    }
    return HEPCL_OK;
}

hepcl_status conditions_for_passes(hepcl_conditions *given, hepcl_conditions **out,
                                   hepcl_error *err)
{
    bool is_cut = false;
    HEPCL_TRY(hepcl_conditions_create(out, err));
    for (size_t i = 0; i < hepcl_tracks()->record_count; i++)
        HEPCL_TRY(copy_for_passes(given, &hepcl_tracks()->records[i], *out, &is_cut, err));
    /* Only the user's own conditions know of gaps between their intervals. */
    if (!is_cut) {
        hepcl_conditions_release(*out);
        *out = hepcl_conditions_retain(given);
    }
    return HEPCL_OK;
}

static hepcl_status payload_of_derived_keys(const planned_step *step, hepcl_payload **out,
                                            hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    const hepcl_key *key = NULL;
    for (size_t i = 0; (key = hepcl_settings_key(step->current, i)); i++) {
        if (hepcl_settings_is_set(step->given, key->name) ||
            !hepcl_settings_is_set(step->current, key->name))
            continue;
        hepcl_column *column = &columns[count++];
        *column = (hepcl_column){.name = key->name, .type = HEPCL_F64};
        column->data = hepcl_settings_get_list(step->current, key->name, &column->width);
    }
    return count ? payload_of_columns(columns, count, 1, NULL, out, err) : HEPCL_OK;
}

/* A seeder gets no record of keys from the user, since its field and beam are the follower's. */
static hepcl_status note_interval(const tracks_plan *plan, planned_step *step, uint64_t start,
                                  hepcl_error *err)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(step->given);
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const char *record = algorithm->records[i].name;
        if (!record_has_keys(&algorithm->records[i]) ||
            (algorithm == hepcl_follow() && strcmp(record, DERIVED_KEYS) != 0))
            HEPCL_TRY(extend_record(step->conditions, record, start,
                                    payload_at(plan->conditions, record, start), NULL, err));
    }
    hepcl_payload *derived = NULL;
    HEPCL_TRY(payload_of_derived_keys(step, &derived, err));
    HEPCL_TRY(
        extend_record(step->derived, DERIVED_KEYS, start, derived, &step->has_varying_keys, err));
    return step->first ? HEPCL_OK : hepcl_settings_copy(step->current, &step->first, err);
}

static hepcl_status derive_from_tables(tracks_plan *plan, size_t pass,
                                       const hepcl_settings *in_force, hepcl_payload *const *tables,
                                       hepcl_error *err)
{
    planned_step *seeder = &plan->steps[2 * pass], *follower = seeder + 1;
    for (planned_step *step = seeder; step <= follower; step++) {
        hepcl_settings_release(step->current);
        HEPCL_TRY(hepcl_settings_copy(step->given, &step->current, err));
    }
    HEPCL_TRY(derive_follower_keys(&plan->passes[pass], tables, follower->current, err));
    return derive_seeder_keys(&plan->passes[pass], tables, in_force,
                              hepcl_settings_get(plan->settings, "zRange"), seeder->current, err);
}

static hepcl_status derive_pass(tracks_plan *plan, size_t pass, uint64_t start, hepcl_error *err)
{
    hepcl_payload *given[FOLLOW_TABLES], *presets[FOLLOW_TABLES] = {0}, *tables[FOLLOW_TABLES];
    for (size_t i = 0; i < FOLLOW_TABLES; i++)
        given[i] = payload_at(plan->conditions, follow_records[i].name, start);
    hepcl_settings *in_force = NULL;
    hepcl_status status =
        settings_in_force(plan->conditions, start, plan->steps[2 * pass + 1].given, &in_force, err);
    if (status == HEPCL_OK) status = hepcl_settings_check(in_force, err);
    if (status == HEPCL_OK) status = follow_preset_tables(in_force, presets, err);
    if (status == HEPCL_OK) status = follow_choose_tables(given, presets, tables, err);
    if (status == HEPCL_OK) status = derive_from_tables(plan, pass, in_force, tables, err);
    for (size_t i = 0; i < FOLLOW_TABLES; i++) {
        hepcl_payload_release(given[i]);
        hepcl_payload_release(presets[i]);
    }
    hepcl_settings_release(in_force);
    return status;
}

/* Gives the step's conditions the derived keys of each interval. */
static hepcl_status add_derived_keys(planned_step *step, hepcl_error *err)
{
    for (uint64_t start = 0;
         hepcl_conditions_next_start(step->derived, DERIVED_KEYS, start, &start);) {
        HEPCL_TRY(extend_record(step->conditions, DERIVED_KEYS, start,
                                payload_at(step->derived, DERIVED_KEYS, start), NULL, err));
        if (!++start) break;
    }
    return HEPCL_OK;
}

hepcl_status derive_for_each_interval(tracks_plan *plan, hepcl_error *err)
{
    planned_step *const end = plan->steps + 2 * plan->pass_count;
    for (planned_step *step = plan->steps; step < end; step++) {
        HEPCL_TRY(hepcl_conditions_create(&step->conditions, err));
        HEPCL_TRY(hepcl_conditions_create(&step->derived, err));
    }
    uint64_t start = first_start(plan);
    do {
        if (plan->conditions)
            HEPCL_TRY(hepcl_conditions_check(plan->conditions, start, hepcl_follow(), err));
        for (size_t pass = 0; pass < plan->pass_count; pass++)
            HEPCL_TRY(derive_pass(plan, pass, start, err));
        for (planned_step *step = plan->steps; step < end; step++)
            HEPCL_TRY(note_interval(plan, step, start, err));
    } while (start_after(plan->conditions, hepcl_tracks(), &start));
    for (planned_step *step = plan->steps; step < end; step++)
        if (step->has_varying_keys) HEPCL_TRY(add_derived_keys(step, err));
    return HEPCL_OK;
}
