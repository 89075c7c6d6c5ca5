/* Finds the tracks' collisions, from their labels or through the particles that made their hits. */
#include "validation/collisions.h"

#include "base/checks.h"
#include "model/declare.h"
#include "validation/candidates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const hepcl_column_spec track_columns[] = {
    COLUMN("true_vertex", I64, REQUIRED, "", ""), COLUMN("primary", I32, REQUIRED, "", ""),
    COLUMN("theta", F32, OPTIONAL, "rad", ""), COLUMN("qop", F32, OPTIONAL, "e/GeV", "")};
static const hepcl_column_spec collision_columns[] = {
    COLUMN("vertex", I64, REQUIRED, "", ""), COLUMN("x", F32, REQUIRED, "mm", ""),
    COLUMN("y", F32, REQUIRED, "mm", ""), COLUMN("z", F32, REQUIRED, "mm", "")};
const hepcl_table_spec labelled_tracks_spec = TABLE("tracks", track_columns),
                       collisions_spec = TABLE("truth", collision_columns);

#define AT(table, type, name, row) (((const type *)hepcl_table_find(table, name)->data)[row])

static hepcl_status allocate(size_t collisions, size_t tracks, collision_truth *out,
                             hepcl_error *err)
{
    *out = (collision_truth){calloc(collisions + 1, sizeof *out->collisions),
                             calloc(tracks + 1, sizeof *out->tracks), 0, tracks};
    return out->collisions && out->tracks ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

void collision_truth_free(collision_truth *truth)
{
    free(truth->collisions);
    free(truth->tracks);
}

static double pt2_of(double theta, double qop)
{
    return sin(theta) * sin(theta) / (qop * qop);
}

/* A row or a particle, with what tells its collision from the others. */
typedef struct collision_member {
    double key[3];
    size_t index;
} collision_member;

static int by_key(const void *first, const void *second)
{
    const collision_member *a = first, *b = second;
    for (size_t i = 0; i < HEPCL_LENGTH(a->key); i++)
        if (a->key[i] != b->key[i]) return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

/* A double holds only half of a number of 64 bits exactly. */
static collision_member numbered(int64_t number, size_t row)
{
    const int64_t half = INT64_C(1) << 32, high = number / half;
    return (collision_member){{(double)high, (double)(number % half)}, row};
}

static hepcl_status follow_labels(const hepcl_table *tracks, const hepcl_table *collisions,
                                  collision_member *sorted, collision_truth *out, hepcl_error *err)
{
    const size_t count = out->collision_count = hepcl_table_rows(collisions);
    for (size_t row = 0; row < count; row++)
        sorted[row] = numbered(AT(collisions, int64_t, "vertex", row), row);
    qsort(sorted, count, sizeof *sorted, by_key);
    for (size_t i = 0; i < count; i++) {
        const size_t row = sorted[i].index;
        const true_collision collision = {{AT(collisions, float, "x", row),
                                           AT(collisions, float, "y", row),
                                           AT(collisions, float, "z", row)}};
        const bool is_repeated = i && !by_key(&sorted[i - 1], &sorted[i]);
        if (is_repeated || !isfinite(collision.place[0] + collision.place[1] + collision.place[2]))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "line %" PRIu64 " of the truth %s",
                              AT(collisions, uint64_t, "row_line", row),
                              is_repeated ? "repeats a vertex" : "has a value that is not finite");
        out->collisions[i] = collision;
    }
    const bool has_momenta = hepcl_table_find(tracks, "theta") && hepcl_table_find(tracks, "qop");
    for (size_t row = 0; row < out->track_count; row++) {
        const int64_t number = AT(tracks, int64_t, "true_vertex", row);
        const collision_member wanted = numbered(number, row);
        const collision_member *found = bsearch(&wanted, sorted, count, sizeof *sorted, by_key);
        if (number >= 0 && !found)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "line %" PRIu64 " of the tracks has true_vertex %" PRId64
                              ", which the truth of its event lacks",
                              AT(tracks, uint64_t, "row_line", row), number);
        out->tracks[row] = (track_origin){
            number < 0 ? NO_COLLISION : (size_t)(found - sorted),
            number >= 0 && AT(tracks, int32_t, "primary", row) > 0,
            has_momenta ? pt2_of(AT(tracks, float, "theta", row), AT(tracks, float, "qop", row))
                        : NAN};
    }
    return HEPCL_OK;
}

hepcl_status collisions_from_labels(const hepcl_table *tracks, const hepcl_table *collisions,
                                    collision_truth *out, hepcl_error *err)
{
    HEPCL_TRY(allocate(hepcl_table_rows(collisions), hepcl_table_rows(tracks), out, err));
    collision_member *sorted = calloc(hepcl_table_rows(collisions) + 1, sizeof *sorted);
    if (!sorted) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = follow_labels(tracks, collisions, sorted, out, err);
    free(sorted);
    return status;
}

/* Lists the particles whose collision can be told: by its number, or else, for primaries, by the
   place that they share. Returns how many there are. */
static size_t list_members(const true_event *event, collision_member *members)
{
    size_t count = 0;
    for (size_t i = 0; i < event->particle_count; i++) {
        const true_particle *particle = &event->particles[i];
        if (!particle->is_listed) continue;
        if (!isnan(particle->collision_mark))
            members[count++] = (collision_member){{particle->collision_mark}, i};
        else if (particle->is_primary)
            members[count++] = (collision_member){{particle->vz, particle->vx, particle->vy}, i};
    }
    qsort(members, count, sizeof *members, by_key);
    return count;
}

/* Fills in the collisions, and that of each particle. Returns the one that is the hard scatter: the
   first if they have numbers, and otherwise the one with the largest sum of pT^2. */
static size_t group_particles(const true_event *event, collision_member *members,
                              size_t *collision_of, collision_truth *out)
{
    const size_t count = list_members(event, members);
    size_t hardest = 0;
    double most_pt2 = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const true_particle *primary = NULL;
        double pt2 = 0;
        for (; end < count && !by_key(&members[first], &members[end]); end++) {
            const true_particle *particle = &event->particles[members[end].index];
            if (particle->is_primary) primary = particle, pt2 += particle->pt * particle->pt;
        }
        if (!primary) continue;
        if (isnan(primary->collision_mark) && pt2 > most_pt2)
            most_pt2 = pt2, hardest = out->collision_count;
        for (size_t i = first; i < end; i++) collision_of[members[i].index] = out->collision_count;
        out->collisions[out->collision_count++] =
            (true_collision){{primary->vx, primary->vy, primary->vz}};
    }
    return hardest;
}

static hepcl_status follow_hits(const candidate_table *table, const true_event *event,
                                const size_t *collision_of, size_t hardest, collision_truth *out,
                                hepcl_error *err)
{
    const true_collision first = *out->collisions;
    *out->collisions = out->collisions[hardest], out->collisions[hardest] = first;
    for (size_t row = 0; row < table->rows; row++) {
        candidate track;
        HEPCL_TRY(read_candidate(table, row, event, &track, err));
        size_t known = 0, shared = 0;
        for (size_t i = 0; i < track.hit_count; i++) known += track.hits[i]->particle != NO_TRUTH;
        const size_t particle = leading_particle(track.hits, track.hit_count, &shared);
        const size_t collision = 2 * shared > known ? collision_of[particle] : NO_COLLISION;
        out->tracks[row] =
            (track_origin){collision == hardest ? 0
                           : collision          ? collision
                                                : hardest,
                           collision != NO_COLLISION && event->particles[particle].is_primary,
                           pt2_of(track.values[THETA], track.values[QOP])};
    }
    return HEPCL_OK;
}

hepcl_status collisions_from_particles(const hepcl_table *tracks, true_event *event,
                                       particle_choice choice, collision_truth *out,
                                       hepcl_error *err)
{
    const candidate_table table = tracks ? candidate_table_of(tracks) : (candidate_table){0};
    HEPCL_TRY(allocate(event->particle_count, table.rows, out, err));
    /* The daughters of a decay near the beam share a place too, and must not make a collision. */
    choice.trusts_primary_marks = isnan(choice.most_vertex_r);
    if (choice.trusts_primary_marks) choice.most_vertex_r = 0.2;
    HEPCL_TRY(choose_particles(event, choice, &(particle_tally){0}, err));

    collision_member *members = calloc(event->particle_count + 1, sizeof *members);
    size_t *collision_of = calloc(event->particle_count + 1, sizeof *collision_of);
    hepcl_status status = HEPCL_OK;
    if (members && collision_of) {
        for (size_t i = 0; i < event->particle_count; i++) collision_of[i] = NO_COLLISION;
        const size_t hardest = group_particles(event, members, collision_of, out);
        status = follow_hits(&table, event, collision_of, hardest, out, err);
    } else {
        status = FAIL_HOST_MEMORY(err);
    }
    free(members);
    free(collision_of);
    return status;
}
