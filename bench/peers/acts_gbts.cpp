// SPDX-License-Identifier: MIT
//
// Runs the graph-based track seeder of the conda-forge package acts-core 45.5.1
// on one event. docs/gbts.md has the file formats; ./dev bench builds it.
//
//   acts_gbts --input hits.csv[.gz] --layers layers.csv --connections table.txt
//             --config config.json [--lut table.txt] [--output seeds.csv]
//             [--repeat N]
//
// Prints one JSON line: graph sizes and the best CPU time of N runs. The time
// covers r and phi of every hit and the seeder itself, and no file access.

#include <Acts/Seeding2/GraphBasedTrackSeeder.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <zlib.h>

namespace gbts = Acts::Experimental;

namespace
{

[[noreturn]] void fail(const std::string &why)
{
    throw std::runtime_error(why);
}

// Whole file as text; zlib passes uncompressed files through.
std::string slurp(const std::string &path)
{
    gzFile file = gzopen(path.c_str(), "rb");
    if (file == nullptr) fail("cannot open " + path);
    std::string text;
    char block[65536];
    int n = 0;
    while ((n = gzread(file, block, sizeof block)) > 0) text.append(block, n);
    if (gzclose(file) != Z_OK || n < 0) fail("cannot read " + path);
    return text;
}

class Csv
{
  public:
    explicit Csv(const std::string &path) : m_path(path)
    {
        std::istringstream text(slurp(path));
        for (std::string line; std::getline(text, line);) {
            std::erase(line, '\r');
            if (line.empty()) continue;
            std::vector<std::string> cells;
            std::istringstream row(line);
            for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
            if (m_header.empty()) {
                m_header = cells;
            } else if (cells.size() != m_header.size()) {
                fail(path + ": wrong number of cells in: " + line);
            } else {
                m_rows.push_back(std::move(cells));
            }
        }
    }
    std::size_t size() const
    {
        return m_rows.size();
    }
    bool has(const std::string &name) const
    {
        return std::ranges::find(m_header, name) != m_header.end();
    }
    const std::string &text(std::size_t row, const std::string &name) const
    {
        const auto column = std::ranges::find(m_header, name);
        if (column == m_header.end()) fail(m_path + ": no column " + name);
        return m_rows[row][column - m_header.begin()];
    }
    float real(std::size_t row, const std::string &name) const
    {
        return std::stof(text(row, name));
    }
    int integer(std::size_t row, const std::string &name) const
    {
        return std::stoi(text(row, name));
    }

  private:
    std::string m_path;
    std::vector<std::string> m_header;
    std::vector<std::vector<std::string>> m_rows;
};

// A flat JSON object of numbers and booleans.
class Settings
{
  public:
    explicit Settings(const std::string &path)
    {
        const std::string text = slurp(path);
        const std::regex entry(R"re("([^"]*)"\s*:\s*([^,}\s]+))re");
        for (std::sregex_iterator match(text.begin(), text.end(), entry), end; match != end; ++match) {
            const std::string value = (*match)[2];
            m_values[(*match)[1]] = value == "true" ? 1.0 : value == "false" ? 0.0 : std::stod(value);
        }
    }
    template <typename T> void take(const std::string &key, T &target)
    {
        if (auto entry = m_values.extract(key)) target = static_cast<T>(entry.mapped());
    }
    void refuseTheRest() const
    {
        if (!m_values.empty()) fail("acts-core 45.5.1 has no setting " + m_values.begin()->first);
    }

  private:
    std::map<std::string, double> m_values;
};

struct Hit {
    float x, y, z, clusterWidth, localPositionY;
    std::uint32_t layer, row;
};

Acts::SpacePointContainer2 toSpacePoints(const std::vector<Hit> &hits)
{
    using Column = Acts::SpacePointColumns;
    Acts::SpacePointContainer2 points(Column::X | Column::Y | Column::Z | Column::R | Column::Phi);
    auto layer = points.createColumn<std::uint32_t>("layerId");
    auto width = points.createColumn<float>("clusterWidth");
    auto localY = points.createColumn<float>("localPositionY");
    points.reserve(hits.size());
    for (const Hit &hit : hits) {
        auto point = points.createSpacePoint();
        point.x() = hit.x;
        point.y() = hit.y;
        point.z() = hit.z;
        point.r() = std::sqrt(hit.x * hit.x + hit.y * hit.y);
        point.phi() = std::atan2(hit.y, hit.x);
        point.extra(layer) = hit.layer;
        point.extra(width) = hit.clusterWidth;
        point.extra(localY) = hit.localPositionY;
    }
    return points;
}

double cpuMilliseconds()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

// The seeder reports its graph sizes only in its debug log.
long logged(const std::string &log, const char *pattern)
{
    std::smatch match;
    return std::regex_search(log, match, std::regex(pattern)) ? std::stol(match[1]) : -1;
}

int run(int argc, char **argv)
{
    std::map<std::string, std::string> option = {
        {"--input", ""}, {"--layers", ""}, {"--connections", ""}, {"--config", ""},
        {"--lut", ""},   {"--output", ""}, {"--repeat", "1"}};
    for (int i = 1; i < argc; i += 2) {
        if (!option.contains(argv[i]) || i + 1 == argc) fail(std::string("bad option ") + argv[i]);
        option[argv[i]] = argv[i + 1];
    }
    for (const char *name : {"--input", "--layers", "--connections", "--config"}) {
        if (option[name].empty()) fail(std::string("missing ") + name);
    }

    gbts::GraphBasedTrackSeeder::Config seeder;
    gbts::GbtsTrackingFilter::Config filter;
    struct {
        double etaMin = -4.5, etaMax = 4.5, zMin = -150, zMax = 150;
    } region;
    Settings settings(option["--config"]);
#define TAKE(owner, key) settings.take(#key, owner.key)
    TAKE(seeder, lrtMode);
    TAKE(seeder, useMl);
    TAKE(seeder, matchBeforeCreate);
    TAKE(seeder, useOldTunings);
    TAKE(seeder, tauRatioCut);
    TAKE(seeder, tauRatioPrecut);
    TAKE(seeder, etaBinWidthOverride);
    TAKE(seeder, nMaxPhiSlice);
    TAKE(seeder, minPt);
    TAKE(seeder, ptCoeff);
    TAKE(seeder, useEtaBinning);
    TAKE(seeder, doubletFilterRZ);
    TAKE(seeder, nMaxEdges);
    TAKE(seeder, minDeltaRadius);
    TAKE(seeder, edgeMaskMinEta);
    TAKE(seeder, hitShareThreshold);
    TAKE(seeder, maxEndcapClusterWidth);
    TAKE(filter, sigmaMS);
    TAKE(filter, radLen);
    TAKE(filter, sigmaX);
    TAKE(filter, sigmaY);
    TAKE(filter, weightX);
    TAKE(filter, weightY);
    TAKE(filter, maxDChi2X);
    TAKE(filter, maxDChi2Y);
    TAKE(filter, addHit);
    TAKE(filter, maxCurvature);
    TAKE(filter, maxZ0);
    TAKE(region, etaMin);
    TAKE(region, etaMax);
    TAKE(region, zMin);
    TAKE(region, zMax);
#undef TAKE
    settings.refuseTheRest();
    if (!seeder.doubletFilterRZ) fail("doubletFilterRZ=false is unsafe in acts-core 45.5.1");
    seeder.lutInputFile = option["--lut"];

    const Csv layerFile(option["--layers"]);
    std::vector<gbts::GbtsLayerDescription> layers;
    std::map<std::pair<int, int>, std::uint32_t> layerIndex;
    for (std::size_t i = 0; i < layerFile.size(); ++i) {
        const std::string &type = layerFile.text(i, "type");
        if (type != "barrel" && type != "endcap") fail("bad layer type " + type);
        layers.push_back(
            {layerFile.integer(i, "gbts_id"),
             type == "barrel" ? gbts::GbtsLayerType::Barrel : gbts::GbtsLayerType::Endcap,
             layerFile.real(i, "ref_coord"), layerFile.real(i, "min_bound"),
             layerFile.real(i, "max_bound")});
        layerIndex[{layerFile.integer(i, "volume_id"), layerFile.integer(i, "layer_id")}] = i;
    }

    const Csv hitFile(option["--input"]);
    const auto optional = [&](std::size_t row, const char *name) {
        return hitFile.has(name) ? hitFile.real(row, name) : 0.0f;
    };
    std::vector<Hit> hits;
    for (std::uint32_t i = 0; i < hitFile.size(); ++i) {
        const auto layer =
            layerIndex.find({hitFile.integer(i, "volume_id"), hitFile.integer(i, "layer_id")});
        if (layer == layerIndex.end()) continue;
        hits.push_back({hitFile.real(i, "x"), hitFile.real(i, "y"), hitFile.real(i, "z"),
                        optional(i, "cluster_width"), optional(i, "local_position_y"), layer->second,
                        i});
    }

    gbts::GbtsLayerConnectionMap connections(option["--connections"], seeder.lrtMode);
    if (seeder.etaBinWidthOverride != 0) connections.etaBinWidth = seeder.etaBinWidthOverride;
    const auto geometry = std::make_shared<gbts::GbtsGeometry>(layers, connections);
    const gbts::GbtsTrackingFilter trackingFilter(filter, geometry);
    const gbts::GbtsRoiDescriptor roi(0, region.etaMin, region.etaMax, 0, -M_PI, M_PI, 0,
                                      region.zMin, region.zMax);
    std::ostringstream log;
    const gbts::GraphBasedTrackSeeder finder(
        gbts::GraphBasedTrackSeeder::DerivedConfig(seeder), geometry,
        Acts::getDefaultLogger("gbts", Acts::Logging::DEBUG, &log));

    Acts::SeedContainer2 seeds;
    double best = INFINITY;
    for (int i = 0, n = std::max(1, std::stoi(option["--repeat"])); i < n; ++i) {
        log.str("");
        const double start = cpuMilliseconds();
        seeds = finder.createSeeds(toSpacePoints(hits), roi, layers.size(), trackingFilter);
        best = std::min(best, cpuMilliseconds() - start);
    }
    const long edges = logged(log.str(), R"(with (\d+) edges)");
    if (edges >= static_cast<long>(seeder.nMaxEdges)) fail("edges were dropped: raise nMaxEdges");

    if (!option["--output"].empty()) {
        std::ofstream out(option["--output"]);
        out.precision(7);
        out << "quality,hits\n";
        for (const auto seed : seeds) {
            out << seed.quality();
            char separator = ',';
            for (const auto index : seed.spacePointIndices()) {
                out << separator << hits[index].row;
                separator = ' ';
            }
            out << '\n';
        }
        if (!out.flush()) fail("cannot write " + option["--output"]);
    }

    std::size_t binPairs = 0;
    for (const auto &group : geometry->binGroups()) binPairs += group.second.size();
    std::printf("{\"eta_bins\": %u, \"bin_pairs\": %zu, \"nodes\": %ld, \"edges\": %ld, "
                "\"links\": %ld, \"max_level\": %ld, \"seeds\": %zu, \"peer_ms\": %.2f}\n",
                geometry->numBins(), binPairs, logged(log.str(), R"(Loaded (\d+))"), edges,
                logged(log.str(), R"((\d+) edge links)"), logged(log.str(), R"(Level (\d+))"),
                static_cast<std::size_t>(seeds.size()), best);
    return 0;
}

} // namespace

int main(int argc, char **argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception &error) {
        std::cerr << "acts_gbts: " << error.what() << '\n';
        return 1;
    }
}
