// An event loop as a framework has it. The threads share one context, one processor and one set of
// conditions, and each has its own queue. The beam moves from run to run, and the events of the
// runs come in any order.
#include "toy_event.h"

#include <hepcl/hepcl.hpp>

#include <atomic>
#include <cstdio>
#include <future>
#include <vector>

namespace
{

constexpr unsigned threads = 4, events = 200, runs = 5, tracks = 50;

// The beam moves far more here than a real one, so that a job with the position of the wrong run
// would lose tracks.
double beam_x_in(unsigned run)
{
    return 10.0 * run;
}

void add_beam_spot(hepcl_conditions *conditions, unsigned run)
{
    const double x = beam_x_in(run);
    const hepcl_column key = {"beamPosX", HEPCL_F64, &x, 0, 1};
    const auto table = hepcl::make<hepcl_table_view>(&key, 1, 1);
    const auto payload = hepcl::make<hepcl_payload_create>(table);
    hepcl::call<hepcl_conditions_add>(conditions, "beamSpot", hepcl_conditions_key(run, 0),
                                      HEPCL_UNTIL_NEXT, payload);
}

// Seeds one event, and counts the seeds whose three hits belong to one track.
unsigned tracks_found(hepcl_queue *queue, hepcl_processor *seeder, hepcl_conditions *conditions,
                      unsigned event)
{
    const unsigned run = event % runs;
    std::vector<toy_hit> hits(TOY_LAYERS * tracks);
    toy_event(event, beam_x_in(run), hits.data(), tracks);
    const hepcl_column columns[] = {{"x", HEPCL_F64, &hits[0].x, sizeof(toy_hit), 1},
                                    {"y", HEPCL_F64, &hits[0].y, sizeof(toy_hit), 1},
                                    {"z", HEPCL_F64, &hits[0].z, sizeof(toy_hit), 1}};
    const auto points = hepcl::make<hepcl_table_view>(columns, 3, hits.size());

    auto options = hepcl::sized<hepcl_job_options>();
    options.conditions = conditions;
    options.key = hepcl_conditions_key(run, 1);
    const auto seeds = hepcl::make<hepcl_run>(queue, seeder, points, &options);

    const auto *bottom = hepcl::data<uint32_t>(seeds, "bottom");
    const auto *middle = hepcl::data<uint32_t>(seeds, "middle");
    const auto *top = hepcl::data<uint32_t>(seeds, "top");
    unsigned found = 0;
    for (size_t seed = 0; seed < hepcl_table_rows(seeds); seed++) {
        const unsigned track = hits[middle[seed]].track;
        found += hits[bottom[seed]].track == track && hits[top[seed]].track == track;
    }
    return found;
}

} // namespace

int main()
try {
    auto options = hepcl::sized<hepcl_context_options>();
    options.waiting = HEPCL_WAIT_ASLEEP; // a thread that waits leaves its core to the others
    const auto context = hepcl::make<hepcl_context_create>(&options);
    const auto settings = hepcl::make<hepcl_settings_create>(hepcl_triplet());
    hepcl::call<hepcl_settings_preset>(settings, "generic");
    const auto seeder = hepcl::make<hepcl_processor_create>(context, settings);
    const auto conditions = hepcl::make<hepcl_conditions_create>();
    for (unsigned run = 0; run < runs; run++) add_beam_spot(conditions, run);

    std::atomic<unsigned> next_event = 0, found = 0;
    const auto work = [&] {
        const auto queue = hepcl::make<hepcl_queue_create>(context);
        for (unsigned event = next_event++; event < events; event = next_event++)
            found += tracks_found(queue, seeder, conditions, event);
    };
    std::vector<std::future<void>> workers(threads);
    for (auto &worker : workers) worker = std::async(std::launch::async, work);
    for (auto &worker : workers) worker.get();

    std::printf("%u of %u tracks in %u events of %u runs\n", found.load(), events * tracks, events,
                runs);
    return found == events * tracks ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
