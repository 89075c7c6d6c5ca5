/* Reads triplet seeds from tables and files, and compares them with the reference's and Acts'. */
#include "support/seeds.h"

#include <math.h>

seed_list seeds_of_table(hepcl_table *table)
{
#define AT(type, name) ((const type *)hepcl_table_data(table, name))[i]
    seed_list seeds = {0};
    for (size_t i = 0; i < hepcl_table_rows(table); i++)
        seed_list_add(&seeds,
                      (seed){AT(uint32_t, "bottom"), AT(uint32_t, "middle"), AT(uint32_t, "top"),
                             AT(float, "quality"), AT(float, "vertex_z"), AT(float, "phi"),
                             AT(float, "theta"), AT(float, "qop")});
    return seeds;
}

seed_list seeds_of_file(const char *path)
{
    char *rest = (char *)file_contents(path);
    if (!rest) cr_assert_fail("cannot read %s", path);
    const char *header = strsep(&rest, "\n");
    const int skipped = !strncmp(header, "event,", strlen("event,"));
    seed_list seeds = {0};
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        double values[9] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
        for (size_t i = 0; line && i < HEPCL_LENGTH(values); i++)
            values[i] = strtod(strsep(&line, ","), NULL);
        const double *v = values + skipped;
        seed_list_add(&seeds, (seed){(uint32_t)v[0], (uint32_t)v[1], (uint32_t)v[2], (float)v[3],
                                     (float)v[4], v[5], v[6], v[7]});
    }
    return seeds;
}

static int compare_rows(const void *left, const void *right)
{
    const seed *a = left, *b = right;
    if (a->middle != b->middle) return a->middle < b->middle ? -1 : 1;
    if (a->bottom != b->bottom) return a->bottom < b->bottom ? -1 : 1;
    return (a->top > b->top) - (a->top < b->top);
}

/* Returns true if each value is within its tolerance. A value that is NaN in `wanted` is not
   checked, since its file lacked the column; one that is NaN only in `got` fails. */
static bool is_precise(const seed *got, const seed *wanted)
{
#define NEAR(field, difference, most) (isnan(wanted->field) || fabs((double)(difference)) <= (most))
    return NEAR(quality, got->quality - wanted->quality, 0.01) &&
           NEAR(vertex_z, got->vertex_z - wanted->vertex_z, 0.005) &&
           NEAR(phi, remainder(got->phi - wanted->phi, 2 * M_PI), 1e-4) &&
           NEAR(theta, got->theta - wanted->theta, 1e-4) && NEAR(qop, got->qop - wanted->qop, 1e-3);
}

size_t expect_as_reference(const rig *test_rig, const hepcl_settings *settings,
                           const point_list *points, size_t columns, const char *label)
{
    hepcl_table *table = seed_points(test_rig, points, columns);
    const seed_list got = seeds_of_table(table);
    const seed_list wanted =
        reference_triplet(settings, points->at, points->count, points->vertices);
    for (size_t i = 0; i < got.count && i < wanted.count; i++) {
        const seed *a = &got.at[i], *b = &wanted.at[i];
        if (compare_rows(a, b) || a->quality != b->quality || a->vertex_z != b->vertex_z ||
            !is_precise(a, b))
            cr_assert_fail(
                "%s, seed %zu: got %u %u %u %.9g %.9g %g %g %g, wanted %u %u %u %.9g %.9g %g %g %g",
                label, i, a->bottom, a->middle, a->top, a->quality, a->vertex_z, a->phi, a->theta,
                a->qop, b->bottom, b->middle, b->top, b->quality, b->vertex_z, b->phi, b->theta,
                b->qop);
    }
    cr_assert_eq(got.count, wanted.count, "%s: %zu seeds, wanted %zu", label, got.count,
                 wanted.count);
    free(got.at);
    free(wanted.at);
    hepcl_table_release(table);
    return got.count;
}

/* Counts the seeds that have no rival of the same middle and quality, so that no tie explains them.
 */
static size_t count_untied(seed_list seeds, seed_list rivals)
{
    size_t untied = 0;
    for (size_t i = 0; i < seeds.count; i++) {
        bool tied = false;
        for (size_t k = 0; k < rivals.count; k++)
            tied |= rivals.at[k].middle == seeds.at[i].middle &&
                    rivals.at[k].quality == seeds.at[i].quality;
        untied += !tied;
    }
    return untied;
}

agreement compare_with_acts(seed_list ours, seed_list acts)
{
    if (ours.count) qsort(ours.at, ours.count, sizeof(seed), compare_rows);
    if (acts.count) qsort(acts.at, acts.count, sizeof(seed), compare_rows);
    agreement result = {0};
    seed_list missing = {0}, extra = {0};
    for (size_t i = 0, k = 0; i < ours.count || k < acts.count;) {
        const int order = i == ours.count   ? 1
                          : k == acts.count ? -1
                                            : compare_rows(&ours.at[i], &acts.at[k]);
        if (order < 0) seed_list_add(&extra, ours.at[i++]);
        else if (order > 0) seed_list_add(&missing, acts.at[k++]);
        else result.imprecise += !is_precise(&ours.at[i++], &acts.at[k++]);
        result.common += !order;
    }
    result.missing = missing.count;
    result.extra = extra.count;
    result.untied = count_untied(missing, extra) + count_untied(extra, missing);
    free(missing.at);
    free(extra.at);
    return result;
}
