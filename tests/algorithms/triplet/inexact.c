/* Both seeders on a device whose divisions and roots are a few units in the last place off, by
   another amount at each place in the machine code. OpenCL allows that. It may flip a cut that is
   on its limit, and must do no more. The function table rewrites the kernels to pose as that
   device. */
#include "runtime/device/context.h"
#include "support/detector.h"
#include "support/seeds.h"
#include "support/shim.h"

#include <ctype.h>
#include <math.h>

/* %= is a number that differs in each copy that the compiler makes of the assembly. */
static const char nudge_source[] =
    "static inline __attribute__((always_inline)) float nudge(void)\n"
    "{\n"
    "    uint place;\n"
    "    __asm__ volatile(\"movl $%=, %0\" : \"=r\"(place));\n"
    "    return 1.0f + ((float)mul_hi(place * place * 0x9E3779B1u, 9u) - 4.0f) * FLT_EPSILON;\n"
    "}\n"
    "#define NUDGED(x) ((x) * _Generic((x) + 0, float: nudge(), float8: nudge(), \\\n"
    "                                  float16: nudge(), default: 1))\n";

/* The kernels' format leaves no blank in an operand, except within brackets. */
static const char *end_of_operand(const char *at)
{
    for (int depth = 0; depth || !strchr(" \n,;)]}", *at); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return at;
}

/* Copies the source, with each divisor and each argument of a root in NUDGED. A divisor that is a
   plain number stays, since the preprocessor may have to evaluate it. */
static void print_nudged(FILE *stream, const char *source)
{
    const char *open_operands[8];
    size_t depth = 0;
    for (const char *at = source; *at;) {
        size_t length = 1;
        const bool divides = !strncmp(at, " / ", 3) || !strncmp(at, " /\n", 3);
        const bool takes_root = !strncmp(at, "sqrt(", 5);
        if (divides) length = 2 + strspn(at + 2, " \n");
        else if (takes_root) length = strlen("sqrt");
        else if (!strncmp(at, "/*", 2)) length = (size_t)(strstr(at, "*/") - at) + 2;
        fwrite(at, 1, length, stream);
        at += length;
        if ((divides || takes_root) && !isdigit((unsigned char)*at)) {
            fputs("(NUDGED(", stream);
            open_operands[depth++] = end_of_operand(at);
        }
        for (; depth && open_operands[depth - 1] == at; depth--) fputs("))", stream);
    }
}

static cl_program create_nudged_program(cl_context context, cl_uint count, const char **texts,
                                        const size_t *lengths, cl_int *code)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    fputs(nudge_source, stream);
    print_nudged(stream, *texts);
    fclose(stream);
    cl_program program =
        shim_table()->CreateProgramWithSource(context, count, (const char **)&text, lengths, code);
    free(text);
    return program;
}

static rig inexact_rig(hepcl_shape shape)
{
    /* A binary that `hepcl compile` has stored would be loaded without the nudge. */
    setenv("HEPCL_CACHE_DIR", "/dev/null/none", 1);
    static opencl_api table;
    table = *shim_table();
    table.CreateProgramWithSource = create_nudged_program;
    const hepcl_context_options options = {
        .size = sizeof options, .shape = shape, .check_memory = true, .junk_byte = 0xA5};
    rig inexact = {0};
    OK(context_create_with(&table, &options, &inexact.context, &error));
#ifndef __x86_64__
    cr_skip_test("the nudge is x86 assembly");
#endif
    const hepcl_device *device = hepcl_context_device(inexact.context);
    if (device->is_gpu || !strstr(device->platform, "Portable Computing"))
        cr_skip_test("only PoCL on a CPU is known to take assembly");
    inexact.queue = rig_new_queue(&inexact);
    return inexact;
}

static reference_point hits[4000];

/* Seeds of `some` whose hits are those of no seed of `all`. */
static size_t gbts_seeds_not_in(hepcl_table *some, hepcl_table *all)
{
    const hepcl_column *sought = hepcl_table_find(some, "hits"),
                       *known = hepcl_table_find(all, "hits");
    size_t absent = 0;
    for (size_t i = 0; i < hepcl_table_rows(some); i++) {
        bool is_known = false;
        for (size_t k = 0; k < hepcl_table_rows(all); k++)
            is_known |= !memcmp((const char *)sought->data + i * sought->stride,
                                (const char *)known->data + k * known->stride, known->stride);
        absent += !is_known;
    }
    return absent;
}

TestShapes(inexact, gbts_keeps_its_seeds)
{
    random_source random = random_stream(20, 0);
    const reference_detector detector = random_detector(&random, 5, 40, 4, 80000, 2);
    hepcl_conditions *conditions = conditions_of(&detector);
    hepcl_table *event = view_of_points(hits, random_points(&random, &detector, 150, 3, hits));
    rig inexact = inexact_rig(shape), exact = rig_in_shape(shape);
    rig_configure(&inexact, settings_from(hepcl_gbts(), ""));
    rig_configure(&exact, settings_from(hepcl_gbts(), ""));
    hepcl_table *got = run_gbts(&inexact, conditions, event).seeds,
                *wanted = run_gbts(&exact, conditions, event).seeds;
    cr_assert_gt(hepcl_table_rows(wanted), 50);
    cr_assert_eq(gbts_seeds_not_in(wanted, got), 0);
    cr_assert_eq(gbts_seeds_not_in(got, wanted), 0);
    cr_assert(!same_bytes(got, wanted), "the nudge has no effect");
}

/* Edges that overflow a group's list are searched for twice. These all lie on the limit of a cut,
   which a larger quotient passes in one case and fails in the other. */
TestShapes(inexact, gbts_edges_on_a_limit_leave_the_graph_sound)
{
    enum { INNER = 40, OUTER = 358, LAST = 2, SPREAD = 64 };
    random_source random = random_stream(20, 0);
    const reference_detector detector = random_detector(&random, 5, 40, 4, 80000, 2);
    const reference_layer *layers[] = {&detector.layers[2], &detector.layers[3],
                                       &detector.layers[detector.layer_count - 1]};
    for (size_t row = 0; row < INNER + OUTER + LAST; row++) {
        const size_t step = (size_t)(row >= INNER) + (row >= INNER + OUTER);
        const double r = layers[step]->ref_coord,
                     shift = step == 1 ? 1e-8 * ((double)(row % SPREAD) - 0.5 * SPREAD) : 0;
        hits[row] = (reference_point){.x = (float)r,
                                      .z = (float)(0.5 * r * (1 + shift)),
                                      .volume_id = 1,
                                      .layer_id = layers[step]->layer_id};
    }
    rig inexact = inexact_rig(shape);
    const char *const limits[] = {"maxAbsTau=0.5", "zMax=0"};
    for (size_t i = 0; i < HEPCL_LENGTH(limits); i++) {
        rig_configure(&inexact, settings_from(hepcl_gbts(), limits[i]));
        const gbts_result got = run_gbts(&inexact, conditions_of(&detector),
                                         view_of_points(hits, INNER + OUTER + LAST));
        cr_assert_gt(got.edge_count, 3072, "%s: the list must overflow", limits[i]);
        const uint32_t *inner = hepcl_table_data(got.edges, "inner"),
                       *outer = hepcl_table_data(got.edges, "outer");
        for (size_t k = 0; k < hepcl_table_rows(got.edges); k++) {
            cr_assert(outer[k] < INNER + OUTER + LAST && inner[k] < outer[k] &&
                      hits[inner[k]].x < hits[outer[k]].x);
            cr_assert(!k || inner[k - 1] < inner[k] ||
                          (inner[k - 1] == inner[k] && outer[k - 1] < outer[k]),
                      "%s: edge %zu is out of order", limits[i], k);
        }
    }
}

static point_list points;

/* Every candidate is a seed, so that no last bit of a weight decides. */
static hepcl_settings *keeping_all(const char *assignments)
{
    return settings_from(hepcl_triplet(),
                         text_of("maxSeedsPerSpM=1e6 maxSeedsPerSpMConf=1e6 %s", assignments));
}

static agreement compare_with_reference(const rig *inexact, const hepcl_settings *settings,
                                        size_t columns)
{
    return compare_with_acts(seeds_of_table(rig_run(inexact, points_view(&points, columns))),
                             reference_triplet(settings, points.at, points.count, points.vertices));
}

/* With variances a bottom may move Acts' window past its own good pairs, and a copy of a bottom
   past those of the original. Neither may hide them. */
TestShapes(inexact, triplet_bottoms_keep_their_order)
{
    rig inexact = inexact_rig(shape);
    hepcl_settings *settings = keeping_all("rMax=250 sigmaScattering=1");
    rig_configure(&inexact, settings);
    size_t common = 0, different = 0;
    for (uint64_t trial = 0; trial < 10; trial++) {
        random_source random = random_stream(21, trial);
        random_event(&random, 60, &points);
        for (size_t i = 0; i < points.count; i++) points.at[i].var_z = i % 2 ? 0.3F : 0;
        add_ties(&random, &points);
        const agreement with = compare_with_reference(&inexact, settings, VARIANCE_COLUMNS);
        common += with.common;
        different += with.missing + with.extra;
    }
    cr_assert_lt(different, common / 1000, "%zu seeds differ, and %zu do not", different, common);
}

/* From the origin, with points at r = 40, 100 and 160 mm times `stretch`. It is bent, because a
   straight track is allowed no kink at all and so lies on the limit of that cut. */
static void add_track(double phi, double cot_theta, double stretch)
{
    for (int layer = 0; layer < 3; layer++) {
        const double r = (40 + 60 * layer) * stretch, azimuth = phi + asin(r / 3000);
        points.at[points.count++] = (space_point){.x = (float)(r * cos(azimuth)),
                                                  .y = (float)(r * sin(azimuth)),
                                                  .z = (float)(r * cot_theta)};
    }
}

enum { FAN_TRACKS = 60 };

/* Their radii lie a few floats to either side of a whole number of millimetres. */
static void add_fan_of_tracks(void)
{
    for (int track = 0; track < FAN_TRACKS; track++)
        add_track(0.1 * track, 0.03 * track - 1, 1 + 4e-8 * (track - 0.5 * FAN_TRACKS));
}

/* These settings cut r into buckets of 1 mm, by which the middles are put in order. */
TestShapes(inexact, triplet_middles_on_the_edge_of_a_bucket_keep_their_seeds)
{
    rig inexact = inexact_rig(shape);
    hepcl_settings *settings = keeping_all("rMax=256 maxPhiBins=1 zMin=-500 zMax=500");
    rig_configure(&inexact, settings);
    add_fan_of_tracks();
    const agreement with = compare_with_reference(&inexact, settings, POSITION_COLUMNS);
    cr_assert(with.common >= FAN_TRACKS && !with.missing && !with.extra,
              "%zu in common, %zu missing, %zu extra", with.common, with.missing, with.extra);
}

/* deltaRMin is below the last place of r. */
TestShapes(inexact, a_triplet_middle_is_not_its_own_partner)
{
    rig inexact = inexact_rig(shape);
    hepcl_settings *settings =
        keeping_all("rMax=250 deltaRMinTop=1e-6 deltaRMinBottom=1e-6 phiBinDeflectionCoverage=8");
    rig_configure(&inexact, settings);
    add_fan_of_tracks();
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(inexact.queue, inexact.processor, points_view(&points, POSITION_COLUMNS),
                        NULL, &job, &error));
    OK(hepcl_job_wait(job, &error));
    cr_assert_eq(counter_named(job, "top_doublets"), FAN_TRACKS);
    cr_assert_eq(counter_named(job, "bottom_doublets"), FAN_TRACKS);
    cr_assert_eq(counter_named(job, "seeds"), FAN_TRACKS);
}

/* Returns whether the middle's ranges of the index take in the crowd. */
static bool reaches_crowd(rig *inexact, const char *key, float value)
{
    rig_configure(inexact, keeping_all(text_of("rMax=250 %s=%.9g", key, value)));
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(inexact->queue, inexact->processor, points_view(&points, POSITION_COLUMNS),
                        NULL, &job, &error));
    OK(hepcl_job_wait(job, &error));
    cr_assert_eq(counter_named(job, "seeds"), 1, "%s is %.9g", key, value);
    const bool reaches = counter_named(job, "partners") > 100;
    hepcl_job_release(job);
    return reaches;
}

/* The plan counts a middle's partners to make room for them. A crowd that is no use to the middle
   lies in one cell of the index, and bisection moves the end of its range onto that cell's edge:
   once the end that a larger quotient moves outwards, and once the one that it moves inwards. */
TestShapes(inexact, the_triplet_search_meets_no_more_partners_than_planned)
{
    static const struct {
        const char *key;
        float crowd_z, short_of_crowd, past_crowd;
    } ends[] = {{"collisionRegionMin", 900, -10, -500}, {"collisionRegionMax", 300, 10, 280}};
    rig inexact = inexact_rig(shape);
    for (size_t i = 0; i < HEPCL_LENGTH(ends); i++) {
        points.count = 0;
        add_track(0, 3, 1);
        while (points.count < 5000)
            points.at[points.count++] = (space_point){.x = 200, .y = -20, .z = ends[i].crowd_z};
        float narrow = ends[i].short_of_crowd, wide = ends[i].past_crowd;
        cr_assert(!reaches_crowd(&inexact, ends[i].key, narrow) &&
                  reaches_crowd(&inexact, ends[i].key, wide));
        while (nextafterf(narrow, wide) != wide) {
            const float between = (narrow + wide) / 2;
            *(reaches_crowd(&inexact, ends[i].key, between) ? &wide : &narrow) = between;
        }
    }
}
