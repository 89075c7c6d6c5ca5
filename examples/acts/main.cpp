// Runs Acts' seeder and hepcl's on the same events, and fails unless they find the same seeds with
// the same values.
#include "acts_seeder.hpp"
#include "hepcl_seeder.hpp"
#include "toy_event.h"

#include <cstdio>
#include <set>
#include <tuple>

namespace
{

// A seed is its three points, its quality and the z of its vertex.
using Seed = std::tuple<unsigned, unsigned, unsigned, float, float>;

SpacePoints readEvent(unsigned number, size_t tracks)
{
    std::vector<toy_hit> hits(TOY_LAYERS * tracks);
    toy_event(number, 0, hits.data(), tracks);
    using enum Acts::SpacePointColumns;
    SpacePoints points(PackedXY | PackedZR | VarianceZ | VarianceR | Time);
    for (const toy_hit &hit : hits) {
        const auto x = static_cast<float>(hit.x), y = static_cast<float>(hit.y);
        auto point = points.createSpacePoint();
        point.xy() = {x, y};
        point.zr() = {static_cast<float>(hit.z), std::sqrt(x * x + y * y)};
        point.time() = std::hypot(x, y, point.zr()[0]);
        point.varianceZ() = 0.0036F;
        point.varianceR() = 0.0004F;
    }
    return points;
}

template <typename Seeder> std::set<Seed> reconstruct(Seeder &seeder, const SpacePoints &points)
{
    const Seeds seeds = seeder(points);
    std::set<Seed> found;
    for (const auto seed : seeds) {
        const auto index = seed.spacePointIndices();
        found.emplace(index[0], index[1], index[2], seed.quality(), seed.vertexZ());
    }
    return found;
}

// Not every release of Acts has these cuts, so hepcl's seeds are compared with its own.
bool usesTimesAndVertices(std::map<std::string, std::vector<double>> keys)
{
    const SpacePoints points = readEvent(1, 100);
    const size_t all = HepclSeeder(keys)(points).size();
    keys.insert({{"useTimeDoubletCut", {1}}, {"defaultVarT", {1e-3}}, {"inputVertices", {1}}});
    HepclSeeder seeder(keys);
    const size_t inTime = seeder(points).size();
    const HepclSeeder::Vertex farAway[] = {{1000, 1}};
    std::printf("%zu of %zu seeds are in time\n", inTime, all);
    return inTime >= 100 && seeder(points, farAway).empty();
}

} // namespace

int main()
try {
    const std::map<std::string, std::vector<double>> keys = {
        {"bFieldInZ", {2}},   {"minPt", {0.5}},     {"impactMax", {3}},    {"cotThetaMax", {7.4}},
        {"rMax", {200}},      {"zMin", {-2000}},    {"zMax", {2000}},      {"deltaRMin", {5}},
        {"deltaRMax", {150}}, {"rMinMiddle", {60}}, {"rMaxMiddle", {120}}, {"maxSeedsPerSpM", {2}}};
    ActsSeeder actsSeeder(keys);
    HepclSeeder hepclSeeder(keys);
    bool same = true;
    for (const unsigned tracks : {0, 1, 100, 3000}) {
        const SpacePoints points = readEvent(tracks, tracks);
        const std::set<Seed> theirs = reconstruct(actsSeeder, points);
        const std::set<Seed> ours = reconstruct(hepclSeeder, points);
        std::printf("%u tracks: %zu seeds from Acts, %zu from hepcl, %s\n", tracks, theirs.size(),
                    ours.size(), theirs == ours ? "equal" : "different");
        same = same && theirs == ours && ours.size() >= tracks;
    }
    return same && usesTimesAndVertices(keys) ? 0 : 1;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
