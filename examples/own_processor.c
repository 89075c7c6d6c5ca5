/* Chains the algorithm of momentum_filter.c behind the triplet seeder, on a second queue. The host
   submits both at once, without knowing how many seeds there will be. */
#include "momentum_filter.h"
#include "toy_event.h"

#include <hepcl/hepcl.h>

#include <math.h>
#include <stdio.h>

enum { TRACKS = 500, HITS = TOY_LAYERS * TRACKS, RUN = 355100 };
static const float theta_max[] = {1.5F, 3.2F}, scale[] = {1.02F, 0.97F}, least_momentum = 4;

typedef struct chain {
    hepcl_context *context;
    hepcl_queue *first_queue, *second_queue;
    hepcl_settings *seeder_settings, *filter_settings;
    hepcl_processor *seeder, *filter;
    hepcl_table *scales, *points, *seeds_on_device, *seeds, *kept;
    hepcl_payload *payload;
    hepcl_conditions *conditions;
    hepcl_job *seeding, *filtering;
} chain;

static hepcl_status prepare(chain *own, hepcl_error *err)
{
    HEPCL_TRY(hepcl_context_create(NULL, &own->context, err));
    HEPCL_TRY(hepcl_queue_create(own->context, &own->first_queue, err));
    HEPCL_TRY(hepcl_queue_create(own->context, &own->second_queue, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_triplet(), &own->seeder_settings, err));
    HEPCL_TRY(hepcl_settings_preset(own->seeder_settings, "generic", err));
    HEPCL_TRY(hepcl_processor_create(own->context, own->seeder_settings, &own->seeder, err));
    HEPCL_TRY(hepcl_settings_create(momentum_filter(), &own->filter_settings, err));
    HEPCL_TRY(hepcl_settings_set(own->filter_settings, "minMomentum", least_momentum, err));
    HEPCL_TRY(hepcl_processor_create(own->context, own->filter_settings, &own->filter, err));

    const hepcl_column bins[] = {{"scale", HEPCL_F32, scale}, {"thetaMax", HEPCL_F32, theta_max}};
    HEPCL_TRY(hepcl_table_view(bins, 2, 2, &own->scales, err));
    HEPCL_TRY(hepcl_payload_create(own->scales, &own->payload, err));
    HEPCL_TRY(hepcl_conditions_create(&own->conditions, err));
    return hepcl_conditions_add(own->conditions, "momentumScale", hepcl_conditions_key(RUN, 0),
                                HEPCL_UNTIL_NEXT, own->payload, err);
}

static hepcl_status run_event(chain *own, const toy_hit *hits, hepcl_error *err)
{
    const hepcl_column columns[] = {{"x", HEPCL_F64, &hits->x, sizeof *hits},
                                    {"y", HEPCL_F64, &hits->y, sizeof *hits},
                                    {"z", HEPCL_F64, &hits->z, sizeof *hits}};
    HEPCL_TRY(hepcl_table_view(columns, 3, HITS, &own->points, err));

    /* Only the check below wants the seeds on the host; HEPCL_TO_DEVICE saves that copy. */
    const hepcl_output seeds = {.destination = HEPCL_TO_BOTH};
    const hepcl_job_options seeding = {
        .size = sizeof seeding, .outputs = &seeds, .output_count = 1};
    HEPCL_TRY(
        hepcl_job_submit(own->first_queue, own->seeder, own->points, &seeding, &own->seeding, err));
    HEPCL_TRY(hepcl_job_device_table(own->seeding, "seeds", &own->seeds_on_device, err));

    const hepcl_job_options filtering = {.size = sizeof filtering,
                                         .conditions = own->conditions,
                                         .key = hepcl_conditions_key(RUN, 12)};
    HEPCL_TRY(hepcl_job_submit(own->second_queue, own->filter, own->seeds_on_device, &filtering,
                               &own->filtering, err));
    HEPCL_TRY(hepcl_job_result(own->filtering, "kept", &own->kept, err));
    return hepcl_job_result(own->seeding, "seeds", &own->seeds, err);
}

static bool agrees_with_host(const chain *own)
{
    const float *theta = hepcl_table_data(own->seeds, "theta"),
                *qop = hepcl_table_data(own->seeds, "qop");
    const uint32_t *seed = hepcl_table_data(own->kept, "seed");
    const float *momentum = hepcl_table_data(own->kept, "momentum");
    const size_t kept = hepcl_table_rows(own->kept);
    size_t next = 0;
    for (uint32_t row = 0; row < hepcl_table_rows(own->seeds); row++) {
        const float expected = scale[theta[row] > theta_max[0]] / fabsf(qop[row]);
        if (expected < least_momentum) continue;
        if (next == kept || seed[next] != row || momentum[next] != expected) return false;
        next++;
    }
    printf("%zu of %zu seeds are above %g GeV\n", kept, hepcl_table_rows(own->seeds),
           least_momentum);
    return kept && next == kept;
}

static void release(const chain *own)
{
    hepcl_job_release(own->filtering);
    hepcl_job_release(own->seeding);
    hepcl_table *const tables[] = {own->scales, own->points, own->seeds_on_device, own->seeds,
                                   own->kept};
    for (size_t i = 0; i < HEPCL_LENGTH(tables); i++) hepcl_table_release(tables[i]);
    hepcl_payload_release(own->payload);
    hepcl_conditions_release(own->conditions);
    hepcl_processor_release(own->seeder);
    hepcl_processor_release(own->filter);
    hepcl_settings_release(own->seeder_settings);
    hepcl_settings_release(own->filter_settings);
    hepcl_queue_release(own->first_queue);
    hepcl_queue_release(own->second_queue);
    hepcl_context_release(own->context);
}

int main(void)
{
    static toy_hit hits[HITS];
    toy_event(1, 0, hits, TRACKS);
    chain own = {0};
    hepcl_error err;
    const bool ran = !prepare(&own, &err) && !run_event(&own, hits, &err);
    if (!ran) fprintf(stderr, "%s\n", err.message);
    const bool right = ran && agrees_with_host(&own);
    release(&own);
    return !right;
}
