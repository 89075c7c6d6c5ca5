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

/* The particle's innermost hit that lies 10 mm or more beyond the radius, or UINT32_MAX. */
static uint32_t next_hit_of(const tracker_event *event, uint64_t particle, float radius)
{
    uint32_t next = UINT32_MAX;
    for (uint32_t row = 0; row < event->hit_count; row++) {
        const tracker_hit *hit = &event->hits[row];
        if (hit->particle_id == particle && sqrtf(radius2_of(hit)) >= radius + 10 &&
            (next == UINT32_MAX || radius2_of(hit) < radius2_of(&event->hits[next])))
            next = row;
    }
    return next;
}

/* Each particle gets a seed from its first hit on and one from its second, so that the votes have
   clones to drop. */
static size_t make_seeds(const tracker_event *event, true_seed *seeds)
{
    size_t count = 0;
    for (size_t i = 0; i < event->particle_count; i++) {
        uint32_t rows[SEED_LENGTH + 1];
        float radius = 0;
        for (size_t found = 1; found <= HEPCL_LENGTH(rows); found++) {
            const uint32_t row = next_hit_of(event, event->particles[i].particle_id, radius);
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
    if (!seeds) return FAIL_HOST_MEMORY(err);
    const hepcl_column columns[] = {{"bottom", HEPCL_U32, seeds->rows, sizeof *seeds, 1},
                                    {"middle", HEPCL_U32, seeds->rows + 1, sizeof *seeds, 1},
                                    {"top", HEPCL_U32, seeds->rows + 2, sizeof *seeds, 1}};
    const hepcl_status status = payload_of_columns(columns, HEPCL_LENGTH(columns),
                                                   make_seeds(event, seeds), NULL, out, err);
    free(seeds);
    return status;
}

static hepcl_status simulate_hits_and_seeds(known_case *out, hepcl_error *err)
{
    const tracker_model model = {.pileup = 5, .has_strips = true};
    tracker_event event;
    hepcl_table *view = NULL;
    hepcl_status status = tracker_simulate_model(&model, 1, 0, &event, err);
    if (status == HEPCL_OK) status = tracker_view(&event, TRACKER_HITS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    if (status == HEPCL_OK) status = seeds_of(&event, &out->second_input, err);
    hepcl_table_release(view);
    tracker_event_free(&event);
    return status;
}

static const known_answer answers[] = {
    {"trackml", simulate_hits_and_seeds, {3635, 0xc75409cf0ff7cfed}, {378, 0x8aa12be69f4c30f2}}};

const algorithm_reference follow_reference = {hepcl_follow, answers, HEPCL_LENGTH(answers), NULL};
