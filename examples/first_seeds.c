/* Finds the seed of one track in arrays of x, y and z, in mm. The program ends at once, so it
   releases nothing; own_processor.c shows the releases. */
#include <hepcl/hepcl.h>

#include <stdio.h>

int main(void)
{
    const float x[] = {32, 72, 116}, y[] = {0.3F, 1.55F, 4.03F}, z[] = {16, 36, 58};
    const hepcl_column columns[] = {{"x", HEPCL_F32, x}, {"y", HEPCL_F32, y}, {"z", HEPCL_F32, z}};
    hepcl_context *context = NULL;
    hepcl_queue *queue = NULL;
    hepcl_settings *settings = NULL;
    hepcl_processor *seeder = NULL;
    hepcl_table *points = NULL, *seeds = NULL;
    hepcl_error err;
    /* Each call returns 0 on success, so the first failure ends the condition. */
    if (hepcl_context_create(NULL, &context, &err) || hepcl_queue_create(context, &queue, &err) ||
        hepcl_settings_create(hepcl_triplet(), &settings, &err) ||
        hepcl_settings_preset(settings, "generic", &err) ||
        hepcl_processor_create(context, settings, &seeder, &err) ||
        hepcl_table_view(columns, 3, 3, &points, &err) ||
        hepcl_run(queue, seeder, points, NULL, &seeds, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    const uint32_t *middle = hepcl_table_data(seeds, "middle");
    const float *qop = hepcl_table_data(seeds, "qop");
    for (size_t i = 0; i < hepcl_table_rows(seeds); i++)
        printf("middle %u, q/p %.2f e/GeV\n", middle[i], qop[i]);
    return 0;
}
