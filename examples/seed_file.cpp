// Prints the number of seeds in each event of a file of hits.
#include <hepcl/hepcl.hpp>

#include <iostream>

int main(int argc, char **argv)
try {
    if (argc != 2) throw std::invalid_argument("usage: seed_file HITS");
    const auto context = hepcl::make<hepcl_context_create>(nullptr);
    const auto queue = hepcl::make<hepcl_queue_create>(context);
    const auto settings = hepcl::make<hepcl_settings_create>(hepcl_triplet());
    hepcl::call<hepcl_settings_preset>(settings, "generic");
    const auto seeder = hepcl::make<hepcl_processor_create>(context, settings);

    // The reader takes from the file the columns that the seeder's input declares.
    const hepcl_table_spec *columns = hepcl_processor_input(seeder, 0);
    const auto reader = hepcl::make<hepcl_reader_open>(argv[1], columns, nullptr);
    hepcl_event_id event{};
    while (const auto points = hepcl::make<hepcl_reader_next>(reader, &event)) {
        const auto seeds = hepcl::make<hepcl_run>(queue, seeder, points, nullptr);
        std::cout << "event " << event.number << ": " << hepcl_table_rows(seeds) << " seeds\n";
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
