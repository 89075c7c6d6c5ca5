/* Prints the number of seeds in a file's first event. */
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    hepcl_context *context = NULL;
    hepcl_queue *queue = NULL;
    hepcl_settings *settings = NULL;
    hepcl_processor *seeder = NULL;
    hepcl_reader *reader = NULL;
    hepcl_table *points = NULL, *seeds = NULL;
    hepcl_event_id event;
    hepcl_error err = {.message = "usage: HITS CONFIG"};
    if (argc != 3 || hepcl_context_create(NULL, &context, &err) ||
        hepcl_queue_create(context, &queue, &err) ||
        hepcl_settings_create(hepcl_triplet(), &settings, &err) ||
        hepcl_settings_read_json(settings, argv[2], &err) ||
        hepcl_processor_create(context, settings, &seeder, &err) ||
        hepcl_reader_open(argv[1], hepcl_processor_input(seeder, 0), NULL, &reader, &err) ||
        hepcl_reader_next(reader, &points, &event, &err) ||
        hepcl_run(queue, seeder, points, NULL, &seeds, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("%zu\n", hepcl_table_rows(seeds));
    return 0;
}
