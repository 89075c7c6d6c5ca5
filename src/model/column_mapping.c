/* Parses the user's pairs of names and unit of length, and applies them. */
#include "model/column_mapping.h"

#include "base/checks.h"
#include "base/declarations.h"
#include "base/words.h"
#include "model/column_names.h"
#include "model/event_columns.h"
#include "model/known_tables.h"

#include <stdlib.h>

enum { LONGEST_NAME = 255 };

typedef struct name_pair {
    char theirs[LONGEST_NAME + 1], ours[LONGEST_NAME + 1]; /* both empty if the text is no pair */
} name_pair;

/* Reads the next pair and moves *rest behind it. Returns false after the last. */
static bool next_pair(const char **rest, name_pair *pair)
{
    const char *text = *rest;
    if (!text) return false;
    const size_t length = strcspn(text, ",");
    *rest = text[length] ? text + length + 1 : NULL;
    *pair = (name_pair){"", ""};
    const char *sign = memrchr(text, '=', length);
    const size_t before = sign ? (size_t)(sign - text) : 0, behind = length - before - 1;
    if (before && behind && before <= LONGEST_NAME && behind <= LONGEST_NAME) {
        memcpy(pair->theirs, text, before);
        memcpy(pair->ours, sign + 1, behind);
    }
    return true;
}

/* 0 for an unknown unit. */
static double millimetres_in(const char *units)
{
    static const struct {
        const char *name;
        double millimetres;
    } lengths[] = {{"um", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1000}};
    for (size_t i = 0; i < HEPCL_LENGTH(lengths); i++)
        if (!strcmp(units, lengths[i].name)) return lengths[i].millimetres;
    return 0;
}

hepcl_status mapping_check(const char *rename, const char *units, hepcl_error *err)
{
    if (units && millimetres_in(units) == 0)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "units is that of the input's lengths: um, mm, cm or m, not '%s'", units);
    name_pair pair, later;
    for (const char *rest = rename; next_pair(&rest, &pair);) {
        if (!*pair.theirs)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "rename takes pairs of the input's name and ours, each of 1 to %d "
                              "bytes, such as posX=x,posY=y, not '%s'",
                              LONGEST_NAME, rename);
        for (const char *others = rest; next_pair(&others, &later);)
            if (!strcmp(pair.theirs, later.theirs))
                return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "rename has %s twice", pair.theirs);
    }
    return HEPCL_OK;
}

hepcl_status check_units_given(const char *recorded, const char *units, hepcl_error *err)
{
    if (units || !recorded || millimetres_in(recorded) == 1) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "the results were made from an input in %s; give the same as --units (units "
                      "in Python), or mm if these hits have been converted",
                      excerpt_from(recorded, strlen(recorded)).text);
}

hepcl_status rename_fields(const field_set *fields, const char *rename, const char ***out,
                           hepcl_error *err)
{
    const size_t count = fields->count;
    const char **names = *out =
        (const char **)calloc(1, count * sizeof *names + (rename ? strlen(rename) : 0) + 1);
    if (!names) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < count; i++) names[i] = fields->names[i];
    char *room = (char *)(names + count);
    name_pair pair;
    for (const char *rest = rename; next_pair(&rest, &pair);) {
        size_t field = NO_FIELD;
        HEPCL_TRY(field_set_find(fields, pair.theirs, &field, err));
        if (field == NO_FIELD) continue;
        for (size_t i = 0; i < count; i++)
            if (names[i] && names[i] == fields->names[i] && is_same_name(names[i], pair.ours))
                names[i] = NULL;
        names[field] = room;
        room = stpcpy(room, pair.ours) + 1;
    }
    return HEPCL_OK;
}

static bool has_field(const field_set *fields, const char *name)
{
    size_t field = NO_FIELD;
    field_set_find(fields, name, &field, NULL);
    return field != NO_FIELD;
}

/* Hits, truth and particles have ids and weights in common, and only one of them may need a pair.
 */
static bool is_lacking(const field_set *fields, const hepcl_table_spec *spec, const char *name)
{
    const hepcl_column_spec *column = column_of_value(spec, name);
    return column && column->presence != HEPCL_UNUSED && !has_field(fields, name) &&
           !has_field(fields, column->name) &&
           (column->presence == HEPCL_REQUIRED ||
            !(is_among(column->name, WORDS("particle_id", "hit_id", "geometry_id", "weight"))));
}

static bool has_event_column(const field_set *fields)
{
    event_columns found;
    return fields->lists_events ||
           event_columns_choose(fields->names, NULL, fields->count, NULL, &found, NULL) !=
               HEPCL_OK ||
           found.place[ROLE_EVENT] != NO_FIELD;
}

hepcl_status check_renamed_fields(const field_set *fields, const char *rename,
                                  const hepcl_table_spec *spec, hepcl_error *err)
{
    name_pair pair;
    for (const char *rest = rename; next_pair(&rest, &pair);) {
        if (is_lacking(fields, spec, pair.theirs) && !column_of_value(spec, pair.ours) &&
            has_field(fields, pair.ours)) {
            hepcl_error_set(err, HEPCL_E_INPUT,
                            "rename leaves no column %s; it takes the input's name first, as in "
                            "%s=%s",
                            pair.theirs, pair.ours, pair.theirs);
            return field_set_fail(fields, err);
        }
        if (is_same_name(pair.ours, "event") ? has_event_column(fields)
                                             : !is_lacking(fields, spec, pair.ours))
            continue;
        hepcl_error purpose;
        hepcl_error_set(&purpose, HEPCL_OK, " to rename to %s", pair.ours);
        HEPCL_TRY(field_set_lack(fields, pair.theirs, purpose.message, err));
    }
    return HEPCL_OK;
}

/* The power of the length in a unit such as mm^2, mm e/GeV or rad/mm. */
static int power_of_length(const char *unit)
{
    int power = 0;
    for (const char *word = unit; word && *word; word += strspn(word, " /")) {
        const size_t length = strcspn(word, " /");
        if (!strncmp(word, "mm", 2) && (length == 2 || word[2] == '^'))
            power += (word > unit && word[-1] == '/' ? -1 : 1) *
                     (length == 2 ? 1 : (int)strtol(word + 3, NULL, 10));
        word += length;
    }
    return power;
}

static const char *known_unit_of(const char *name)
{
    for (const char *const *length = WORDS("vx", "vy", "vz", "true_x", "true_y", "true_z"); *length;
         length++)
        if (is_same_name(name, *length)) return "mm";
    known_table table;
    for (size_t i = 0; (table = known_table_at(i)).spec; i++) {
        const hepcl_column_spec *column = column_of_value(table.spec, name);
        if (column) return column->unit;
    }
    return NULL;
}

double scale_of_column(const char *units, const hepcl_table_spec *spec, const char *name)
{
    if (!units) return 1;
    const hepcl_column_spec *declared = spec ? declared_column(spec, name) : NULL;
    const int power = power_of_length(!spec ? known_unit_of(name) : declared ? declared->unit : "");
    double scale = 1;
    for (int i = 0; i < abs(power); i++) scale *= millimetres_in(units);
    return power < 0 ? 1 / scale : scale;
}

bool further_input_takes_units(const hepcl_table_spec *spec)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (spec->columns[i].names_input_row) return false;
    return true;
}

void scale_values(void *values, size_t count, hepcl_type type, double scale)
{
    float *narrow = values;
    double *wide = values;
    for (size_t i = 0; type == HEPCL_F32 && i < count; i++) narrow[i] = (float)(narrow[i] * scale);
    for (size_t i = 0; type == HEPCL_F64 && i < count; i++) wide[i] *= scale;
}
