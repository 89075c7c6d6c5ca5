/* The clustering against its serial reference, on random detectors, events and keys, and on the
   shapes that are hardest for it. Neither the order of the rows nor the shape may change a byte. */
#include "algorithms/clusters/checked_run.h"
#include "simulation/random.h"

#include <math.h>

enum { MOST_MODULES = 300, MOST_MASKS = 200, MOST_EVENTS = 6, MOST_CELLS = 1000000 };

static test_cell cells[MOST_CELLS];
static random_source source;

static int below(int count)
{
    return (int)random_uniform(&source, 0, count);
}

#define ONE_OF(type, ...) \
    ((const type[]){__VA_ARGS__})[below(sizeof((const type[]){__VA_ARGS__}) / sizeof(type))]

static void shuffle(test_cell *first, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        test_cell *other = first + below((int)i + 1), kept = first[i];
        first[i] = *other, *other = kept;
    }
}

/* Returns the hits. Both shapes run, and one of them gets the rows of each event shuffled. */
static hepcl_table *run_both_ways(rig devices[2], const char *keys, hepcl_conditions *conditions,
                                  const uint32_t *offsets, size_t events, const char *label)
{
    hepcl_settings *settings = settings_from(hepcl_clusters(), keys);
    const int first = below(2);
    hepcl_table *view = view_of_cells(cells, offsets, events);
    hepcl_table *hits = run_checked(&devices[first], settings, conditions, view, label);
    for (size_t i = 0; i < events; i++) shuffle(cells + offsets[i], offsets[i + 1] - offsets[i]);
    hepcl_table *again = run_checked(&devices[!first], settings, conditions, view, label);
    cr_assert(same_bytes(hits, again), "%s", label);
    hepcl_table_release(again);
    return hits;
}

static float random_value(double scale, bool is_odd)
{
    if (is_odd && !below(5)) return ONE_OF(float, 0, -0.0F, 1e-42F, NAN, INFINITY, -3e38F, 2e28F);
    /* Eighths add up exactly, so that values may cancel, and meet a threshold. */
    if (is_odd) return (float)(scale * (below(24) - 4) / 8);
    return (float)(scale * exp(random_uniform(&source, -12, 1)));
}

static int random_channel(int channels)
{
    return ONE_OF(int, 0, channels - 1, below(channels), below(channels));
}

/* Cells fall on patches, some of which hang over an edge or lie on a module that does not exist. */
static uint32_t fill_event(test_cell *event, uint32_t count, const module_row *modules,
                           int module_count, double scale, bool is_odd)
{
    const bool is_dense = !below(3);
    for (uint32_t row = 0; row < count;) {
        const module_row *module = &modules[below(module_count)];
        const int u = random_channel((int)channels_along(module->half_u, module->pitch_u)),
                  v = random_channel((int)channels_along(module->half_v, module->pitch_v));
        const int width = ONE_OF(int, 1, 2, 5, 40), length = ONE_OF(int, 1, 3, 12, 300);
        const uint32_t id = module->ids[2] + !below(30);
        for (int left = below(is_dense ? 8 : 400) ? ONE_OF(int, 1, 2, 4, 9, 30)
                                                  : ONE_OF(int, 200, 1500);
             left && row < count; left--)
            event[row++] = (test_cell){{module->ids[0], module->ids[1], id},
                                       u + below(width) - width / 2,
                                       v + below(length) - length / 2,
                                       random_value(scale, is_odd),
                                       (uint32_t)below(1000000)};
    }
    return count;
}

Test(clusters_property, random_cases_agree_with_the_reference)
{
    rig devices[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    size_t hits = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        source = random_stream(seed, 0);
        static module_row modules[MOST_MODULES];
        const int module_count = ONE_OF(int, 1, 2, 7, 64, MOST_MODULES);
        const uint32_t step = ONE_OF(uint32_t, 1, 256, 0x9E3779B1);
        for (int i = 0; i < module_count; i++)
            modules[i] = test_module(ONE_OF(uint32_t, 0, 8, 65535), ONE_OF(uint32_t, 0, 2, 65535),
                                     (uint32_t)i * step, ONE_OF(int, 1, 2, 16, 255, 336, 65535),
                                     ONE_OF(int, 1, 3, 64, 1280, 65535));
        const size_t events = ONE_OF(size_t, 1, 1, 2, MOST_EVENTS);
        const double scale = ONE_OF(double, 1, 1, 0x1p-70, 0x1p14, 0x1p80);
        const bool is_odd = below(2);
        uint32_t offsets[MOST_EVENTS + 1] = {0};
        for (size_t i = 0; i < events; i++)
            offsets[i + 1] =
                offsets[i] + fill_event(cells + offsets[i],
                                        ONE_OF(uint32_t, 0, 1, 30, 255, 256, 257, 3000, 12000),
                                        modules, module_count, scale, is_odd);
        masked_cell masks[MOST_MASKS];
        const size_t mask_count = offsets[events] ? ONE_OF(size_t, 0, 1, MOST_MASKS) : 0;
        for (size_t i = 0; i < mask_count; i++)
            memcpy(&masks[i], &cells[below((int)offsets[events])], sizeof *masks);
        const char *keys =
            text_of("commonCorner=%d useValues=%d keepHitId=%d minCellValue=%.17g "
                    "minClusterCharge=%.17g",
                    below(2), below(6) > 0, below(2), scale * ONE_OF(double, 0, 0, 0.5),
                    scale * ONE_OF(double, 0, 0, 2));
        hepcl_table *found = run_both_ways(
            devices, keys, conditions_with(modules, (size_t)module_count, masks, mask_count),
            offsets, events, text_of("seed %d, %s", (int)seed, keys));
        hits += hepcl_table_rows(found);
        hepcl_table_release(found);
    }
    cr_assert_gt(hits, 40000, "%zu", hits);
}

static void put_cell(uint32_t row, int ch0, int ch1)
{
    cells[row] = (test_cell){{1, 1, 1}, ch0, ch1, (float)random_uniform(&source, 0.5, 1)};
}

/* The first cells lie on a module, and make so many clusters. Code that is quadratic in the cells
   of a module or of a cluster would not come to an end here. */
static void expect_clusters(uint32_t count, int channels, size_t clusters)
{
    rig devices[] = {rig_in_shape(HEPCL_SHAPE_CPU), rig_in_shape(HEPCL_SHAPE_GPU)};
    const module_row module = test_module(1, 1, 1, channels, channels);
    const hepcl_table *hits = run_both_ways(devices, "", conditions_with(&module, 1, NULL, 0),
                                            (const uint32_t[]){0, count}, 1, "one module");
    cr_assert_eq(hepcl_table_rows(hits), clusters);
}

Test(clusters_property, a_spiral_of_a_million_cells_is_one_cluster)
{
    int u = 1000, v = 1000, step_u = 1, step_v = 0;
    for (uint32_t row = 0, turn = 0; row < MOST_CELLS; turn++) {
        for (uint32_t left = 2 + turn / 2 * 2; left && row < MOST_CELLS; left--) {
            put_cell(row++, u, v);
            u += step_u, v += step_v;
        }
        const int turned = -step_v;
        step_v = step_u, step_u = turned;
    }
    expect_clusters(MOST_CELLS, 2000, 1);
}

Test(clusters_property, a_module_that_is_all_on_is_one_cluster)
{
    for (int i = 0; i < 512 * 512; i++) put_cell((uint32_t)i, i / 512, i % 512);
    expect_clusters(512 * 512, 512, 1);
}

Test(clusters_property, dots_in_a_corner_of_a_huge_module_stay_apart)
{
    for (int i = 0; i < 300 * 300; i++) put_cell((uint32_t)i, i / 300 * 2, i % 300 * 2);
    expect_clusters(300 * 300, 65535, (size_t)300 * 300);
}

Test(clusters_property, a_million_repeats_are_one_cell)
{
    for (uint32_t row = 0; row < MOST_CELLS; row++) put_cell(row, 5, row ? 7 : 8);
    expect_clusters(MOST_CELLS, 100, 1);
}
