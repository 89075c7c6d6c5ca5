/* Finds a field by its name in any spelling, and words the errors of that search. */
#include "model/field_set.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/words.h"
#include "model/column_names.h"

#include <ctype.h>
#include <inttypes.h>

typedef enum closeness { UNLIKE, RESPELT, OTHER_CASE, EXACT } closeness;

static closeness closeness_of(const field_set *fields, size_t field, const char *name)
{
    const char *given = fields->names[field];
    if (!given || !is_same_name(given, name)) return UNLIKE;
    if (strcasecmp(given, name) != 0) return RESPELT;
    return fields->shapes && !strcmp(given, name) ? EXACT : OTHER_CASE;
}

hepcl_status field_set_find(const field_set *fields, const char *name, size_t *field,
                            hepcl_error *err)
{
    closeness best = UNLIKE;
    size_t rival = NO_FIELD;
    *field = NO_FIELD;
    for (size_t i = 0; i < fields->count; i++) {
        const closeness found = closeness_of(fields, i, name);
        if (found > best) best = found, *field = i, rival = NO_FIELD;
        else if (found == best && found != UNLIKE && rival == NO_FIELD) rival = i;
    }
    if (rival == NO_FIELD) return HEPCL_OK;
    /* In text a column is easiest to find by its place, and elsewhere by its name. */
    if (fields->shapes)
        hepcl_error_set(err, HEPCL_E_INPUT, "the columns %s and %s could both be %s",
                        fields->names[*field], fields->names[rival], name);
    else
        hepcl_error_set(err, HEPCL_E_INPUT, "columns %zu and %zu are both named %s", *field + 1,
                        rival + 1, name);
    return field_set_fail(fields, err);
}

size_t field_set_width(const field_set *fields, size_t field)
{
    return fields->shapes ? fields->shapes[field].width : 1;
}

static field_value value_of_wide_field(const field_set *fields, const char *name)
{
    const bool has_number = *name && isdigit((unsigned char)name[strlen(name) - 1]);
    for (size_t field = 0; has_number && field < fields->count; field++) {
        const size_t width = fields->names[field] ? field_set_width(fields, field) : 0;
        for (size_t index = 0; width > 1 && index < width; index++)
            if (is_same_name(numbered_name(fields->names[field], index).text, name))
                return (field_value){field, index};
    }
    return (field_value){NO_FIELD, 0};
}

hepcl_status field_set_find_value(const field_set *fields, const char *name, field_value *out,
                                  hepcl_error *err)
{
    out->index = 0;
    HEPCL_TRY(field_set_find(fields, name, &out->field, err));
    if (out->field == NO_FIELD || field_set_width(fields, out->field) > 1)
        *out = value_of_wide_field(fields, name);
    return HEPCL_OK;
}

bool field_set_has_value(const field_set *fields, const char *name)
{
    field_value value;
    return field_set_find_value(fields, name, &value, NULL) != HEPCL_OK || value.field != NO_FIELD;
}

hepcl_status field_set_fail(const field_set *fields, hepcl_error *err)
{
    if (!fields->path) return HEPCL_E_INPUT;
    return fields->line ? failed_in(HEPCL_E_INPUT, err, "%s:%" PRIu64, fields->path, fields->line)
                        : failed_in(HEPCL_E_INPUT, err, "%s", fields->path);
}

static void append_names(const field_set *fields, hepcl_error *err)
{
    enum { MOST_SHOWN = 24 };
    size_t shown = 0;
    for (size_t i = 0; i < fields->count && shown <= MOST_SHOWN; i++) {
        const char *name = fields->names[i];
        if (!name) continue;
        hepcl_error_set(err, HEPCL_E_INPUT, "%s%s %s", err->message, shown ? "," : "",
                        shown < MOST_SHOWN ? excerpt_from(name, strlen(name)).text : "...");
        if (shown++ < MOST_SHOWN && field_set_width(fields, i) > 1)
            hepcl_error_set(err, HEPCL_E_INPUT, "%s (%zu values a row)", err->message,
                            field_set_width(fields, i));
    }
    hepcl_error_set(err, HEPCL_E_INPUT, "%s%s%s", err->message, shown ? "" : " no column at all",
                    fields->advice ? fields->advice : "");
}

hepcl_status field_set_lack(const field_set *fields, const char *name, const char *purpose,
                            hepcl_error *err)
{
    if (fields->is_blank) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_INPUT, "no column %s%s; the %s has", name, purpose,
                    fields->holder);
    if (err) append_names(fields, err);
    return field_set_fail(fields, err);
}
