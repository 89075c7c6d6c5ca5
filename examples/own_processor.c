/* Chains the algorithm of momentum_filter.c behind the triplet seeder, on a second queue. The host
   submits both at once, without knowing how many seeds there will be. */
#include "momentum_filter.h"
#include "toy_event.h"

#include <hepcl/hepcl.h>

#include <math.h>
#include <stdio.h>

enum { TRACKS = 500, HITS = TOY_LAYERS * TRACKS, RUN = 355100 };
static const float theta_max[] = {1.5F, 3.2F}, scale[] = {1.02F, 0.97F}, min_momentum = 4;

/* Every object of the program, so that one function can release them after any failure. */
typedef struct example_objects {
    hepcl_context *context;
    hepcl_queue *first_queue, *second_queue;
    hepcl_settings *seeder_settings, *filter_settings;
    hepcl_processor *seeder, *filter;
    hepcl_table *scales, *points, *seeds_on_device, *seeds, *kept;
    hepcl_payload *payload;
    hepcl_conditions *conditions;
    hepcl_job *seeding, *filtering;
} example_objects;

static hepcl_status prepare(example_objects *objects, hepcl_error *err)
{
    HEPCL_TRY(hepcl_context_create(NULL, &objects->context, err));
    HEPCL_TRY(hepcl_queue_create(objects->context, &objects->first_queue, err));
    HEPCL_TRY(hepcl_queue_create(objects->context, &objects->second_queue, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_triplet(), &objects->seeder_settings, err));
    HEPCL_TRY(hepcl_settings_preset(objects->seeder_settings, "generic", err));
    HEPCL_TRY(
        hepcl_processor_create(objects->context, objects->seeder_settings, &objects->seeder, err));
    HEPCL_TRY(hepcl_settings_create(momentum_filter(), &objects->filter_settings, err));
    HEPCL_TRY(hepcl_settings_set(objects->filter_settings, "minMomentum", min_momentum, err));
    HEPCL_TRY(
        hepcl_processor_create(objects->context, objects->filter_settings, &objects->filter, err));

    /* The filter's conditions are one table of scales, valid from the start of the run. */
    const hepcl_column bins[] = {{"scale", HEPCL_F32, scale}, {"thetaMax", HEPCL_F32, theta_max}};
    HEPCL_TRY(hepcl_table_view(bins, 2, 2, &objects->scales, err));
    HEPCL_TRY(hepcl_payload_create(objects->scales, &objects->payload, err));
    HEPCL_TRY(hepcl_conditions_create(&objects->conditions, err));
    return hepcl_conditions_add(objects->conditions, "momentumScale", hepcl_conditions_key(RUN, 0),
                                HEPCL_UNTIL_NEXT, objects->payload, err);
}

static hepcl_status run_event(example_objects *objects, const toy_hit *hits, hepcl_error *err)
{
    const hepcl_column columns[] = {{"x", HEPCL_F64, &hits->x, sizeof *hits},
                                    {"y", HEPCL_F64, &hits->y, sizeof *hits},
                                    {"z", HEPCL_F64, &hits->z, sizeof *hits}};
    HEPCL_TRY(hepcl_table_view(columns, 3, HITS, &objects->points, err));

    /* Only agrees_with_host needs the seeds on the host; HEPCL_TO_DEVICE would save that copy. */
    const hepcl_output seeds = {.destination = HEPCL_TO_BOTH};
    const hepcl_job_options seeding = {
        .size = sizeof seeding, .outputs = &seeds, .output_count = 1};
    HEPCL_TRY(hepcl_job_submit(objects->first_queue, objects->seeder, objects->points, &seeding,
                               &objects->seeding, err));
    HEPCL_TRY(hepcl_job_device_table(objects->seeding, "seeds", &objects->seeds_on_device, err));

    const hepcl_job_options filtering = {.size = sizeof filtering,
                                         .conditions = objects->conditions,
                                         .key = hepcl_conditions_key(RUN, 12)};
    HEPCL_TRY(hepcl_job_submit(objects->second_queue, objects->filter, objects->seeds_on_device,
                               &filtering, &objects->filtering, err));
    HEPCL_TRY(hepcl_job_result(objects->filtering, "kept", &objects->kept, err));
    return hepcl_job_result(objects->seeding, "seeds", &objects->seeds, err);
}

/* Repeats the filter on the host, and compares its rows with those from the device. */
static bool agrees_with_host(const example_objects *objects)
{
    const float *theta = hepcl_table_data(objects->seeds, "theta"),
                *qop = hepcl_table_data(objects->seeds, "qop");
    const uint32_t *seed = hepcl_table_data(objects->kept, "seed");
    const float *momentum = hepcl_table_data(objects->kept, "momentum");
    const size_t kept = hepcl_table_rows(objects->kept);
    size_t next = 0;
    for (uint32_t row = 0; row < hepcl_table_rows(objects->seeds); row++) {
        const float expected = scale[theta[row] > theta_max[0]] / fabsf(qop[row]);
        if (expected < min_momentum) continue;
        if (next == kept || seed[next] != row || momentum[next] != expected) return false;
        next++;
    }
    printf("%zu of %zu seeds are above %g GeV\n", kept, hepcl_table_rows(objects->seeds),
           min_momentum);
    return kept && next == kept;
}

static void release(const example_objects *objects)
{
    hepcl_job_release(objects->filtering);
    hepcl_job_release(objects->seeding);
    hepcl_table *const tables[] = {objects->scales, objects->points, objects->seeds_on_device,
                                   objects->seeds, objects->kept};
    for (size_t i = 0; i < HEPCL_LENGTH(tables); i++) hepcl_table_release(tables[i]);
    hepcl_payload_release(objects->payload);
    hepcl_conditions_release(objects->conditions);
    hepcl_processor_release(objects->seeder);
    hepcl_processor_release(objects->filter);
    hepcl_settings_release(objects->seeder_settings);
    hepcl_settings_release(objects->filter_settings);
    hepcl_queue_release(objects->first_queue);
    hepcl_queue_release(objects->second_queue);
    hepcl_context_release(objects->context);
}

int main(void)
{
    static toy_hit hits[HITS];
    toy_event(1, 0, hits, TRACKS);
    example_objects objects = {0};
    hepcl_error err;
    const bool ran = !prepare(&objects, &err) && !run_event(&objects, hits, &err);
    if (!ran) fprintf(stderr, "%s\n", err.message);
    const bool right = ran && agrees_with_host(&objects);
    release(&objects);
    return !right;
}
