/* What the self-test knows of the follower. tests/validation/known_answers.c holds the answer to
   the serial reference. */
#include "validation/reference.h"

#include "base/checks.h"
#include "model/payloads.h"
#include "simulation/tracker.h"

#include <hepcl/follow.h>

#include <stdlib.h>

enum { SEED_LENGTH = 3 };

typedef struct true_seed {
    uint32_t rows[SEED_LENGTH];
} true_seed;

static float radius2_of(const tracker_hit *hit)
{
    return hit->x * hit->x + hit->y * hit->y;
}

/* The event's rows as a list for each particle, in rising order. Each ends with UINT32_MAX. */
typedef struct particle_hits {
    uint32_t *first, *next; /* by the particle's place, and by row */
} particle_hits;

static int by_id(const void *id, const void *particle)
{
    const uint64_t wanted = *(const uint64_t *)id,
                   found = ((const tracker_particle *)particle)->particle_id;
    return (wanted > found) - (wanted < found);
}

static void list_hits(const tracker_event *event, particle_hits lists)
{
    memset(lists.first, 0xFF, event->particle_count * sizeof *lists.first);
    for (uint32_t row = (uint32_t)event->hit_count; row--;) {
        const tracker_particle *particle = bsearch(&event->hits[row].particle_id, event->particles,
                                                   event->particle_count, sizeof *particle, by_id);
        if (!particle) continue;
        lists.next[row] = lists.first[particle - event->particles];
        lists.first[particle - event->particles] = row;
    }
}

/* The particle's innermost hit that lies 10 mm or more beyond the radius, or UINT32_MAX. */
static uint32_t next_hit_of(const tracker_event *event, particle_hits lists, size_t particle,
                            float radius)
{
    uint32_t next = UINT32_MAX;
    for (uint32_t row = lists.first[particle]; row != UINT32_MAX; row = lists.next[row]) {
        const tracker_hit *hit = &event->hits[row];
        if (sqrtf(radius2_of(hit)) >= radius + 10 &&
            (next == UINT32_MAX || radius2_of(hit) < radius2_of(&event->hits[next])))
            next = row;
    }
    return next;
}

/* Each particle gets a seed from its first hit on and one from its second, so that the votes have
   clones to drop. */
static size_t make_seeds(const tracker_event *event, particle_hits lists, true_seed *seeds)
{
    size_t count = 0;
    list_hits(event, lists);
    for (size_t i = 0; i < event->particle_count; i++) {
        uint32_t rows[SEED_LENGTH + 1];
        float radius = 0;
        for (size_t found = 1; found <= HEPCL_LENGTH(rows); found++) {
            const uint32_t row = next_hit_of(event, lists, i, radius);
            if (row == UINT32_MAX) break;
            rows[found - 1] = row;
            radius = sqrtf(radius2_of(&event->hits[row]));
            if (found >= SEED_LENGTH)
                memcpy(&seeds[count++], rows + found - SEED_LENGTH, sizeof *seeds);
        }
    }
    return count;
}

static hepcl_status seeds_of(const tracker_event *event, hepcl_payload **out, hepcl_error *err)
{
    true_seed *seeds = calloc(2 * event->particle_count + 1, sizeof *seeds);
    uint32_t *rows = calloc(event->particle_count + event->hit_count + 1, sizeof *rows);
    if (!seeds || !rows) {
        free(seeds);
        free(rows);
        return FAIL_HOST_MEMORY(err);
    }
    const size_t count =
        make_seeds(event, (particle_hits){rows, rows + event->particle_count}, seeds);
    free(rows);
    const hepcl_column columns[] = {{"bottom", HEPCL_U32, seeds->rows, sizeof *seeds, 1},
                                    {"middle", HEPCL_U32, seeds->rows + 1, sizeof *seeds, 1},
                                    {"top", HEPCL_U32, seeds->rows + 2, sizeof *seeds, 1}};
    const hepcl_status status =
        payload_of_columns(columns, HEPCL_LENGTH(columns), count, NULL, out, err);
    free(seeds);
    return status;
}

static hepcl_status simulate_hits_and_seeds(uint32_t number, uint32_t pileup, known_case *out,
                                            hepcl_error *err)
{
    const tracker_model model = {.pileup = pileup, .has_strips = true};
    tracker_event event;
    hepcl_table *view = NULL;
    hepcl_status status = tracker_simulate_model(&model, 1, number, &event, err);
    if (status == HEPCL_OK) status = tracker_view(&event, TRACKER_HITS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    if (status == HEPCL_OK) status = seeds_of(&event, &out->second_input, err);
    hepcl_table_release(view);
    tracker_event_free(&event);
    return status;
}

static hepcl_status simulate_known(known_case *out, hepcl_error *err)
{
    return simulate_hits_and_seeds(0, 5, out, err);
}

static hepcl_status simulate_full(uint32_t event, known_case *out, hepcl_error *err)
{
    return simulate_hits_and_seeds(event, FULL_PILEUP, out, err);
}

static const known_answer answers[] = {
    {"trackml", simulate_known, {3635, 0xc75409cf0ff7cfed}, {378, 0x8aa12be69f4c30f2}}};

const algorithm_reference follow_reference = {hepcl_follow, answers, HEPCL_LENGTH(answers), NULL,
                                              simulate_full};
