/* Reads the follower's layers, whose type is a word, and its modules from a file with more columns,
   such as TrackML's detectors.csv. All their columns are required, so no slip can pass unseen. The
   chain "tracks" has the tables of GBTS too, which are left to its importer. */
#include "io/conditions/importer.h"
#include "model/payloads.h"

#include <hepcl/follow.h>
#include <hepcl/gbts.h>
#include <hepcl/tracks.h>

static bool is_read_here(const char *record)
{
    return !strcmp(record, "trackLayers") || !strcmp(record, "modules");
}

static bool takes_table(const char *record, const char *path, bool is_named_as_csv)
{
    return is_read_here(record) || !strcmp(record, "fieldMap") ||
           importer_of(hepcl_gbts())->takes_table(record, path, is_named_as_csv);
}

/* A map without rows would leave a uniform field in force, unnoticed. */
static hepcl_status read_field_map(interval_files *files, const char *path, size_t index,
                                   hepcl_error *err)
{
    HEPCL_TRY(interval_read_csv(files, path, index, err));
    return payload_rows(files->payloads[index])
               ? HEPCL_OK
               : HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file has no fieldMap", path);
}

static hepcl_status read_table(interval_files *files, const char *path, size_t index,
                               hepcl_error *err)
{
    const hepcl_record_spec *record = &files->algorithm->records[index];
    if (!strcmp(record->name, "fieldMap")) return read_field_map(files, path, index, err);
    if (!is_read_here(record->name))
        return importer_of(hepcl_gbts())->read_table(files, path, index, err);
    const bool has_layers = !strcmp(record->name, "trackLayers");
    return interval_read_wider_csv(files, path, index, has_layers ? LAYER_TYPES : NULL, err);
}

/* People call a map field.csv, and TrackML calls its modules detectors.csv. */
static bool names_subject(const name_words *words, const char *subject)
{
    return has_words(words, subject) ||
           (!strcmp(subject, "fieldMap") && !strcmp(words->letters, "field")) ||
           (!strcmp(subject, "modules") && !strcmp(words->letters, "detectors"));
}

static bool needs_json(const char *record, const hepcl_table *table)
{
    return importer_of(hepcl_gbts())->needs_json(record, table);
}

const conditions_importer follow_importer = {.algorithm = hepcl_follow,
                                             .chain = hepcl_tracks,
                                             .takes_table = takes_table,
                                             .read_table = read_table,
                                             .needs_json = needs_json,
                                             .names_subject = names_subject};
