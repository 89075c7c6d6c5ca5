/* Folders of conditions: our files, CMS's text tables, and what is refused. */
#include "support/fixture.h"

static const char *warnings = "";
static hepcl_conditions *conditions;

static void set_up(void)
{
    succeed(text_of("cp -r %s base && mkdir later", own_data("mahi/mixed")));
}

TestSuite(conditions_files, .init = set_up);

static void note_warning(const char *text, void *data)
{
    (void)data;
    warnings = text_of("%s%s\n", warnings, text);
}

static hepcl_status read_folders(size_t count)
{
    const hepcl_conditions_source folders[] = {{scratch_path("base"), 0},
                                               {scratch_path("later"), hepcl_conditions_key(5, 0)}};
    warnings = "";
    return hepcl_conditions_read(hepcl_mahi(), folders, count, note_warning, NULL, &conditions,
                                 &error);
}

static hepcl_payload *payload_at(const char *record, uint32_t run)
{
    hepcl_payload *payload = NULL;
    OK(hepcl_conditions_find(conditions, record, hepcl_conditions_key(run, 0), &payload, &error));
    return payload;
}

static const char *fit(const char *folders)
{
    return succeed(text_of("hepcl mahi base/digis.csv --set chiSqSwitch=-1 %s", folders)).output;
}

/* Writes a table with a row for each channel; `values` is awk, with c("name") for a column. */
static void write_table(const char *path, const char *heading, const char *values)
{
    succeed(text_of(
        "awk -F, -v CONVFMT=%%.17g -v OFMT=%%.17g 'function c(name) {return $at[name]} "
        "function four(name) {return c(name 0) \" \" c(name 1) \" \" c(name 2) \" \" c(name 3)} "
        "NR == 1 {for (i = 1; i <= NF; i++) at[$i] = i; print \"%s\\n# eta phi dep det\\n 29 1 1 "
        "HF 1\"; next} "
        "{eta = int($1 / 1024) %% 512; print int($1 / 2^19) %% 2 ? eta : -eta, $1 %% 1024, int($1 "
        "/ 2^20) %% 16, "
        "int($1 / 2^25) %% 8 == 1 ? \"HB\" : \"HE\", %s, sprintf(\"%%X\", $1)}' base/channels.csv "
        ">%s",
        heading, values, path));
}

Test(conditions_files, text_tables_give_the_results_of_the_csv)
{
    succeed("mkdir text && cp base/conditions.json text");
    write_table("text/DumpPedestals_Run1.txt", "#U fC", "four(\"pedestal\"), 0, 0, 0, 0");
    write_table("text/EffectivePedestals.txt", "#U fC", "four(\"effPedestal\"), 0, 0, 0, 0");
    write_table(
        "text/HcalPedestalWidths.txt", "#U fC",
        "c(\"width0\")^2, 1, c(\"width1\")^2, 1, 1, c(\"width2\")^2, 1, 1, 1, c(\"width3\")^2");
    write_table("text/EffectivePedestalWidths.txt", "#U fC",
                "c(\"width0\")^2, \"0 0 0 0\", c(\"width1\")^2, \"0 0 0 0\", c(\"width2\")^2, \"0 "
                "0 0 0\", c(\"width3\")^2");
    write_table("text/gains.txt", "", "four(\"gain\")");
    write_table("text/RespCorrs.txt", "", "c(\"respCorr\")");
    write_table("text/QIETypes.txt", "", "c(\"qieType\")");
    write_table("text/QIEData.txt", "",
                "four(\"offset0\"), four(\"offset1\"), four(\"offset2\"), four(\"offset3\"), "
                "four(\"slope0\"), four(\"slope1\"), four(\"slope2\"), four(\"slope3\")");
    write_table("text/RecoParams.txt", "",
                "sprintf(\"0x%x\", c(\"pulseShape\") * 2^18 + 2 * 2^14 + 3), 0, 1");
    write_table("text/SiPMParameters.txt", "",
                "c(\"sipmType\"), c(\"fcByPE\"), 0.1, 0, c(\"noiseCorrelation\")");
    succeed("gzip text/gains.txt && sed -i 's/$/\\r/' text/QIEData.txt");
    cr_assert_str_eq(fit("--conditions text"), fit("--conditions base"));
}

Test(conditions_files, adc_counts_become_charges)
{
    /* The lowest bins of both chips are 1 wide, and that of code 2 is centred at 1.5 or 2. */
    succeed("mkdir counts charges && cp base/conditions.json counts && cp base/conditions.json "
            "charges");
    const char *others = "cut -d, -f1-7,12-15,20- base/channels.csv";
    succeed(text_of("%s >counts/channels.csv; %s >charges/channels.csv", others, others));
    const char *means = "0", *widths = "0";
    for (int i = 0; i < 4; i++) {
        means = text_of("%s, ((c(\"qieType\") ? 2.25 : 1.75) - c(\"offset%d0\")) / c(\"slope%d0\")",
                        means, i, i);
        widths = text_of("%s, (3 / c(\"slope%d0\"))^2%s", widths, i, i < 3 ? ", \"0 0 0 0\"" : "");
    }
    write_table("counts/Pedestals.txt", "#U ADC", "\"2.25 2.25 2.25 2.25 0 0 0 0\"");
    write_table("counts/PedestalWidths.txt", "#U ADC", "\"9 0 9 0 0 9 0 0 0 9\"");
    write_table("charges/Pedestals.txt", "#U fC", text_of("%s, 0, 0, 0, 0", means + 2));
    write_table("charges/PedestalWidths.txt", "#U fC", widths + 2);
    succeed("for f in counts charges; do cp $f/PedestalWidths.txt $f/EffectivePedestalWidths.txt; "
            "hepcl mahi base/digis.csv --set chiSqSwitch=-1 --conditions $f --columns "
            "energyM0,chi2 -o $f.csv; done");
    cr_assert_str_eq(succeed("paste -d, counts.csv charges.csv | awk -F, 'NR > 1 {same += ($1 - "
                             "$3)^2 < 1e-8 * (1 + $1^2) && "
                             "($2 - $4)^2 < 1e-6 * (25 + $2^2)} END {print same}'")
                         .output,
                     "440\n");
}

Test(conditions_files, a_later_folder_replaces_only_what_it_has)
{
    write_table("later/Gains.txt", "", "1, 2, 3, 4");
    scratch_file("later/ChannelQuality.txt",
                 "-1 1 1 HB (hex) 20 43100401\n1 2 1 HB (dec) 16\n1 3 1 HB 8002\n");
    scratch_file("later/conditions.json", "{\"timeSlew\": {\"tmax\": 3}, \"chiSqSwitch\": null}");
    scratch_file("later/LUTCorrs.txt", "");
    OK(read_folders(2));
    cr_assert(strstr(warnings, "LUTCorrs.txt: not read"));
    cr_assert(payload_at("gains", 4) != payload_at("gains", 5) &&
              payload_at("pedestals", 4) == payload_at("pedestals", 5));
    cr_assert_eq(hepcl_table_rows(hepcl_payload_table(payload_at("channelQuality", 4))), 0);
    const hepcl_table *quality = hepcl_payload_table(payload_at("channelQuality", 5));
    cr_assert_arr_eq(hepcl_table_find(quality, "bad")->data, ((uint32_t[]){1, 0, 1}), 12);
    cr_assert_eq(*(const uint32_t *)hepcl_table_find(quality, "id")->data, 0x43100401);
    hepcl_settings *settings = NULL;
    OK(hepcl_conditions_settings(conditions, hepcl_conditions_key(5, 0),
                                 settings_from(hepcl_mahi(), ""), &settings, &error));
    cr_assert(hepcl_settings_get(settings, "timeSlew.tmax") == 3 &&
              hepcl_settings_get(settings, "chiSqSwitch") == -1 &&
              hepcl_settings_get(settings, "dropEmptyPulses") == 0);
}

Test(conditions_files, an_hpd_follows_a_new_pedestal)
{
    succeed("sed -i '1s/^/run,/;2,$s/^/5,/' base/digis.csv && mkdir whole && cp "
            "base/conditions.json whole");
    succeed(
        "awk -F, -v OFS=, 'NR > 1 {for (i = 8; i < 12; i++) {$i += 1; if (!$2) $(i + 4) = $i}} 1' "
        "base/channels.csv >whole/channels.csv && cut -d, -f1,8-11 whole/channels.csv "
        ">later/channels.csv");
    cr_assert_str_eq(fit("--conditions base --conditions later@5"), fit("--conditions whole"));
    cr_assert_str_neq(fit("--conditions base"), fit("--conditions whole"));
}

Test(conditions_files, a_stray_column_is_not_taken_for_the_pulse_shapes)
{
    const char *clean = fit("--conditions base");
    succeed("sed -i '1s/$/,values0/; 2,$s/$/,1/' base/channels.csv");
    cr_assert_str_eq(fit("--conditions base"), clean);
}

Test(conditions_files, bad_files_are_refused_with_their_place)
{
    static const char *const faults[][2] = {
        {"sed -i '3s/,[^,]*$/,0/' channels.csv",
         "channels.csv:3: slope33 is 0, and must be above 0"},
        {"sed -i '4s/,[^,]*$/,/' channels.csv",
         "channels.csv:4: slope33 is nan, and must be a finite"},
        {"sed -i '4s/,[^,]*$/,one/' channels.csv", "channels.csv:4: column 55 (slope33): 'one'"},
        {"sed -i 2p channels.csv", "channels.csv:3: id 11"},
        {"sed -i 1s/gain2/gian2/ channels.csv", "channels.csv:1: no column gain2"},
        {"sed -i 's/\"id\": 207/\"id\": 208/' conditions.json",
         "pulseShape 207 is not among the pulseShapes"},
        {"sed -i s/nonlin2/nonlin4/ conditions.json",
         "SiPMCharacteristics[0]: unknown member 'nonlin4'"},
        {"sed -i s/meanTime/meantime/ conditions.json", "conditions.json: unknown key 'meantime'"},
        {"rm conditions.json", "no file gives the record pulseShapes"},
        {"rm c*", "no file here has conditions"},
        {"echo 1 1 1 HB 1 2 3 4 >Gains.txt", "both give the record gains"},
        {"echo -1 1 1 HB 1 2 3 43100401 >../later/Gains.txt",
         "Gains.txt:1: a row of gains takes 4 values"},
        {"echo 1 1 1 HB 1 2 x 4 >../later/Gains.txt", "Gains.txt:1: column 7: 'x' is not a finite"},
        {"echo 1,1,1,HB,1,2,3,4 >../later/Gains.txt", "does not begin with eta"},
        {"echo 1 1 1 HB 1 2 3 4 >../later/Gains.txt", "has no gain (record gains) in"},
        {"echo 1 1 1 HF 1 2 3 4 >../later/Gains.txt", "no row is of the detector HB or HE"},
        {"echo 1 1 1 HB 1 2 3 4 0 0 0 0 >../later/Pedestals.txt", "the unit is unknown"},
    };
    succeed("mv base clean");
    for (size_t i = 0; i < HEPCL_LENGTH(faults); i++) {
        succeed(text_of("rm -rf base later/* && cp -r clean base && cd base && %s", faults[i][0]));
        const hepcl_status status = read_folders(strstr(faults[i][0], "later") ? 2 : 1);
        cr_assert(status != HEPCL_OK && strstr(error.message, faults[i][1]), "%s: %s", faults[i][0],
                  error.message);
        cr_assert_null(conditions);
    }
}

Test(conditions_files, the_beam_spot_moves_from_run_to_run)
{
    succeed(text_of("cp %s hits.csv && mkdir one two", own_data("triplet/pixel.csv")));
    scratch_file("one/conditions.json", "{\"beamPosX\": 0.5, \"bFieldInZ\": 3}");
    scratch_file("two/conditions.json", "{\"beamPosY\": -1}");
    succeed("{ sed '1s/^/run,/;2,$s/^/9,/' hits.csv; sed '1d;s/^/2,/' hits.csv; } >runs.csv");
    const char *apart =
        succeed("hepcl triplet hits.csv --set beamPosX=0.5 --set bFieldInZ=3 --set beamPosY=-1 | "
                "sed '1s/$/,run/;2,$s/$/,9/'; "
                "hepcl triplet hits.csv --set beamPosX=0.5 --set bFieldInZ=3 | sed '1d;s/$/,2/'")
            .output;
    cr_assert_str_eq(
        succeed("hepcl triplet runs.csv --conditions one --conditions two@7 --batch 2").output,
        apart);
    cr_assert(strstr(succeed("hepcl triplet runs.csv --conditions one --set beamPosX=2").messages,
                     "replace beamPosX = 2 by 0.5"));
    scratch_file("two/conditions.json", "{\"minPt\": 1}");
    expect_failure("hepcl triplet runs.csv --conditions two -o out.csv", 3,
                   "minPt is a setting that cannot change");
}
