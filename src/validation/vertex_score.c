/* Gives each vertex the collision that owns most of its tracks, and counts what follows. */
#include "validation/vertex_score.h"

#include "base/array.h"
#include "base/checks.h"
#include "model/declare.h"

#include <inttypes.h>
#include <math.h>

static const hepcl_column_spec vertex_columns[] = {
    COLUMN("x", F32, REQUIRED, "mm", ""),         COLUMN("y", F32, REQUIRED, "mm", ""),
    COLUMN("z", F32, REQUIRED, "mm", ""),         COLUMN("var_x", F32, OPTIONAL, "mm^2", ""),
    COLUMN("var_y", F32, OPTIONAL, "mm^2", ""),   COLUMN("var_z", F32, OPTIONAL, "mm^2", ""),
    COLUMN("sum_pt2", F32, OPTIONAL, "GeV^2", "")};
enum { FIRST_VARIANCE = AXES, SUM_PT2 = 2 * AXES };
static const hepcl_column_spec link_columns[] = {COLUMN("vertex", I64, REQUIRED, "", ""),
                                                 COLUMN("weight", F32, OPTIONAL, "", "")};
const hepcl_table_spec scored_vertices_spec = TABLE("vertex table", vertex_columns),
                       vertex_links_spec = TABLE("links", link_columns);

#define NO_VERTEX SIZE_MAX

typedef struct judged_vertex {
    size_t tracks, owner, owners_tracks;
    double pt2;
    bool is_near;
} judged_vertex;

typedef struct judged_collision {
    size_t primaries, vertex; /* that found it */
    bool is_near;
} judged_collision;

/* A vertex and a collision, in the order of `rank` and then of `gap`. */
typedef struct pairing {
    double rank, gap;
    size_t vertex, collision;
} pairing;

/* The state of one event. */
typedef struct judging {
    vertex_sheet *sheet;
    const collision_truth *truth;
    const float *columns[HEPCL_LENGTH(vertex_columns)];
    size_t vertex_count;
    judged_vertex *vertices;
    judged_collision *collisions;
    size_t *homes; /* the vertex that each track belongs to */
    pairing *pairs;
    size_t pair_count, pair_capacity;
} judging;

static int by_rank_and_gap(const void *first, const void *second)
{
    const pairing *a = first, *b = second;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->gap != b->gap) return a->gap < b->gap ? -1 : 1;
    if (a->vertex != b->vertex) return a->vertex < b->vertex ? -1 : 1;
    return (a->collision > b->collision) - (a->collision < b->collision);
}

static hepcl_status add_pair(judging *judge, pairing pair, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(judge->pairs, judge->pair_capacity, judge->pair_count + 1, err));
    judge->pairs[judge->pair_count++] = pair;
    return HEPCL_OK;
}

/* Sorts the pairs and returns their number. The next one that is added starts a new list. */
static size_t take_sorted_pairs(judging *judge)
{
    const size_t count = judge->pair_count;
    if (count) qsort(judge->pairs, count, sizeof *judge->pairs, by_rank_and_gap);
    judge->pair_count = 0;
    return count;
}

static hepcl_status find_homes(judging *judge, const hepcl_table *links, size_t first,
                               hepcl_error *err)
{
    for (size_t track = 0; track < judge->truth->track_count; track++) {
        const hepcl_column *weights = hepcl_table_find(links, "weight");
        const int64_t vertex =
            ((const int64_t *)hepcl_table_find(links, "vertex")->data)[first + track];
        if (vertex >= (int64_t)judge->vertex_count)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "a link names vertex %" PRId64 ", but its event has only %zu; the "
                              "links and the vertices must be of one run",
                              vertex, judge->vertex_count);
        const bool belongs =
            vertex >= 0 && (!weights || ((const float *)weights->data)[first + track] >= 0.5F);
        judge->homes[track] = belongs ? (size_t)vertex : NO_VERTEX;
    }
    return HEPCL_OK;
}

static hepcl_status find_owners(judging *judge, hepcl_error *err)
{
    for (size_t track = 0; track < judge->truth->track_count; track++) {
        const track_origin *origin = &judge->truth->tracks[track];
        const size_t home = judge->homes[track];
        if (origin->is_primary) judge->collisions[origin->collision].primaries++;
        if (home == NO_VERTEX) continue;
        judge->vertices[home].tracks++;
        judge->vertices[home].pt2 += origin->pt2;
        if (origin->collision != NO_COLLISION)
            HEPCL_TRY(add_pair(judge, (pairing){0, 0, home, origin->collision}, err));
    }
    const size_t count = take_sorted_pairs(judge);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_rank_and_gap(&judge->pairs[first], &judge->pairs[end])) end++;
        judged_vertex *vertex = &judge->vertices[judge->pairs[first].vertex];
        if (end - first <= vertex->owners_tracks) continue;
        vertex->owner = judge->pairs[first].collision, vertex->owners_tracks = end - first;
    }
    return HEPCL_OK;
}

static double residual_of(const judging *judge, size_t vertex, size_t collision, size_t axis)
{
    return judge->columns[axis][vertex] - judge->truth->collisions[collision].place[axis];
}

static hepcl_status add_deviation(judging *judge, pairing found, hepcl_error *err)
{
    vertex_sheet *sheet = judge->sheet;
    HEPCL_TRY(ARRAY_RESERVE(sheet->deviations, sheet->capacity, sheet->deviation_count + 1, err));
    vertex_deviation *deviation = &sheet->deviations[sheet->deviation_count++];
    for (size_t axis = 0; axis < AXES; axis++) {
        const double residual = residual_of(judge, found.vertex, found.collision, axis);
        const float *variances = judge->columns[FIRST_VARIANCE + axis];
        deviation->residuals[axis] = (float)residual;
        deviation->pulls[axis] = variances ? (float)residual / sqrtf(variances[found.vertex]) : NAN;
    }
    return HEPCL_OK;
}

/* Of the vertices that a collision owns, the one with most of its tracks has found it. */
static hepcl_status classify_vertices(judging *judge, hepcl_error *err)
{
    uint64_t *counts = judge->sheet->counts;
    for (size_t row = 0; row < judge->vertex_count; row++) {
        const judged_vertex *vertex = &judge->vertices[row];
        if (vertex->owners_tracks < 2) counts[FAKE_VERTICES]++;
        else
            HEPCL_TRY(add_pair(judge,
                               (pairing){-(double)vertex->owners_tracks,
                                         fabs(residual_of(judge, row, vertex->owner, 2)), row,
                                         vertex->owner},
                               err));
    }
    for (size_t count = take_sorted_pairs(judge), i = 0; i < count; i++) {
        const pairing pair = judge->pairs[i];
        const judged_vertex *vertex = &judge->vertices[pair.vertex];
        if (judge->collisions[pair.collision].vertex != NO_VERTEX) {
            counts[SPLIT_VERTICES]++;
            continue;
        }
        judge->collisions[pair.collision].vertex = pair.vertex;
        counts[10 * vertex->owners_tracks >= 7 * vertex->tracks ? CLEAN_VERTICES
                                                                : MERGED_VERTICES]++;
        HEPCL_TRY(add_deviation(judge, pair, err));
    }
    return HEPCL_OK;
}

/* Lists the pairs of a vertex and a visible collision that are near in z, behind `sorted` entries
   that have the vertices and those collisions by z. */
static hepcl_status list_near_pairs(judging *judge, size_t sorted, hepcl_error *err)
{
    enum { MOST_NEIGHBOURS = 1000 };
    const double reach = 0.1;
    judge->pair_count = sorted;
    for (size_t first = 0; first < sorted; first++)
        for (size_t next = first + 1; next < sorted; next++) {
            const pairing low = judge->pairs[first], high = judge->pairs[next];
            if (high.rank - low.rank >= reach) break;
            if (next - first > MOST_NEIGHBOURS)
                return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                                  "over %d vertices and collisions lie within %g mm in z",
                                  MOST_NEIGHBOURS, reach);
            const bool is_low_a_vertex = low.vertex != NO_VERTEX;
            if (is_low_a_vertex == (high.vertex != NO_VERTEX)) continue;
            HEPCL_TRY(add_pair(judge,
                               (pairing){INFINITY, high.rank - low.rank,
                                         (is_low_a_vertex ? low : high).vertex,
                                         (is_low_a_vertex ? high : low).collision},
                               err));
        }
    return HEPCL_OK;
}

/* Matches them one to one, the closest first. */
static hepcl_status count_near(judging *judge, hepcl_error *err)
{
    for (size_t row = 0; row < judge->vertex_count; row++)
        HEPCL_TRY(add_pair(judge, (pairing){judge->columns[2][row], 0, row, NO_COLLISION}, err));
    for (size_t i = 0; i < judge->truth->collision_count; i++)
        if (judge->collisions[i].primaries >= 2)
            HEPCL_TRY(add_pair(
                judge, (pairing){judge->truth->collisions[i].place[2], 0, NO_VERTEX, i}, err));
    const size_t sorted = take_sorted_pairs(judge);
    judge->sheet->counts[VISIBLE_COLLISIONS] += sorted - judge->vertex_count;
    HEPCL_TRY(list_near_pairs(judge, sorted, err));
    for (size_t count = take_sorted_pairs(judge), i = sorted; i < count; i++) {
        bool *vertex = &judge->vertices[judge->pairs[i].vertex].is_near,
             *collision = &judge->collisions[judge->pairs[i].collision].is_near;
        if (*vertex || *collision) continue;
        *vertex = *collision = true;
        judge->sheet->counts[NEAR_VERTICES]++;
    }
    return HEPCL_OK;
}

static void count_tracks_and_hard_scatter(const judging *judge)
{
    uint64_t *counts = judge->sheet->counts;
    for (size_t track = 0; track < judge->truth->track_count; track++) {
        const track_origin *origin = &judge->truth->tracks[track];
        const size_t home = judge->homes[track];
        counts[PRIMARY_TRACKS] += origin->is_primary;
        if (origin->is_primary && home != NO_VERTEX)
            counts[home == judge->collisions[origin->collision].vertex ? RIGHT_TRACKS
                                                                       : WRONG_TRACKS]++;
    }
    /* Where neither table tells the momenta, no comparison holds, and the first row leads. */
    const float *given = judge->columns[SUM_PT2];
    size_t leader = 0;
    for (size_t row = 1; row < judge->vertex_count; row++)
        if (given ? given[row] > given[leader]
                  : judge->vertices[row].pt2 > judge->vertices[leader].pt2)
            leader = row;
    counts[HARD_SCATTERS_FIRST] += judge->collisions->vertex == leader;
}

static hepcl_status judge_event(judging *judge, const hepcl_table *links, size_t first_link,
                                hepcl_error *err)
{
    for (size_t row = 0; row < judge->vertex_count; row++)
        if (!isfinite(judge->columns[0][row] + judge->columns[1][row] + judge->columns[2][row]))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "the place of vertex %zu is not finite", row);
    for (size_t i = 0; i <= judge->truth->collision_count; i++)
        judge->collisions[i].vertex = NO_VERTEX;
    HEPCL_TRY(find_homes(judge, links, first_link, err));
    HEPCL_TRY(find_owners(judge, err));
    HEPCL_TRY(classify_vertices(judge, err));
    HEPCL_TRY(count_near(judge, err));
    count_tracks_and_hard_scatter(judge);
    judge->sheet->counts[SCORED_EVENTS]++;
    judge->sheet->counts[ALL_VERTICES] += judge->vertex_count;
    return HEPCL_OK;
}

hepcl_status score_vertex_event(vertex_sheet *sheet, const collision_truth *truth,
                                const hepcl_table *vertices, const hepcl_table *links,
                                size_t first_link, hepcl_error *err)
{
    if (truth->track_count && (!links || hepcl_table_rows(links) - first_link < truth->track_count))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, UNEQUAL_LINKS);
    judging judge = {sheet, truth, .vertex_count = vertices ? hepcl_table_rows(vertices) : 0};
    for (size_t i = 0; vertices && i < HEPCL_LENGTH(vertex_columns); i++) {
        const hepcl_column *column = hepcl_table_find(vertices, vertex_columns[i].name);
        judge.columns[i] = column ? column->data : NULL;
    }
    judge.vertices = calloc(judge.vertex_count + 1, sizeof *judge.vertices);
    judge.collisions = calloc(truth->collision_count + 1, sizeof *judge.collisions);
    judge.homes = calloc(truth->track_count + 1, sizeof *judge.homes);
    const hepcl_status status = judge.vertices && judge.collisions && judge.homes
                                    ? judge_event(&judge, links, first_link, err)
                                    : FAIL_HOST_MEMORY(err);
    free(judge.vertices);
    free(judge.collisions);
    free(judge.homes);
    free(judge.pairs);
    return status;
}

void vertex_sheet_free(vertex_sheet *sheet)
{
    free(sheet->deviations);
}
