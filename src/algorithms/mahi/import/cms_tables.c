/* Turns CMS's text tables into MAHI's records. */
#include "algorithms/mahi/import/cms_tables.h"

#include "algorithms/mahi/import/cms_row.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Fills the columns of the store's last row that follow the id, in the order of the record's spec.
 */
typedef hepcl_status row_taker(const cms_rows *row, const row_store *store, hepcl_error *err);

static hepcl_status take_reals(const cms_rows *row, size_t first, const row_store *store,
                               size_t column, hepcl_error *err)
{
    for (size_t i = 0; i < store->columns[column].width; i++) {
        double value = 0;
        HEPCL_TRY(cms_real(row, first + i, &value, err));
        ((float *)rows_last(store, column))[i] = (float)value;
    }
    return HEPCL_OK;
}

static hepcl_status take_unit(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    *(uint32_t *)rows_last(store, 2) = row->unit == UNIT_ADC;
    if (row->unit != UNIT_UNSTATED) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "%s:%" PRIu64 ": the unit is unknown; begin the file with #U fC or #U ADC",
                      row->source.path, row->source.number);
}

static hepcl_status take_values(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    return take_reals(row, 0, store, 1, err);
}

static hepcl_status take_pedestals(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    HEPCL_TRY(take_values(row, store, err));
    return take_unit(row, store, err);
}

static hepcl_status take_widths(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    for (size_t i = 0; i < 4; i++) {
        const size_t diagonal = row->value_count >= 16 ? 5 * i : i * (i + 3) / 2;
        double variance = 0;
        HEPCL_TRY(cms_real(row, diagonal, &variance, err));
        if (variance < 0) return cms_fail_value(row, diagonal, "is a negative variance", err);
        ((float *)rows_last(store, 1))[i] = (float)sqrt(variance);
    }
    return take_unit(row, store, err);
}

static hepcl_status take_qie_data(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    HEPCL_TRY(take_values(row, store, err));
    return take_reals(row, 16, store, 2, err);
}

static hepcl_status take_type(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    return cms_whole(row, 0, 10, rows_last(store, 1), err);
}

static hepcl_status take_reco_params(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    /* In packing scheme 1, CMSSW ignores the two packed words and reads their parts behind the id.
     */
    enum { PARAM1, PARAM2, SAMPLES_TO_ADD = 7, PULSE_SHAPE, PACKING_SCHEME = 18 };
    uint32_t *shape = rows_last(store, 1), *samples = rows_last(store, 2), scheme = 0, packed = 0;
    if (row->value_count > PACKING_SCHEME)
        HEPCL_TRY(cms_whole(row, PACKING_SCHEME, 10, &scheme, err));
    if (scheme > 1)
        return cms_fail_value(row, PACKING_SCHEME, "is no packing scheme; there are 0 and 1", err);
    if (scheme) {
        HEPCL_TRY(cms_whole(row, SAMPLES_TO_ADD, 10, samples, err));
        return cms_whole(row, PULSE_SHAPE, 10, shape, err);
    }
    HEPCL_TRY(cms_whole(row, PARAM1, 10, &packed, err));
    *shape = packed >> 18 & 0x1FF;
    *samples = packed >> 14 & 0xF;
    /* The oldest tables have the first sample and the number of samples, unpacked. */
    return packed < 10 ? cms_whole(row, PARAM2, 10, samples, err) : HEPCL_OK;
}

/* The row has the type, the pixels, three terms of the saturation, and three values more. */
static hepcl_status take_characteristics(const cms_rows *row, const row_store *store,
                                         hepcl_error *err)
{
    for (size_t term = 1; term <= 3; term++) HEPCL_TRY(take_reals(row, 1 + term, store, term, err));
    return cms_whole(row, 0, 10, rows_last(store, 0), err);
}

static hepcl_status take_sipm(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    HEPCL_TRY(take_type(row, store, err));
    HEPCL_TRY(take_reals(row, 1, store, 2, err));
    return take_reals(row, 4, store, 3, err);
}

static hepcl_status take_quality(const cms_rows *row, const row_store *store, hepcl_error *err)
{
    enum { OFF = 1 << 0, MASKED = 1 << 1, DEAD = 1 << 5 };
    const bool decimal = field_is(cms_value(row, 0), "(dec)");
    const bool has_base = row->value_count > 1 && (decimal || field_is(cms_value(row, 0), "(hex)"));
    uint32_t bits = 0;
    HEPCL_TRY(cms_whole(row, has_base, decimal ? 10 : 16, &bits, err));
    *(uint32_t *)rows_last(store, 1) = (bits & (OFF | MASKED | DEAD)) != 0;
    return HEPCL_OK;
}

typedef struct table_form {
    const char *record;
    row_taker *take;
    size_t columns;   /* of the record's spec that it fills */
    size_t counts[2]; /* the numbers of values that a row may have; SIZE_MAX for any more */
} table_form;

static const table_form forms[] = {
    {"pedestals", take_pedestals, 3, {4, 8}},
    {"effectivePedestals", take_pedestals, 3, {4, 8}},
    {"pedestalWidths", take_widths, 3, {10, 16}},
    {"effectivePedestalWidths", take_widths, 3, {10, 16}},
    {"gains", take_values, 2, {4, 4}},
    {"respCorrs", take_values, 2, {1, 1}},
    {"qieData", take_qie_data, 3, {32, 32}},
    {"qieTypes", take_type, 2, {1, 1}},
    {"recoParams", take_reco_params, 3, {2, SIZE_MAX}},
    {"sipmParameters", take_sipm, 4, {5, 5}},
    {"channelQuality", take_quality, 2, {1, 2}},
    {"SiPMCharacteristics", take_characteristics, 4, {8, 8}},
};

static const table_form *form_of(const char *record)
{
    for (size_t i = 0; i < HEPCL_LENGTH(forms); i++)
        if (!strcmp(forms[i].record, record)) return &forms[i];
    return NULL;
}

/* A file of characteristics may also be CSV under the same name, with a header and four values. */
bool is_cms_table(const char *record, const char *path, bool is_named_as_csv)
{
    const table_form *form = is_named_as_csv ? NULL : form_of(record);
    if (!form || form->take != take_characteristics) return form;
    cms_rows row = {.has_no_channels = true};
    bool found = false;
    const bool is_cms = lines_open(&row.source, path, NULL) == HEPCL_OK &&
                        cms_next(&row, &found, NULL) == HEPCL_OK && found &&
                        row.value_count >= form->counts[0] &&
                        cms_real(&row, 0, &(double){0}, NULL) == HEPCL_OK;
    lines_close(&row.source);
    free(row.fields.at);
    return is_cms;
}

/* A row may have one value more, since older dumps end it with an id of another scheme. */
static hepcl_status check_count(const cms_rows *row, const table_form *form, hepcl_error *err)
{
    const size_t count = row->value_count;
    bool fits = form->counts[1] == SIZE_MAX && count >= form->counts[0];
    for (size_t i = 0; i < 2 && count; i++)
        fits |= count == form->counts[i] || (count - 1 == form->counts[i] && !row->ends_in_id);
    if (fits) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s:%" PRIu64 ": a row of %s takes %zu",
                    row->source.path, row->source.number, form->record, form->counts[0]);
    if (err && form->counts[1] != form->counts[0] && form->counts[1] != SIZE_MAX)
        hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s or %zu", err->message, form->counts[1]);
    if (err)
        hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s values%s, and this has %zu", err->message,
                        row->has_no_channels ? "" : " after the detector", count);
    return HEPCL_E_CONDITIONS;
}

static hepcl_status read_rows(const interval_files *files, cms_rows *row,
                              const hepcl_record_spec *record, row_store *store, hepcl_error *err)
{
    const table_form *form = form_of(record->name);
    row->has_no_channels = form->take == take_characteristics;
    for (size_t i = 0; i < form->columns; i++)
        rows_add_column(store, record->columns[i].name, record->columns[i].type,
                        record->columns[i].width);
    for (bool found = false;;) {
        HEPCL_TRY(cms_next(row, &found, err));
        if (!found) break;
        HEPCL_TRY(check_count(row, form, err));
        HEPCL_TRY(interval_check_size(&row->source, store->rows + 1, form->counts[0], err));
        HEPCL_TRY(rows_append(store, row->source.number, err));
        *(uint32_t *)rows_last(store, 0) = row->id;
        HEPCL_TRY(form->take(row, store, err));
        if (!row->ends_in_id && !row->has_no_channels)
            lines_warn_if_cut_off(&row->source, files->warnings);
    }
    if (store->rows || form->take == take_quality) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: no row is of the detector HB or HE",
                      row->source.path);
}

hepcl_status read_cms_table(interval_files *files, const char *path, size_t record,
                            hepcl_error *err)
{
    cms_rows row = {0};
    row_store store = {0};
    hepcl_status status = lines_open(&row.source, path, err);
    if (status == HEPCL_OK)
        status = read_rows(files, &row, &files->algorithm->records[record], &store, err);
    if (status == HEPCL_OK) status = interval_put_rows(files, record, &store, path, err);
    lines_close(&row.source);
    free(row.fields.at);
    rows_free(&store);
    return status;
}
