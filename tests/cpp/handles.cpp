// Tests <hepcl/hepcl.hpp>: that handles release their objects once, and that failures are thrown.
#include <hepcl/hepcl.hpp>

extern "C" {
#include "support/allocations.h"
}

#include <criterion/criterion.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace
{

static_assert(!std::is_copy_constructible_v<hepcl::Table>);
static_assert(std::is_nothrow_move_constructible_v<hepcl::Table>);
static_assert(!std::is_convertible_v<hepcl_table *, hepcl::Table>);
static_assert(std::is_convertible_v<const hepcl::Table &, hepcl_table *>);
static_assert(!std::is_convertible_v<hepcl::Table &&, hepcl_table *>);

const char *const hits_file = SOURCE_FOLDER "/tests/data/triplet/pixel.csv";
const float xs[] = {32, 72, 116}, ys[] = {0.3F, 1.55F, 4.03F}, zs[] = {16, 36, 58};
const hepcl_column one_track[] = {
    {"x", HEPCL_F32, xs, 0, 0}, {"y", HEPCL_F32, ys, 0, 0}, {"z", HEPCL_F32, zs, 0, 0}};

template <typename Action> hepcl::Error error_of(Action action)
{
    try {
        action();
    } catch (const hepcl::Error &error) {
        return error;
    }
    return {HEPCL_OK, "nothing was thrown"};
}

// Holds an object of every kind while the last call fails.
void make_everything_and_fail()
{
    const hepcl::Context context = hepcl::make<hepcl_context_create>(nullptr);
    const hepcl::Queue queue = hepcl::make<hepcl_queue_create>(context);
    const hepcl::Settings settings = hepcl::make<hepcl_settings_create>(hepcl_triplet());
    hepcl::call<hepcl_settings_preset>(settings, "generic");
    const hepcl::Text json = hepcl::make<hepcl_settings_to_json>(settings);
    const hepcl::Processor seeder = hepcl::make<hepcl_processor_create>(context, settings);
    const hepcl::Table points = hepcl::make<hepcl_table_view>(one_track, 3, 3);
    const hepcl::Payload payload = hepcl::make<hepcl_payload_create>(points);
    const hepcl::Conditions conditions = hepcl::make<hepcl_conditions_create>();
    const hepcl::Reader reader = hepcl::make<hepcl_reader_open>(hits_file, nullptr, nullptr);
    const hepcl::Writer writer = hepcl::make<hepcl_writer_open>("/dev/null", nullptr);
    const hepcl::Job job = hepcl::make<hepcl_job_submit>(queue, seeder, points, nullptr);
    const hepcl::Table seeds = hepcl::make<hepcl_job_result>(job, "seeds");
    cr_assert(hepcl_table_rows(seeds) == 1 && hepcl::data<uint32_t>(seeds, "middle")[0] == 1);

    const hepcl::Chain chain = hepcl::make<hepcl_chain_create>();
    auto step = hepcl::sized<hepcl_step>();
    step.settings = settings;
    hepcl::call<hepcl_chain_add_step>(chain, &step);
    hepcl::call<hepcl_chain_compile>(chain, context);
    const hepcl::ChainJob chain_job =
        hepcl::make<hepcl_chain_submit>(queue, chain, points, nullptr);

    hepcl_stream_input input{};
    input.table = points;
    auto options = hepcl::sized<hepcl_stream_options>();
    options.threads = 1; // the count of allocations sees only this thread
    const hepcl::Stream stream = hepcl::make<hepcl_stream_create>(chain, &options);
    hepcl::call<hepcl_stream_start>(stream, &input, 1);
    const hepcl::Results results = hepcl::make<hepcl_stream_next>(stream);
    cr_assert(results && !hepcl::make<hepcl_stream_next>(stream));
    cr_assert(hepcl::data<float>(hepcl_results_table(results, 0), "qop")[0] ==
              hepcl::data<float>(seeds, "qop")[0]);

    hepcl::make<hepcl_job_result>(job, "tracks");
}

} // namespace

Test(handles, an_exception_releases_every_kind_of_object)
{
    // The first round makes what the library keeps for the whole process.
    error_of(make_everything_and_fail);
    allocations_watch(0, false);
    const hepcl::Error error = error_of(make_everything_and_fail);
    cr_assert(allocations_unwatch() > 0);
    cr_assert(std::strstr(error.what(), "tracks"), "%s", error.what());
    cr_assert(allocations_alive() == 0);
}

Test(handles, an_error_has_the_status_and_message_of_the_c_call)
{
    const auto settings = hepcl::make<hepcl_settings_create>(hepcl_triplet());
    hepcl_error expected;
    cr_assert(hepcl_settings_set(settings, "minPT", 1, &expected) == HEPCL_E_SETTINGS);
    const hepcl::Error error =
        error_of([&] { hepcl::call<hepcl_settings_set>(settings, "minPT", 1); });
    cr_assert(error.status() == HEPCL_E_SETTINGS);
    cr_assert(std::string(error.what()) == expected.message);
}

Test(handles, a_move_passes_the_object_on_and_releases_the_one_replaced)
{
    allocations_watch(0, false);
    auto first = hepcl::make<hepcl_table_view>(one_track, 3, 1);
    const int for_one_table = allocations_alive();
    auto second = hepcl::make<hepcl_table_view>(one_track, 3, 2);
    first = std::move(second);
    cr_assert(for_one_table > 0 && allocations_alive() == for_one_table);
    cr_assert(hepcl_table_rows(first) == 2);

    std::shared_ptr<hepcl_table> shared = std::move(first);
    cr_assert(allocations_alive() == for_one_table);
    shared.reset();
    cr_assert(allocations_alive() == 0);
}

Test(handles, a_reader_gives_an_empty_handle_after_its_last_event)
{
    auto options = hepcl::sized<hepcl_reader_options>();
    options.event = 7;
    const auto reader = hepcl::make<hepcl_reader_open>(hits_file, nullptr, &options);
    hepcl_event_id event{};
    const auto hits = hepcl::make<hepcl_reader_next>(reader, &event);
    cr_assert(hits && hepcl_table_rows(hits) > 0 && event.number == 7);
    cr_assert(!hepcl::make<hepcl_reader_next>(reader, &event));
}

Test(handles, a_column_is_given_only_with_its_type_and_without_gaps)
{
    const auto table = hepcl::make<hepcl_table_create>(nullptr, one_track, 3, 3, 1);
    const auto empty = hepcl::make<hepcl_table_create>(nullptr, one_track, 3, 0, 1);
    const hepcl_column first_and_last = {"y", HEPCL_F32, ys, 2 * sizeof(float), 0};
    const auto view = hepcl::make<hepcl_table_view>(&first_and_last, 1, 2);
    cr_assert(hepcl::data<float>(table, "y") == hepcl_table_data(table, "y"));
    cr_assert(error_of([&] { hepcl::data<float>(empty, "y"); }).status() == HEPCL_OK);

    const auto refuses = [](const hepcl::Error &error, const char *words) {
        return error.status() == HEPCL_E_ARGUMENT && std::strstr(error.what(), words);
    };
    cr_assert(refuses(error_of([&] { hepcl::data<float>(table, "w"); }), "'w' is not in"));
    cr_assert(refuses(error_of([&] { hepcl::data<double>(table, "y"); }), "'y' has another type"));
    cr_assert(refuses(error_of([&] { hepcl::data<float>(view, "y"); }), "'y' has gaps"));
}
