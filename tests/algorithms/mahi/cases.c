/* The program, and the serial reference, against the output of CMSSW's fit. */
#include "support/calorimeter.h"

#include <math.h>

static const char *const small_cases[] = {"stages", "run3",     "run2",           "mixed",
                                          "edge",   "edge_hpd", "shifted_window", "cc_time"};

typedef struct hit_row {
    reference_hit hit;
    double event, id, fragile;
} hit_row;

static void take_field(hit_row *row, const char *name, double value)
{
    if (!strcmp(name, "event")) row->event = value;
    else if (!strcmp(name, "id")) row->id = value;
    else if (!strcmp(name, "fragile")) row->fragile = value;
    else if (!strcmp(name, "fit")) row->hit.fit = (int)value;
    else if (!strcmp(name, "energy")) row->hit.energy = (float)value;
    else if (!strcmp(name, "time")) row->hit.time = (float)value;
    else if (!strcmp(name, "chi2")) row->hit.chi2 = (float)value;
    else if (!strcmp(name, "energyM0")) row->hit.energy_m0 = (float)value;
    else if (!strcmp(name, "timeM0")) row->hit.time_m0 = (float)value;
    else if (!strcmp(name, "timeLow")) row->hit.earliest_time = (float)value;
    else if (!strcmp(name, "timeHigh"))
        row->hit.latest_time = (float)value, row->hit.has_time_range = true;
    else if (!strcmp(name, "ampPedestal")) row->hit.pedestal = (float)value;
    else if (!strncmp(name, "amp", 3)) row->hit.amplitudes[name[3] - '0'] = (float)value;
}

static hit_row *rows_of(const char *path, size_t *count)
{
    char *rest = (char *)file_contents(path), *header = strsep(&rest, "\n");
    const char *names[32];
    size_t width = 0;
    while (header) names[width++] = strsep(&header, ",");
    hit_row *rows = calloc(strlen(rest) / (2 * width + 1) + 1, sizeof *rows);
    for (*count = 0; *rest; ++*count) {
        rows[*count].hit.time_m0 = NAN;
        for (size_t i = 0; i < width; i++, rest++)
            take_field(&rows[*count], names[i], strtod(rest, &rest));
    }
    return rows;
}

static void expect_hit(const char *folder, const reference_hit *got, const hit_row *wanted)
{
    const char *wrong = hit_difference(got, &wanted->hit, 1);
    if (wanted->fragile)
        wrong = fabsf(got->energy - wanted->hit.energy) <= 0.1 + 0.1 * wanted->hit.energy
                    ? NULL
                    : "energy";
    if (wrong)
        cr_assert_fail("%s: event %.0f, id %.0f: %s differs", folder, wanted->event, wanted->id,
                       wrong);
}

static void expect_program_as_cms(const char *folder, const char *ending)
{
    const char *const shapes[] = {"cpu", "gpu"};
    for (size_t i = 0; i < HEPCL_LENGTH(shapes); i++) {
        const command_result run =
            shell("HEPCL_SHAPE=%s hepcl mahi %s/digis%s --conditions %s -o %s.csv --strict "
                  "--columns event,id,fit,energy,time,chi2,energyM0,timeM0,amp,ampPedestal",
                  shapes[i], folder, ending, folder, shapes[i]);
        cr_assert(run.status == 0 && !strstr(run.messages, "warning"), "%s: %s", folder,
                  run.messages);
    }
    cr_assert_eq(shell("cmp cpu.csv gpu.csv").status, 0, "%s: the shapes differ", folder);
    size_t count = 0, wanted_count = 0;
    hit_row *got = rows_of(scratch_path("cpu.csv"), &count);
    hit_row *wanted = rows_of(text_of("%s/expected%s", folder, ending), &wanted_count);
    cr_assert(count && count == wanted_count);
    for (size_t row = 0; row < count; row++) {
        if (got[row].event != wanted[row].event || got[row].id != wanted[row].id)
            cr_assert_fail("row %zu", row);
        expect_hit(folder, &got[row].hit, &wanted[row]);
    }
    free(got);
    free(wanted);
}

Test(mahi_cases, small_inputs_give_the_rec_hits_of_cmssw)
{
    for (size_t i = 0; i < HEPCL_LENGTH(small_cases); i++)
        expect_program_as_cms(own_data(text_of("mahi/%s", small_cases[i])), ".csv");
}

Test(mahi_cases, the_form_for_amds_gpus_gives_the_same_bytes_with_two_stages_and_either_time)
{
    skip_optimizer();
    const char *const cases[] = {"stages", "cc_time"};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        const char *folder = own_data(text_of("mahi/%s", cases[i]));
        const char *command = text_of("hepcl mahi %s/digis.csv --conditions %s --columns "
                                      "id,status,fit,energy,time,chi2,amp,iterations",
                                      folder, folder);
        succeed(text_of("HEPCL_SHAPE=cpu %s -o cpu.csv && HEPCL_SHAPE=gpu HEPCL_TUNING=amd %s "
                        "-o amd.csv && cmp cpu.csv amd.csv",
                        command, command));
    }
}

Test(mahi_cases, a_whole_detector_gives_the_rec_hits_of_cmssw)
{
    expect_program_as_cms(outside_data("mahi/run3"), ".csv.gz");
    expect_program_as_cms(outside_data("mahi/run2"), ".csv.gz");
}

static void expect_reference_as_cms(const char *folder)
{
    hepcl_conditions *conditions = NULL;
    hepcl_settings *settings = NULL;
    hepcl_reader *reader = NULL;
    OK(hepcl_conditions_read(hepcl_mahi(), &(hepcl_conditions_source){.path = folder}, 1, NULL,
                             NULL, &conditions, &error));
    OK(hepcl_conditions_settings(conditions, 0, settings_from(hepcl_mahi(), ""), &settings,
                                 &error));
    OK(hepcl_reader_open(text_of("%s/digis.csv", folder), hepcl_mahi()->inputs, NULL, &reader,
                         &error));
    const reference_mahi *reference = reference_mahi_make(settings, conditions, 0);
    size_t count = 0, row = 0;
    hit_row *wanted = rows_of(text_of("%s/expected.csv", folder), &count);
    while (row < count) {
        hepcl_table *digis = NULL;
        OK(hepcl_reader_next(reader, &digis, &(hepcl_event_id){0}, &error));
        reference_hit got[64];
        reference_mahi_run(reference, digis, 0, got);
        for (size_t i = 0; i < hepcl_table_rows(digis); i++)
            expect_hit(folder, &got[i], &wanted[row++]);
    }
    cr_assert_gt(count, 0);
    free(wanted);
}

Test(mahi_cases, the_reference_agrees_too)
{
    for (size_t i = 0; i < HEPCL_LENGTH(small_cases); i++)
        expect_reference_as_cms(own_data(text_of("mahi/%s", small_cases[i])));
}

Test(mahi_cases, presets_have_the_values_of_the_cases)
{
    for (int era = 2; era <= 3; era++) {
        const char *preset = shell("hepcl mahi --preset run%d --print-config", era).output;
        cr_assert(strstr(preset, "pulseOffsets"));
        cr_assert_str_eq(
            preset,
            shell("hepcl mahi --conditions %s/run%d --print-config", own_data("mahi"), era).output);
    }
}

Test(mahi_cases, the_offline_preset_times_by_correlation)
{
    cr_assert_str_eq(
        succeed("hepcl mahi --preset run3-offline --print-config").output,
        succeed(text_of("hepcl mahi --conditions %s --print-config", own_data("mahi/cc_time")))
            .output);
}

Test(mahi_cases, pulse_offsets_can_be_set_as_active_bxs)
{
    const char *wanted = succeed("hepcl mahi --print-config --set pulseOffsets=-1,0,1").output;
    cr_assert_str_eq(succeed("hepcl mahi --print-config --set activeBXs=-1,0,1").output, wanted);
    scratch_file("keys.json", "{\"activeBXs\": [-1, 0, 1]}");
    cr_assert_str_eq(succeed("hepcl mahi --print-config --config keys.json").output, wanted);
    const command_result renamed = succeed(text_of(
        "cp -r %s old && cp -r old new && sed -i s/pulseOffsets/activeBXs/ new/conditions.json && "
        "hepcl mahi --conditions new --print-config",
        own_data("mahi/run2")));
    cr_assert_str_eq(renamed.output, succeed("hepcl mahi --conditions old --print-config").output);
}
