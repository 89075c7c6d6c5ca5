// Prints the number of seeds in each event of a file of hits.
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <iostream>

int main(int argc, char **argv)
{
    hepcl_context *context = nullptr;
    hepcl_queue *queue = nullptr;
    hepcl_settings *settings = nullptr;
    hepcl_processor *seeder = nullptr;
    hepcl_reader *reader = nullptr;
    hepcl_error err{HEPCL_E_ARGUMENT, "usage: seed_file HITS"};
    bool failed =
        argc != 2 || hepcl_context_create(nullptr, &context, &err) ||
        hepcl_queue_create(context, &queue, &err) ||
        hepcl_settings_create(hepcl_triplet(), &settings, &err) ||
        hepcl_settings_preset(settings, "generic", &err) ||
        hepcl_processor_create(context, settings, &seeder, &err) ||
        hepcl_reader_open(argv[1], hepcl_processor_input(seeder, 0), nullptr, &reader, &err);
    while (!failed) {
        hepcl_table *points = nullptr, *seeds = nullptr;
        hepcl_event_id event{};
        failed = hepcl_reader_next(reader, &points, &event, &err) ||
                 (points && hepcl_run(queue, seeder, points, nullptr, &seeds, &err));
        hepcl_table_release(points);
        if (!seeds) break;
        std::cout << "event " << event.number << ": " << hepcl_table_rows(seeds) << " seeds\n";
        hepcl_table_release(seeds);
    }
    hepcl_reader_release(reader);
    hepcl_processor_release(seeder);
    hepcl_settings_release(settings);
    hepcl_queue_release(queue);
    hepcl_context_release(context);
    if (failed) std::cerr << err.message << '\n';
    return failed ? 1 : 0;
}
