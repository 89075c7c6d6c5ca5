/* The hooks through which the algorithms warn of a run, called as a stream calls them. tests/cli
   checks the wording of each warning. */
#include "support/fixture.h"

enum { MOST_RECORDS = 32 };

static const char *warnings = "";

static void keep_warning(const hepcl_review *review, bool is_doubt, const char *text)
{
    (void)review;
    warnings = text_of("%s%s: %s\n", warnings, is_doubt ? "doubt" : "remark", text);
}

static hepcl_payload *payloads[MOST_RECORDS];
static uint64_t counters[HEPCL_MAX_COUNTERS];

static hepcl_review review_of(const hepcl_algorithm *algorithm, const char *keys)
{
    warnings = "";
    return (hepcl_review){.size = sizeof(hepcl_review),
                          .settings = settings_from(algorithm, keys),
                          .preset = settings_from(algorithm, ""),
                          .payloads = payloads,
                          .input_rows = 3,
                          .counters = counters,
                          .warn = keep_warning};
}

static void set_counter(const hepcl_algorithm *algorithm, const char *name, uint64_t value)
{
    size_t place = 0;
    while (strcmp(algorithm->counters[place], name) != 0) place++;
    counters[place] = value;
}

/* Three hits on the first barrels of TrackML, in metres, as doubles in an array of structs. */
static const hepcl_table *event_in_metres(void)
{
    static const double hits[][5] = {{0.032, 0, 0, 8, 2}, {0.072, 0, 0, 8, 4}, {0.116, 0, 0, 8, 6}};
    const char *const names[] = {"x", "y", "z", "volume_id", "layer_id"};
    hepcl_column columns[HEPCL_LENGTH(names)];
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        columns[i] = (hepcl_column){names[i], HEPCL_F64, &hits[0][i], sizeof *hits, 1};
    hepcl_table *event = NULL;
    OK(hepcl_table_view(columns, HEPCL_LENGTH(columns), HEPCL_LENGTH(hits), &event, &error));
    return event;
}

Test(review_hooks, the_seeders_name_the_unit_from_the_event_and_the_empty_stage_without_one)
{
    const struct {
        const hepcl_algorithm *algorithm;
        const char *keys, *first_counter, *second_counter;
    } seeders[] = {{hepcl_triplet(), "", "points", "middles"},
                   {hepcl_gbts(), "useTrackmlTables=true", "nodes", "edges"}};
    for (size_t i = 0; i < HEPCL_LENGTH(seeders); i++) {
        const hepcl_algorithm *algorithm = seeders[i].algorithm;
        hepcl_review review = review_of(algorithm, seeders[i].keys);
        memset(counters, 0, sizeof counters);
        set_counter(algorithm, seeders[i].first_counter, 3);
        algorithm->review_results(&review);
        cr_assert(strstr(warnings, "remark: no seed: ") &&
                      strstr(warnings, text_of("counter %s is 0\n", seeders[i].second_counter)),
                  "%s", warnings);

        warnings = "";
        review.event = event_in_metres();
        algorithm->review_results(&review);
        cr_assert(strstr(warnings, "doubt: ") && strstr(warnings, "0.032 to 0.116") &&
                      strstr(warnings, "in m and not in mm") && !strstr(warnings, "remark"),
                  "%s", warnings);

        warnings = "";
        review.output_rows = 1;
        algorithm->review_results(&review);
        cr_assert_str_empty(warnings);
    }
}

Test(review_hooks, gbts_lists_the_volumes_of_its_layers_if_they_fit)
{
    const hepcl_algorithm *gbts = hepcl_gbts();
    uint32_t volumes[3] = {0};
    size_t count = 0;
    hepcl_review review = review_of(gbts, "useTrackmlTables=true");
    OK(gbts->list_volumes(&review, volumes, 3, &count, &error));
    cr_assert(count == 3 && volumes[0] == 8 && volumes[1] == 9 && volumes[2] == 7);
    OK(gbts->list_volumes(&review, volumes, 2, &count, &error));
    cr_assert_eq(count, 0);

    review = review_of(gbts, "");
    FAILS(gbts->list_volumes(&review, volumes, 3, &count, &error), HEPCL_E_CONDITIONS,
          "name the detector's layers with --layers");
    OK(hepcl_gbts_trackml_payload("layers", &payloads[0], &error));
    FAILS(gbts->list_volumes(&review, volumes, 3, &count, &error), HEPCL_E_CONDITIONS,
          "name the detector's connections with --connections");
}

Test(review_hooks, gbts_doubts_connections_only_if_none_is_in_use)
{
    hepcl_review review = review_of(hepcl_gbts(), "useTrackmlTables=true");
    hepcl_gbts()->review_conditions(&review);
    cr_assert_str_empty(warnings);
    review = review_of(hepcl_gbts(), "useTrackmlTables=true lrtMode=true");
    hepcl_gbts()->review_conditions(&review);
    cr_assert(strstr(warnings, "doubt: the preset trackml: with this lrtMode"), "%s", warnings);
}

static const char *mahi_warnings(const char *keys, uint64_t shifted)
{
    const hepcl_review review = review_of(hepcl_mahi(), keys);
    set_counter(hepcl_mahi(), "digis", 3);
    set_counter(hepcl_mahi(), "shifted_offsets", shifted);
    hepcl_mahi()->review_results(&review);
    return warnings;
}

Test(review_hooks, mahi_doubts_a_shift_of_all_digis_or_of_the_offsets_that_the_user_chose)
{
    cr_assert(strstr(mahi_warnings("", 3), "for all digis"));
    cr_assert_str_empty(mahi_warnings("", 1));
    cr_assert_str_empty(mahi_warnings("pulseOffsets=-1,0", 0));
    cr_assert(strstr(mahi_warnings("pulseOffsets=-1,0", 1), "for some digis"));

    size_t record = 0;
    while (strcmp(hepcl_mahi()->records[record].name, "pulseOffsets") != 0) record++;
    hepcl_table *view = NULL;
    const double offsets[] = {-1, 0};
    OK(hepcl_table_view(&(hepcl_column){"pulseOffsets", HEPCL_F64, offsets, 0, 2}, 1, 1, &view,
                        &error));
    OK(hepcl_payload_create(view, &payloads[record], &error));
    cr_assert_str_empty(mahi_warnings("pulseOffsets=-1,0", 1));
    cr_assert(strstr(mahi_warnings("pulseOffsets=-2,-1,0", 1), "for some digis"));
}
