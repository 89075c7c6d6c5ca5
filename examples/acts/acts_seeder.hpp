// Acts' own grid triplet seeder, set up as a program would have it. HepclSeeder replaces this
// class.
#pragma once

#include <Acts/Definitions/Units.hpp>
#include <Acts/EventData/SeedContainer2.hpp>
#include <Acts/EventData/SpacePointContainer2.hpp>
#include <Acts/Seeding2/BroadTripletSeedFilter.hpp>
#include <Acts/Seeding2/CylindricalSpacePointGrid2.hpp>
#include <Acts/Seeding2/DoubletSeedFinder.hpp>
#include <Acts/Seeding2/TripletSeedFinder.hpp>
#include <Acts/Seeding2/TripletSeeder.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

class ActsSeeder
{
  public:
    explicit ActsSeeder(const std::map<std::string, std::vector<double>> &keys)
    {
        const auto key = [&](const char *name) { return static_cast<float>(keys.at(name).at(0)); };
        m_grid.bFieldInZ = static_cast<float>(key("bFieldInZ") * Acts::UnitConstants::T);
        m_grid.rMin = 0;
        m_grid.rMax = key("rMax");
        m_grid.zMin = key("zMin");
        m_grid.zMax = key("zMax");
        m_grid.bottomBinFinder.emplace(1, 1, 0);
        m_grid.topBinFinder.emplace(1, 1, 0);
        m_middles = {key("rMinMiddle"), key("rMaxMiddle")};

        Acts::DoubletSeedFinder::Config doublets;
        Acts::TripletSeedFinder::Config triplets;
        m_grid.minPt = doublets.minPt = triplets.minPt = key("minPt");
        m_grid.impactMax = doublets.impactMax = triplets.impactMax = key("impactMax");
        m_grid.cotThetaMax = doublets.cotThetaMax = key("cotThetaMax");
        m_grid.deltaRMax = doublets.deltaRMax = key("deltaRMax");
        m_filter.deltaRMin = doublets.deltaRMin = key("deltaRMin");
        m_filter.maxSeedsPerSpM = static_cast<unsigned>(key("maxSeedsPerSpM"));
        doublets.spacePointsSortedByRadius = true;
        doublets.candidateDirection = Acts::Direction::Backward();
        m_bottoms = Acts::DoubletSeedFinder::create({doublets, m_grid.bFieldInZ});
        doublets.candidateDirection = Acts::Direction::Forward();
        m_tops = Acts::DoubletSeedFinder::create({doublets, m_grid.bFieldInZ});
        m_triplets = Acts::TripletSeedFinder::create({triplets, m_grid.bFieldInZ});
    }

    Acts::SeedContainer2 operator()(const Acts::SpacePointContainer2 &points)
    {
        Acts::CylindricalSpacePointGrid2 grid(m_grid);
        for (const auto point : points)
            grid.insert(point.index(), std::atan2(point.xy()[1], point.xy()[0]), point.zr()[0],
                        point.zr()[1]);

        // Acts needs the points of each cell side by side, and sorted by radius.
        using enum Acts::SpacePointColumns;
        Acts::SpacePointContainer2 sorted(PackedXY | PackedZR | VarianceZ | VarianceR |
                                          CopyFromIndex);
        std::vector<Acts::SpacePointIndex2> starts = {0};
        for (size_t cell = 0; cell < grid.numberOfBins(); cell++) {
            std::ranges::sort(grid.at(cell), {}, [&](auto index) { return points[index].zr()[1]; });
            for (const auto index : grid.at(cell)) {
                auto copy = sorted.createSpacePoint();
                copy.xy() = points[index].xy();
                copy.zr() = points[index].zr();
                copy.varianceZ() = points[index].varianceZ();
                copy.varianceR() = points[index].varianceR();
                copy.copyFromIndex() = index;
            }
            starts.push_back(sorted.size());
        }
        const auto range = [&](size_t cell) {
            return sorted.range({starts[cell], starts[cell + 1]}).asConst();
        };

        Acts::BroadTripletSeedFilter::State state;
        Acts::BroadTripletSeedFilter::Cache cache;
        const Acts::BroadTripletSeedFilter filter(m_filter, state, cache, Acts::getDummyLogger());
        Acts::SeedContainer2 seeds;
        for (const auto [bottomCells, cell, topCells] : grid.binnedGroup()) {
            std::vector<Acts::SpacePointContainer2::ConstRange> bottoms, tops;
            for (const size_t neighbour : bottomCells) bottoms.push_back(range(neighbour));
            for (const size_t neighbour : topCells) tops.push_back(range(neighbour));
            m_seeder.createSeedsFromGroups(m_cache, *m_bottoms, *m_tops, *m_triplets, filter,
                                           sorted, bottoms, range(cell), tops, m_middles, seeds);
        }
        for (Acts::SeedIndex2 seed = 0; seed < seeds.size(); seed++)
            for (auto &index : seeds.spacePointIndices(seed)) index = sorted[index].copyFromIndex();
        seeds.assignSpacePointContainer(points);
        return seeds;
    }

  private:
    Acts::CylindricalSpacePointGrid2::Config m_grid;
    Acts::BroadTripletSeedFilter::Config m_filter;
    std::pair<float, float> m_middles;
    std::unique_ptr<Acts::DoubletSeedFinder> m_bottoms, m_tops;
    std::unique_ptr<Acts::TripletSeedFinder> m_triplets;
    Acts::TripletSeeder m_seeder;
    Acts::TripletSeeder::Cache m_cache;
};
