// Acts' own grid triplet seeder, set up as a program would have it. HepclSeeder replaces this
// class.
#pragma once

#include "hepcl_seeder.hpp"

#ifdef HEPCL_ACTS_47
#include <Acts/Seeding/BroadTripletSeedFilter.hpp>
#include <Acts/Seeding/CylindricalSpacePointGrid.hpp>
#include <Acts/Seeding/DoubletSeedFinder.hpp>
#include <Acts/Seeding/TripletSeedFinder.hpp>
#include <Acts/Seeding/TripletSeeder.hpp>
using Grid = Acts::CylindricalSpacePointGrid;
#else
#include <Acts/Seeding2/BroadTripletSeedFilter.hpp>
#include <Acts/Seeding2/CylindricalSpacePointGrid2.hpp>
#include <Acts/Seeding2/DoubletSeedFinder.hpp>
#include <Acts/Seeding2/TripletSeedFinder.hpp>
#include <Acts/Seeding2/TripletSeeder.hpp>
using Grid = Acts::CylindricalSpacePointGrid2;
#endif

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

using SpacePoints = HepclSeeder::SpacePoints;
using Seeds = HepclSeeder::Seeds;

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

    Seeds operator()(const SpacePoints &points)
    {
        Grid grid(m_grid);
        for (const auto point : points)
            grid.insert(point.index(), std::atan2(point.xy()[1], point.xy()[0]), point.zr()[0],
                        point.zr()[1]);

        // Acts needs the points of each cell side by side, and sorted by radius.
        using enum Acts::SpacePointColumns;
        SpacePoints sorted(PackedXY | PackedZR | VarianceZ | VarianceR);
        std::vector<uint32_t> starts = {0}, originals;
        for (size_t cell = 0; cell < grid.numberOfBins(); cell++) {
            std::ranges::sort(grid.at(cell), {}, [&](auto index) { return points[index].zr()[1]; });
            for (const auto index : grid.at(cell)) {
                auto copy = sorted.createSpacePoint();
                copy.xy() = points[index].xy();
                copy.zr() = points[index].zr();
                copy.varianceZ() = points[index].varianceZ();
                copy.varianceR() = points[index].varianceR();
                originals.push_back(index);
            }
            starts.push_back(sorted.size());
        }
        const auto range = [&](size_t cell) {
            return sorted.range({starts[cell], starts[cell + 1]}).asConst();
        };

        Acts::BroadTripletSeedFilter::State state;
        Acts::BroadTripletSeedFilter::Cache cache;
        const Acts::BroadTripletSeedFilter filter(m_filter, state, cache, Acts::getDummyLogger());
        Seeds seeds;
        for (const auto [bottomCells, cell, topCells] : grid.binnedGroup()) {
            std::vector<SpacePoints::ConstRange> bottoms, tops;
            for (const size_t neighbour : bottomCells) bottoms.push_back(range(neighbour));
            for (const size_t neighbour : topCells) tops.push_back(range(neighbour));
            m_seeder.createSeedsFromGroups(m_cache, *m_bottoms, *m_tops, *m_triplets, filter,
                                           sorted, bottoms, range(cell), tops, m_middles, seeds);
        }
        for (auto seed : seeds)
            for (auto &index : seed.spacePointIndices()) index = originals[index];
        seeds.assignSpacePointContainer(points);
        return seeds;
    }

  private:
    Grid::Config m_grid;
    Acts::BroadTripletSeedFilter::Config m_filter;
    std::pair<float, float> m_middles;
    std::unique_ptr<Acts::DoubletSeedFinder> m_bottoms, m_tops;
    std::unique_ptr<Acts::TripletSeedFinder> m_triplets;
    Acts::TripletSeeder m_seeder;
    Acts::TripletSeeder::Cache m_cache;
};
