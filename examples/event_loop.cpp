// Threads share one context, one processor and one set of conditions; each has its own queue.
// The beam moves from run to run, and the runs come in any order.
#include "toy_event.h"

#include <hepcl/hepcl.h>

#include <atomic>
#include <cstdio>
#include <future>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

constexpr unsigned threads = 4, events = 200, runs = 5, tracks = 50;

template <typename Function, typename... Arguments> void call(Function function, Arguments... given)
{
    hepcl_error err;
    if (function(given..., &err)) throw std::runtime_error(err.message);
}

// Calls a function that makes an object, and owns that object.
template <typename Object, typename Function, typename... Arguments>
auto make(void (*release)(Object *), Function function, Arguments... given)
{
    Object *made = nullptr;
    call(function, given..., &made);
    return std::unique_ptr<Object, void (*)(Object *)>(made, release);
}

// Far more than a real beam moves, so that another run's position would lose tracks.
double beam_x_in(unsigned run)
{
    return 10.0 * run;
}

void add_beam_spot(hepcl_conditions *conditions, unsigned run)
{
    const double x = beam_x_in(run);
    const hepcl_column key = {"beamPosX", HEPCL_F64, &x, 0, 1};
    const auto table = make(hepcl_table_release, hepcl_table_view, &key, 1, 1);
    const auto payload = make(hepcl_payload_release, hepcl_payload_create, table.get());
    call(hepcl_conditions_add, conditions, "beamSpot", hepcl_conditions_key(run, 0),
         HEPCL_UNTIL_NEXT, payload.get());
}

unsigned tracks_found(hepcl_queue *queue, hepcl_processor *seeder, hepcl_conditions *conditions,
                      unsigned event)
{
    const unsigned run = event % runs;
    std::vector<toy_hit> hits(TOY_LAYERS * tracks);
    toy_event(event, beam_x_in(run), hits.data(), tracks);
    const hepcl_column columns[] = {{"x", HEPCL_F64, &hits[0].x, sizeof(toy_hit), 1},
                                    {"y", HEPCL_F64, &hits[0].y, sizeof(toy_hit), 1},
                                    {"z", HEPCL_F64, &hits[0].z, sizeof(toy_hit), 1}};
    const auto points = make(hepcl_table_release, hepcl_table_view, columns, 3, hits.size());

    hepcl_job_options options = {};
    options.size = sizeof options;
    options.conditions = conditions;
    options.key = hepcl_conditions_key(run, 1);
    const auto seeds = make(hepcl_table_release, hepcl_run, queue, seeder, points.get(), &options);

    const auto track_at = [&](const char *column, size_t seed) {
        return hits[static_cast<uint32_t *>(hepcl_table_data(seeds.get(), column))[seed]].track;
    };
    unsigned found = 0;
    for (size_t seed = 0; seed < hepcl_table_rows(seeds.get()); seed++) {
        const unsigned track = track_at("middle", seed);
        found += track_at("bottom", seed) == track && track_at("top", seed) == track;
    }
    return found;
}

} // namespace

int main()
try {
    hepcl_context_options options = {};
    options.size = sizeof options;
    options.waiting = HEPCL_WAIT_ASLEEP; // leaves the core to other threads
    const auto context = make(hepcl_context_release, hepcl_context_create, &options);
    const auto settings = make(hepcl_settings_release, hepcl_settings_create, hepcl_triplet());
    call(hepcl_settings_preset, settings.get(), "generic");
    const auto seeder =
        make(hepcl_processor_release, hepcl_processor_create, context.get(), settings.get());
    const auto conditions = make(hepcl_conditions_release, hepcl_conditions_create);
    for (unsigned run = 0; run < runs; run++) add_beam_spot(conditions.get(), run);

    std::atomic<unsigned> next_event = 0, found = 0;
    const auto work = [&] {
        const auto queue = make(hepcl_queue_release, hepcl_queue_create, context.get());
        for (unsigned event = next_event++; event < events; event = next_event++)
            found += tracks_found(queue.get(), seeder.get(), conditions.get(), event);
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
