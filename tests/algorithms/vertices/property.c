/* The vertex finder against its serial reference, byte for byte, on random events and keys. */
#include "reference/vertices.h"
#include "support/fixture.h"
#include "validation/reference.h"

#include <math.h>

enum { MOST_EVENTS = 6, MOST_TRACKS = 12000 };

static perigee tracks[MOST_TRACKS];

typedef struct found_tables {
    hepcl_table *vertices, *links;
} found_tables;

static found_tables find_vertices(const rig *device, const uint32_t *offsets, size_t events)
{
    hepcl_table *input = NULL;
    OK(view_of_perigees(tracks, offsets[events], &input, &error));
    OK(hepcl_table_set_events(input, offsets, events, &error));
    const hepcl_output outputs[] = {{"vertices"}, {"links"}};
    const hepcl_job_options options = {sizeof options, .outputs = outputs, .output_count = 2};
    hepcl_job *job = NULL;
    found_tables found;
    OK(hepcl_job_submit(device->queue, device->processor, input, &options, &job, &error));
    OK(hepcl_job_result(job, "vertices", &found.vertices, &error));
    OK(hepcl_job_result(job, "links", &found.links, &error));
    hepcl_job_release(job);
    return found;
}

/* The members of the structs are the table's columns, of four bytes each. */
static bool has_rows(const hepcl_table *table, size_t event, const void *structs, size_t count,
                     size_t size)
{
    const uint32_t *offsets = hepcl_table_offsets(table) + event;
    bool same = offsets[1] - offsets[0] == count;
    for (size_t i = 0; same && i < size / 4; i++)
        for (size_t row = 0; row < count; row++)
            same &= !memcmp((const uint32_t *)hepcl_table_column(table, i)->data + *offsets + row,
                            (const char *)structs + row * size + 4 * i, 4);
    return same;
}

/* Returns the number of vertices. */
static size_t expect_as_reference(rig *shapes, hepcl_settings *settings, const uint32_t *offsets,
                                  size_t events, const char *label)
{
    static reference_vertex vertices[MOST_TRACKS];
    static reference_link links[MOST_TRACKS];
    found_tables found[2];
    for (size_t shape = 0; shape < HEPCL_LENGTH(found); shape++) {
        rig_configure(&shapes[shape], settings);
        found[shape] = find_vertices(&shapes[shape], offsets, events);
    }
    for (size_t event = 0; event < events; event++) {
        const size_t rows = offsets[event + 1] - offsets[event];
        const size_t count =
            reference_vertices(settings, tracks + offsets[event], rows, vertices, links);
        for (size_t shape = 0; shape < HEPCL_LENGTH(found); shape++)
            cr_assert(has_rows(found[shape].vertices, event, vertices, count, sizeof *vertices) &&
                          has_rows(found[shape].links, event, links, rows, sizeof *links),
                      "%s, event %zu, shape %zu", label, event, shape);
    }
    return hepcl_table_rows(found->vertices);
}

static size_t random_index(random_source *random, size_t count)
{
    return (size_t)random_uniform(random, 0, (double)count);
}

static double random_scale(random_source *random, double least, double most)
{
    return exp(random_uniform(random, log(least), log(most)));
}

/* Each key keeps its default in half of the cases. */
static hepcl_settings *random_keys(random_source *random, collision_model *model)
{
    static const struct {
        const char *name;
        double least, most;
    } scales[] = {{"beamSigmaX", 1e-3, 3},  {"beamSigmaY", 1e-3, 3},    {"zRange", 20, 3000},
                  {"cellSize", 2e-3, 2},    {"seedErrorMax", 0.05, 10}, {"errorMax", 0.1, 10},
                  {"chi2Max", 2, 100},      {"background", 1e-6, 10},   {"vertexCost", 0.01, 3},
                  {"mergeSigmas", 0.1, 20}, {"mergeFloor", 1e-4, 1},    {"ptMax", 0.5, 1e5}};
    hepcl_settings *settings = settings_from(hepcl_vertices(), "");
#define MAYBE_SET(key, value) \
    if (random_uniform(random, 0, 1) < 0.5) OK(hepcl_settings_set(settings, key, value, &error))
    for (size_t i = 0; i < HEPCL_LENGTH(scales); i++)
        MAYBE_SET(scales[i].name, random_scale(random, scales[i].least, scales[i].most));
    MAYBE_SET("beamPosX", random_normal(random, 1));
    MAYBE_SET("beamPosY", random_normal(random, 1));
    MAYBE_SET("beamPosZ", random_normal(random, 100));
    MAYBE_SET("beamConstraint", 0);
    MAYBE_SET("passes", floor(random_uniform(random, 0, 9)));
    MAYBE_SET("minTracks", floor(random_uniform(random, 1, 6)));
#undef MAYBE_SET
#define KEY(name) hepcl_settings_get(settings, name)
    *model = (collision_model){{KEY("beamPosX"), KEY("beamPosY"), KEY("beamPosZ")},
                               {KEY("beamSigmaX"), KEY("beamSigmaY"), random_scale(random, 2, 100)},
                               random_scale(random, 2, 60)};
#undef KEY
    return settings;
}

static void spoil_some_values(random_source *random, size_t count)
{
    const float odd[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e-12F, 0.002F, 3.1415F, 6.9F, 99, 1e30F};
    for (size_t row = 0; row < count; row++) {
        if (random_uniform(random, 0, 1) > 0.05) continue;
        const size_t member = random_index(random, sizeof *tracks / sizeof(float));
        const size_t choice = random_index(random, HEPCL_LENGTH(odd) + 3);
        if (choice < HEPCL_LENGTH(odd)) ((float *)&tracks[row])[member] = odd[choice];
        else tracks[row] = tracks[row / 2];
    }
}

Test(vertices_property, random_events_and_keys_give_the_bytes_of_the_reference)
{
    const uint32_t sizes[] = {0, 1, 2, 7, 15, 16, 17, 63, 255, 256, 257, 700, 1500};
    rig shapes[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    size_t vertices = 0;
    for (size_t number = 0; number < 150; number++) {
        random_source random = random_stream(17, number);
        collision_model model;
        hepcl_settings *settings = random_keys(&random, &model);
        const size_t events = 1 + number % MOST_EVENTS;
        uint32_t offsets[MOST_EVENTS + 1] = {0};
        for (size_t event = 0; event < events; event++) {
            const uint32_t rows = sizes[random_index(&random, HEPCL_LENGTH(sizes))];
            simulate_collisions(&model, &random, tracks + offsets[event], rows);
            offsets[event + 1] = offsets[event] + rows;
        }
        spoil_some_values(&random, offsets[events]);
        vertices +=
            expect_as_reference(shapes, settings, offsets, events, text_of("case %zu", number));
    }
    cr_assert_gt(vertices, 3000);
}

Test(vertices_property, more_centres_than_local_memory_holds_give_the_bytes_of_the_reference)
{
    rig shapes[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    random_source random = random_stream(18, 0);
    const collision_model model = {.sigmas = {0.0125, 0.0125, 400}, .mean_tracks = 5};
    simulate_collisions(&model, &random, tracks, MOST_TRACKS);
    hepcl_settings *settings = settings_from(hepcl_vertices(), "zRange=1500 cellSize=0.1 passes=3");
    cr_assert_gt(expect_as_reference(shapes, settings, (uint32_t[]){0, MOST_TRACKS}, 1, "large"),
                 1000);
}

Test(vertices_property, the_known_answer_is_that_of_the_reference)
{
    rig shapes[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    const known_answer *known = reference_named("vertices")->answers;
    known_case job;
    OK(known_case_open(hepcl_vertices(), known, &job, &error));
    const hepcl_table *event = hepcl_payload_table(job.event);
    const uint32_t rows = (uint32_t)hepcl_table_rows(event);
    for (size_t i = 0; hepcl_table_column(event, i); i++)
        for (size_t row = 0; row < rows; row++)
            ((float *)&tracks[row])[i] = ((const float *)hepcl_table_column(event, i)->data)[row];
    cr_assert_eq(expect_as_reference(shapes, job.settings, (uint32_t[]){0, rows}, 1, "known"),
                 known->result.rows);
}
