/* hepcl tracks without a device: its keys, folders and printed chains. tests/python/test_tracks.py
   runs it on events. */
#include "support/fixture.h"

#include <jansson.h>
#include <math.h>

#define HEADER                                                                                  \
    "volume_id,layer_id,type,ref_coord,min_bound,max_bound,half_depth,sigma_u,sigma_v,x_slant," \
    "x_flat,x_depth,blur,passive,seeding\n"

/* A pipe, four barrels and a disc that seed, and a barrel of strips. */
static void make_folder(void)
{
    succeed("mkdir det");
    scratch_file("det/trackLayers.csv",
                 HEADER "0,0,barrel,20,-900,900,0,0,0,0.002,0,0,0,1,0\n"
                        "8,8,barrel,170,-500,500,3,0.01,0.02,0.01,0,0,0.3,0,1\n"
                        "8,2,barrel,30,-500,500,2,0.01,0.02,0.01,0.02,0,0.3,0,1\n"
                        "8,4,0,70,-500,500,2,0.01,0.02,0.01,0,0,0.3,0,1\n"
                        "8,6,barrel,120,-500,500,2,0.01,0.02,0.01,0,0,0.3,0,1\n"
                        "9,2,endcap,600,30,180,4,0.01,0.02,0.05,0,0,0.3,0,1\n"
                        "13,2,barrel,260,-900,900,4,0.1,3,0.1,0,0,0.3,0,0\n");
    scratch_file("det/conditions.json", "{\"bFieldInZ\": 3, \"energyLoss\": 0.01}");
}

static void add_graph_tables(const char *folder)
{
    scratch_file(text_of("%s/layers.csv", folder),
                 "volume_id,layer_id,gbts_id,type,ref_coord,min_bound,max_bound\n"
                 "8,2,80000,barrel,30,-500,500\n8,4,81000,barrel,70,-500,500\n");
    scratch_file(text_of("%s/connections.txt", folder), "1\n81000 80000\n");
}

static json_t *settings_with(const char *options)
{
    const command_result result = succeed(text_of("hepcl tracks %s --print-config", options));
    cr_assert(!strstr(result.messages, "warning"), "%s", result.messages);
    return json_loads(result.output, 0, NULL);
}

static double key_of(const json_t *settings, const char *step, const char *key)
{
    const json_t *value = json_object_get(json_object_get(settings, step), key);
    cr_assert(value, "%s.%s", step, key);
    return json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
}

#define EXPECT_KEY(settings, step, key, wanted) \
    cr_expect_float_eq(key_of(settings, step, key), wanted, 1e-6 * fabs(wanted), "%s.%s", step, key)

Test(tracks_command, the_triplet_seeders_keys_come_from_the_seeding_layers, .init = make_folder)
{
    const json_t *settings = settings_with("--conditions det --passes displaced --set zRange=100");
    const struct {
        const char *key;
        double value;
    } wanted[] = {{"bFieldInZ", 3},
                  {"minPt", 0.15},
                  {"rMinMiddle", 32.5},
                  {"rMaxMiddle", 166.5},
                  {"deltaRMin", 4},
                  {"deltaRMax", 110},
                  {"rMax", 181},
                  {"zMin", -605},
                  {"collisionRegionMax", 100},
                  {"radLengthPerSeed", 0.03},
                  {"defaultVarR", 2 * 0.015 * 0.015}};
    for (size_t i = 0; i < HEPCL_LENGTH(wanted); i++)
        EXPECT_KEY(settings, "seeds4", wanted[i].key, wanted[i].value);
    cr_assert_eq(
        json_array_size(json_object_get(json_object_get(settings, "seeds4"), "seedingLayers")), 5);
    EXPECT_KEY(settings, "seeds5", "impactMax", 36.0);
    EXPECT_KEY(settings, "seeds5", "rMax", 182.0);
    EXPECT_KEY(settings, "seeds5", "collisionRegionMin", -200.0);
    EXPECT_KEY(settings, "follow5", "displaced", 1.0);
    EXPECT_KEY(settings, "follow1", "minScore", 10.0);
    EXPECT_KEY(settings_with("--conditions det --set bFieldInZ=-0.5"), "seeds4", "minPt", 0.1);
    EXPECT_KEY(settings_with("--conditions det --set bFieldInZ=6"), "seeds4", "minPt",
               0.00017 * 6 * 180);
}

Test(tracks_command, light_passes_stand_in_for_a_graph_without_tables, .init = make_folder)
{
    const char *const seeders = "| grep -o 'gbts\\|triplet' | xargs";
    const char *const cases[][3] = {
        {"full", "triplet triplet triplet triplet\n", "gbts gbts gbts triplet\n"},
        {"fast", "triplet\n", "gbts triplet\n"}};
    for (size_t has_tables = 0; has_tables < 2; has_tables++) {
        if (has_tables) add_graph_tables("det");
        for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
            cr_assert_str_eq(succeed(text_of("hepcl tracks --conditions det --passes %s "
                                             "--print-chain | grep algorithm %s",
                                             cases[i][0], seeders))
                                 .output,
                             cases[i][1 + has_tables]);
    }
}

Test(tracks_command, one_field_and_beam_reach_every_step, .init = make_folder)
{
    add_graph_tables("det");
    const json_t *settings =
        settings_with("--conditions det --set bFieldInZ=-1.5 --set beamPosY=2");
    cr_assert_eq(json_object_size(settings), 9);
    for (void *at = json_object_iter((json_t *)settings); at;
         at = json_object_iter_next((json_t *)settings, at)) {
        if (strcmp(json_object_iter_key(at), "vertices") != 0)
            EXPECT_KEY(settings, json_object_iter_key(at), "bFieldInZ", -1.5);
        EXPECT_KEY(settings, json_object_iter_key(at), "beamPosY", 2.0);
    }
    EXPECT_KEY(settings, "seeds2", "maxCurvature", 0.00045 * 1.5 / 0.4);
    EXPECT_KEY(settings, "seeds4", "rMax", 183.0);

    scratch_file("map.csv", "r,z,br,bz\n0,-100,0,-1\n0,300,0,-3\n50,-100,0,-2\n50,300,0,-4\n");
    settings = settings_with("--conditions det --field-map map.csv --set fieldCentreX=25");
    EXPECT_KEY(settings, "seeds1", "bFieldInZ", -2.0);
    EXPECT_KEY(settings, "seeds4", "bFieldInZ", -2.0);
}

Test(tracks_command, a_measured_beam_overrides_the_key_everywhere_with_one_warning,
     .init = make_folder)
{
    scratch_file("det/conditions.json", "{\"beamPosX\": 0.5}");
    const command_result result =
        succeed("hepcl tracks --conditions det --set beamPosX=1 --print-config 2>said | grep -c "
                "'\"beamPosX\": 0.5'; grep -c warning said");
    cr_assert_str_eq(result.output, "9\n1\n");
}

Test(tracks_command, keys_reach_the_vertices_as_far_as_they_allow, .init = make_folder)
{
    const json_t *settings =
        settings_with("--conditions det --set chi2Max=150 --set vertices.minTracks=3");
    EXPECT_KEY(settings, "follow1", "chi2Max", 150.0);
    EXPECT_KEY(settings, "vertices", "chi2Max", 100.0);
    EXPECT_KEY(settings, "vertices", "minTracks", 3.0);
    expect_failure("hepcl tracks --conditions det --set vertices.chi2Max=150 --print-config", 3,
                   "step vertices");
}

Test(tracks_command, nothing_is_derived_over_the_users_keys)
{
    scratch_file("keys.json", "{\"maxZ0\": 99, \"seeds2\": {\"minPt\": 0.5}, \"minScore\": 7}");
    const json_t *settings =
        settings_with("--preset trackml --config keys.json --set follow2.minScore=null "
                      "--set deltaRMax=300");
    EXPECT_KEY(settings, "seeds1", "minPt", 0.9);
    EXPECT_KEY(settings, "seeds2", "minPt", 0.5);
    EXPECT_KEY(settings, "seeds2", "maxCurvature",
               0.00045 * key_of(settings, "seeds2", "bFieldInZ") / 0.5);
    EXPECT_KEY(settings, "seeds3", "maxZ0", 99.0);
    EXPECT_KEY(settings, "seeds4", "rMax", 304.0);
    EXPECT_KEY(settings, "follow1", "minScore", 7.0);
    EXPECT_KEY(settings, "follow2", "minScore", 25.0);
}

Test(tracks_command, mistakes_are_named, .init = make_folder)
{
    const struct {
        const char *options;
        int status;
        const char *words;
    } cases[] = {
        {"", 2, "--preset trackml, or with --conditions DIR"},
        {"--preset generic", 3, "unknown preset 'generic' for tracks"},
        {"--preset trackml --passes slow", 2, "fast, full or displaced"},
        {"--preset trackml --set zRang=1", 3, "the nearest is 'zRange'"},
        {"--preset trackml --set impactMaxx=1", 3, "the nearest is 'impactMax'"},
        {"--preset trackml --set seeds5.minPt=1", 3, "no step has the key 'seeds5.minPt'"},
        {"--preset trackml --set seeds1.impactMax=1", 3, "step seeds1: unknown key 'impactMax'"},
        {"--preset trackml --set minPt=fast", 3, "minPt takes a number"},
        {"--preset trackml --set bFieldInZ=0", 3, "bFieldInZ is 0"},
        {"--preset trackml --set pass=2", 3, "pass is the chain's to set"},
        {"--conditions det -o det/trackLayers.csv", 2, "would be overwritten"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        expect_failure(text_of("hepcl tracks missing.csv %s", cases[i].options), cases[i].status,
                       cases[i].words);
    succeed("mkdir later few && sed '/^8,[46]/d' det/trackLayers.csv >few/trackLayers.csv");
    add_graph_tables("later");
    expect_failure("hepcl tracks missing.csv --conditions few", 3,
                   "at least 3 barrels must have seeding set, and there are 2");
    expect_failure("hepcl tracks missing.csv --conditions det --conditions later@7", 3,
                   "GBTS's tables begin at run 7");
    expect_failure(
        "rm later/layers.csv; hepcl tracks missing.csv --conditions det --conditions later", 3,
        "connections but not its layers");
}

Test(tracks_command, one_folder_serves_all_four_commands_and_slips_are_still_caught,
     .init = make_folder)
{
    add_graph_tables("det");
    scratch_file("det/field.csv", "r,z,br,bz\n0,-100,0,3\n0,300,0,3\n50,-100,0,3\n50,300,0,3\n");
    scratch_file("det/detectors.csv", "volume_id,layer_id,module_id,cx,rot_xu,rot_xv,rot_yu,rot_yv,"
                                      "rot_zu,rot_zv,pitch_u\n8,2,1,30,0,0,1,0,0,1,0.05\n");
    const char *const commands[] = {"tracks", "follow", "gbts", "triplet"};
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++) {
        const char *command =
            text_of("hepcl %s --conditions det --strict --print-config", commands[i]);
        scratch_file("det/conditions.json", "{\"bFieldInZ\": 3, \"energyLoss\": 0.01}");
        cr_assert(strstr(succeed(command).output, "\"bFieldInZ\": 3"));
        scratch_file("det/conditions.json", "{\"energyLos\": 0.01}");
        expect_failure(command, 3, "unknown key 'energyLos'");
    }
    scratch_file("det/conditions.json", "{}");
    cr_assert_str_eq(succeed("hepcl tracks --conditions det --passes fast --print-chain | grep -c "
                             "'field.csv.*fieldMap\\|detectors.csv.*modules'")
                         .output,
                     "4\n");
    expect_failure("hepcl tracks --conditions det --set bFieldInZ=2 --strict --print-config", 3,
                   "bFieldInZ has no effect");
    expect_failure(
        "sed -i s/endcap/disc/ det/trackLayers.csv; hepcl tracks --conditions det --print-config",
        3, "trackLayers.csv:7: column 3 (type): 'disc' is neither barrel nor endcap");
    expect_failure(
        "mv det/trackLayers.csv det/trakLayers.csv; hepcl tracks --conditions det --print-config",
        3, "seems to give the trackLayers");
}

Test(tracks_command, a_chain_that_no_file_can_hold_is_refused, .init = make_folder)
{
    succeed("mkdir later moved");
    scratch_file("later/conditions.json", "{\"beamPosX\": 0.5}");
    expect_failure("hepcl tracks --conditions det --conditions later@7:2 --print-chain", 3,
                   "its keys change at run 7, block 2");
    scratch_file("later/conditions.json", "{\"fieldMap\": [{\"r\": 0, \"z\": 0, \"br\": 0, \"bz\": "
                                          "1}, {\"r\": 1, \"z\": 0, \"br\": 0, \"bz\": 1},"
                                          " {\"r\": 0, \"z\": 1, \"br\": 0, \"bz\": 1}, {\"r\": 1, "
                                          "\"z\": 1, \"br\": 0, \"bz\": 1}]}");
    expect_failure("hepcl tracks --preset trackml --conditions later --print-chain", 3,
                   "fieldMap has no file of its own");
    succeed("sed s/^13,2,barrel,260/13,2,barrel,261/ det/trackLayers.csv >moved/trackLayers.csv");
    succeed("hepcl tracks --conditions det --conditions moved@7 --print-chain | grep "
            "'moved/trackLayers.csv.*\"run\": 7'");
}
