/* Splits the lines of a CMS table, and turns a channel's place into its id. */
#include "algorithms/mahi/import/cms_row.h"

#include "io/numbers.h"

#include <hepcl/status.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ETA, PHI, DEPTH, DETECTOR, FIRST_VALUE };

static size_t first_value(const cms_rows *rows)
{
    return rows->has_no_channels ? 0 : FIRST_VALUE;
}

static hepcl_status fail_field(const cms_rows *rows, size_t field, const char *problem,
                               hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s:%" PRIu64 ": column %zu: '%s' %s",
                      rows->source.path, rows->source.number, field + 1,
                      excerpt_of(rows->fields.at[field]).text, problem);
}

hepcl_status cms_fail_value(const cms_rows *rows, size_t index, const char *problem,
                            hepcl_error *err)
{
    return fail_field(rows, first_value(rows) + index, problem, err);
}

text_span cms_value(const cms_rows *rows, size_t index)
{
    return rows->fields.at[first_value(rows) + index];
}

hepcl_status cms_real(const cms_rows *rows, size_t index, double *out, hepcl_error *err)
{
    const text_span text = cms_value(rows, index);
    if (parse_double(text.begin, text.end, out) && isfinite(*out)) return HEPCL_OK;
    return cms_fail_value(rows, index, "is not a finite number", err);
}

static bool parse_word(text_span text, int base, uint32_t *out)
{
    const bool prefixed = text.end - text.begin > 2 && !strncasecmp(text.begin, "0x", 2);
    uint64_t value = 0;
    const bool parsed = prefixed || base == 16
                            ? parse_hexadecimal(text.begin + 2 * prefixed, text.end, &value)
                            : parse_unsigned(text.begin, text.end, &value);
    *out = (uint32_t)value;
    return parsed && value <= UINT32_MAX;
}

hepcl_status cms_whole(const cms_rows *rows, size_t index, int base, uint32_t *out,
                       hepcl_error *err)
{
    if (parse_word(cms_value(rows, index), base, out)) return HEPCL_OK;
    return cms_fail_value(rows, index, "is not a whole number of 32 bits", err);
}

static hepcl_status read_id(cms_rows *rows, uint32_t detector, hepcl_error *err)
{
    static const struct {
        uint32_t most, shift;
        const char *problem;
    } parts[] = {[ETA] = {511, 10, "is no eta"},
                 [PHI] = {1023, 0, "is no phi"},
                 [DEPTH] = {15, 20, "is no depth"}};
    const bool backward = *rows->fields.at[ETA].begin == '-';
    rows->id = 0x41000000U | detector << 25 | (uint32_t)!backward << 19;
    for (size_t i = ETA; i <= DEPTH; i++) {
        text_span text = rows->fields.at[i];
        text.begin += i == ETA && backward;
        uint32_t value = 0;
        if (!parse_word(text, 10, &value) || !value || value > parts[i].most)
            return fail_field(rows, i, parts[i].problem, err);
        rows->id |= value << parts[i].shift;
    }
    uint32_t last = 0;
    rows->ends_in_id = rows->fields.count > FIRST_VALUE &&
                       parse_word(rows->fields.at[rows->fields.count - 1], 16, &last) &&
                       last == rows->id;
    rows->value_count = rows->fields.count - FIRST_VALUE - rows->ends_in_id;
    return HEPCL_OK;
}

static hepcl_status read_unit(cms_rows *rows, text_span comment, hepcl_error *err)
{
    HEPCL_TRY(fields_split(&rows->fields, comment, ' ', err));
    if (*comment.begin != 'U' || !field_is(rows->fields.at[0], "U")) return HEPCL_OK;
    const size_t last = rows->fields.count > 1;
    if (field_is(rows->fields.at[last], "fC")) rows->unit = UNIT_FC;
    else if (field_is(rows->fields.at[last], "ADC")) rows->unit = UNIT_ADC;
    else return fail_field(rows, last, "is no unit; #U takes fC or ADC", err);
    return HEPCL_OK;
}

static bool is_number(text_span text)
{
    double any = 0;
    return parse_double(text.begin, text.end, &any);
}

/* CMSSW prints the channels of calibration boxes with fewer than three numbers before their kind.
 */
static bool is_calibration_channel(const field_list *fields)
{
    for (size_t i = 0; i < fields->count && i < DETECTOR; i++)
        if (fields->at[i].end - fields->at[i].begin >= 5 &&
            !strncasecmp(fields->at[i].begin, "CALIB", 5))
            return true;
    return false;
}

hepcl_status cms_next(cms_rows *rows, bool *found, hepcl_error *err)
{
    for (*found = false;;) {
        text_span line;
        HEPCL_TRY(lines_next(&rows->source, 0, &line, err));
        if (!line.begin) return HEPCL_OK;
        const text_span comment = line_comment(line);
        if (comment.begin != comment.end) HEPCL_TRY(read_unit(rows, comment, err));
        if (comment.begin || line_is_blank(line)) continue;
        char *remark = memchr(line.begin, '#', (size_t)(line.end - line.begin));
        if (remark) line.end = remark;
        HEPCL_TRY(fields_split(&rows->fields, line, ' ', err));
        const text_span *fields = rows->fields.at;
        rows->value_count = rows->fields.count;
        if ((*found = rows->has_no_channels)) return HEPCL_OK;
        if (is_calibration_channel(&rows->fields)) continue;
        if (rows->fields.count <= DETECTOR ||
            (is_number(fields[ETA]) && is_number(fields[DETECTOR])))
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "%s:%" PRIu64 ": '%s' does not begin with eta, phi, depth and "
                              "detector, with blanks between them",
                              rows->source.path, rows->source.number, excerpt_of(line).text);
        *found = field_is(fields[DETECTOR], "HB") || field_is(fields[DETECTOR], "HE");
        if (*found) return read_id(rows, field_is(fields[DETECTOR], "HB") ? 1 : 2, err);
    }
}
