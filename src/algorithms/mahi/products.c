/* Derives the tables that the fit reads from the records: the look-up of ids, the ADC's bins and
 * the pulse templates on the host, and the joined channels on the device. */
#include "algorithms/mahi/products.h"

#include "algorithms/mahi/records.h"
#include "base/checks.h"
#include "model/payloads.h"

#include "embedded/mahi.h"

#include <stdlib.h>

_Static_assert(sizeof(hcal_channel) == 256, "whole cache lines");

static hepcl_status payload_of(hepcl_column column, size_t rows, hepcl_payload **out,
                               hepcl_error *err)
{
    return payload_of_columns(&column, 1, rows, NULL, out, err);
}

static hepcl_status make_lookup(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                                hepcl_error *err)
{
    (void)pass;
    id_index index;
    hepcl_status status = id_index_make(*recipe->inputs, QIE_TYPES, &index, err);
    if (status == HEPCL_OK)
        status = payload_of((hepcl_column){"slots", HEPCL_U32, index.slots, 0, 2},
                            (size_t)1 << index.bits, out, err);
    free(index.slots);
    return status;
}

static hepcl_status make_bins(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                              hepcl_error *err)
{
    (void)pass;
    adc_bin bins[2][QIE11_CODES] = {0};
    for (size_t chip = 0; chip < 2; chip++) {
        const hepcl_column *column = record_column(*recipe->inputs, QIE_SHAPES, chip);
        const size_t codes = column ? column->width - 1 : 0;
        for (size_t code = 0; code < codes; code++) {
            const float *edge = (const float *)column->data + code;
            /* The next range starts lower, so its first edge does not end this one's last bin. */
            const bool ends_range = (code + 1) % (codes / ADC_RANGES) == 0;
            const float width = ends_range ? edge[0] - edge[-1] : edge[1] - edge[0];
            bins[chip][code] = (adc_bin){edge[0] + 0.5F * width, width};
        }
    }
    return payload_of((hepcl_column){"bins", HEPCL_F32, bins, 0, 2}, sizeof bins / sizeof(adc_bin),
                      out, err);
}

/* The share of a pulse in the 25 ns from `opens` on. */
static double gate_charge(const float *shape, long length, long opens)
{
    double sum = 0;
    for (long ns = opens < 0 ? 0 : opens; ns < opens + SAMPLE_NS && ns < length; ns++)
        sum += shape[ns];
    return sum;
}

static hepcl_status make_templates(hepcl_pass *pass, const hepcl_recipe *recipe,
                                   hepcl_payload **out, hepcl_error *err)
{
    (void)pass;
    const hepcl_column *shapes = record_column(*recipe->inputs, PULSE_SHAPES, 1);
    const size_t rows = record_rows(*recipe->inputs) * TEMPLATE_ROWS;
    float(*table)[2][TEMPLATE_SAMPLES] = malloc(rows * sizeof *table);
    if (!table) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < rows; row++)
        for (long i = 0; i < TEMPLATE_SAMPLES; i++) {
            const float *shape = (const float *)shapes->data + row / TEMPLATE_ROWS * shapes->width;
            const long opens = (long)(row % TEMPLATE_ROWS) - TEMPLATE_ZERO + SAMPLE_NS * i;
            const double charge = gate_charge(shape, (long)shapes->width, opens);
            table[row][0][i] = (float)charge;
            table[row][1][i] = (float)(gate_charge(shape, (long)shapes->width, opens + 1) - charge);
        }
    const hepcl_status status =
        payload_of((hepcl_column){"gates", HEPCL_F32, table, 0, sizeof *table / sizeof(float)},
                   rows, out, err);
    free(table);
    return status;
}

typedef struct join_tools {
    const channel_kernels *kernels;
    const mahi_products *others;
} join_tools;

static size_t groups_for(const channel_kernels *kernels, const hepcl_payload *payload)
{
    return (record_rows(payload) + kernels->group_size - 1) / kernels->group_size;
}

static hepcl_status make_channels(hepcl_pass *pass, const hepcl_recipe *recipe,
                                  const hepcl_buffer *channels, hepcl_error *err)
{
    (void)err;
    const join_tools *tools = recipe->tools;
    const channel_kernels *kernels = tools->kernels;
    record_maps maps = {0};
    hepcl_argument arguments[QIE_SHAPES + 3] = {[QIE_SHAPES] = HEPCL_VALUE(maps),
                                                HEPCL_BUFFER(tools->others->bins),
                                                HEPCL_BUFFER(channels)};
    for (uint32_t record = 0; record < QIE_SHAPES; record++) {
        hepcl_payload *payload = recipe->inputs[record];
        /* An absent record gets another record's buffer and not null. The kernel never uses it, but
         * NVIDIA's compiler may load from it before testing. */
        arguments[record].buffer =
            record_rows(payload) ? hepcl_pass_upload(pass, payload) : arguments[QIE_TYPES].buffer;
        for (size_t column = 0; column < RECORD_COLUMNS; column++) {
            const hepcl_column *found = record_column(payload, record, column);
            if (found)
                maps.of[record].place[column] =
                    (uint32_t)(found - hepcl_table_column(hepcl_payload_table(payload), 0)) + 1;
        }
        if (record < CHANNEL_RECORDS)
            HEPCL_LAUNCH(pass, kernels->match, groups_for(kernels, payload), 1, arguments[record],
                         HEPCL_VALUE(maps.of[record].place[0]), HEPCL_VALUE(record),
                         HEPCL_BUFFER(tools->others->lookup), HEPCL_VALUE(tools->others->slot_bits),
                         HEPCL_BUFFER(channels));
    }
    hepcl_pass_launch(pass, kernels->join, groups_for(kernels, recipe->inputs[QIE_TYPES]), 1,
                      arguments, HEPCL_LENGTH(arguments));
    return HEPCL_OK;
}

channel_kernels mahi_compile_channels(hepcl_setup *setup)
{
    const hepcl_source *const sources[] = {&mahi_types_h, &mahi_adc_cl, &mahi_channels_cl, NULL};
    const size_t group_size = hepcl_setup_group_size(setup, 64);
    hepcl_program *program = hepcl_setup_program(setup, sources, group_size, NULL);
    return (channel_kernels){hepcl_setup_kernel(setup, program, "mahi_match"),
                             hepcl_setup_kernel(setup, program, "mahi_join"), group_size};
}

static const hepcl_buffer *from_one_record(hepcl_pass *pass, const char *name,
                                           hepcl_host_producer *producer, size_t record)
{
    const hepcl_recipe recipe = {
        .name = name, .inputs = hepcl_pass_payloads(pass) + record, .input_count = 1};
    return hepcl_pass_upload(pass, hepcl_pass_derive(pass, producer, &recipe));
}

mahi_products mahi_derive(hepcl_pass *pass, const channel_kernels *kernels)
{
    const size_t channels = record_rows(hepcl_pass_payloads(pass)[QIE_TYPES]);
    mahi_products made = {.slot_bits = id_index_bits(channels)};
    made.lookup = from_one_record(pass, "id look-up", make_lookup, QIE_TYPES);
    made.bins = from_one_record(pass, "ADC bins", make_bins, QIE_SHAPES);
    made.templates = from_one_record(pass, "templates", make_templates, PULSE_SHAPES);
    const hepcl_recipe recipe = {.name = "channels",
                                 .inputs = hepcl_pass_payloads(pass),
                                 .input_count = TABLE_RECORDS,
                                 .tools = &(join_tools){kernels, &made}};
    made.channels =
        hepcl_pass_derive_on_device(pass, make_channels, &recipe, channels * sizeof(hcal_channel));
    return made;
}
