// An adapter that runs hepcl's triplet seeder on Acts' space points, and returns Acts' seeds. It
// needs no other file of this folder, so copy it into your project.
#pragma once

#include <Acts/EventData/SeedContainer2.hpp>
#include <Acts/EventData/SpacePointContainer2.hpp>
#include <hepcl/hepcl.hpp>

#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

class HepclSeeder
{
  public:
    // The keys have Acts' names and units, but bFieldInZ is in tesla.
    explicit HepclSeeder(const std::map<std::string, std::vector<double>> &keys)
        : m_context(hepcl::make<hepcl_context_create>(nullptr)),
          m_queue(hepcl::make<hepcl_queue_create>(m_context.get()))
    {
        const auto settings = hepcl::make<hepcl_settings_create>(hepcl_triplet());
        for (const auto &[key, values] : keys)
            hepcl::call<hepcl_settings_set_list>(settings, key.c_str(), values.data(),
                                                 values.size());
        m_seeder = hepcl::make<hepcl_processor_create>(m_context.get(), settings);
    }

    // Give each thread a copy. It shares the device and the kernels, and has a queue of its own.
    HepclSeeder(const HepclSeeder &other)
        : m_context(other.m_context), m_seeder(other.m_seeder),
          m_queue(hepcl::make<hepcl_queue_create>(m_context.get()))
    {
    }
    HepclSeeder &operator=(const HepclSeeder &) = delete;

    // The points need no grid and no order, and must outlive the seeds. A point that is not
    // finite, or that lies on the beam line, is an error.
    Acts::SeedContainer2 operator()(const Acts::SpacePointContainer2 &points)
    {
        const std::vector<hepcl_column> columns = columnsOf(points);
        const auto view =
            hepcl::make<hepcl_table_view>(columns.data(), columns.size(), points.size());
        const char *const wanted[] = {"bottom", "middle", "top", "quality", "vertex_z", nullptr};
        const hepcl_output output = {.columns = wanted};
        const hepcl_job_options options = {
            .size = sizeof options, .outputs = &output, .output_count = 1};
        const auto job = hepcl::make<hepcl_job_submit>(m_queue, m_seeder.get(), view, &options);
        const auto found = hepcl::make<hepcl_job_result>(job, "seeds");
        size_t leftOut = 0;
        const hepcl_log_entry *log = hepcl_job_log(job, &leftOut);
        if (leftOut)
            throw std::invalid_argument("space point " + std::to_string(log->row) + ": " +
                                        log->text);
        return seedsOf(found, points);
    }

  private:
    // Acts stores coordinates and variances either singly or packed together. This describes
    // whichever form the container has, without copying the values.
    static std::vector<hepcl_column> columnsOf(const Acts::SpacePointContainer2 &points)
    {
        std::vector<hepcl_column> columns;
        const auto add = [&](auto column, std::initializer_list<const char *> names) {
            const auto rows = column.data();
            size_t member = 0;
            for (const char *name : names) {
                const auto *first = reinterpret_cast<const float *>(rows.data());
                columns.push_back(
                    {name, HEPCL_F32, first ? first + member : first, sizeof rows[0], 1});
                member++;
            }
        };
        using enum Acts::SpacePointColumns;
        if (points.hasColumns(X | Y | Z)) {
            add(points.xColumn(), {"x"});
            add(points.yColumn(), {"y"});
            add(points.zColumn(), {"z"});
        } else if (points.hasColumns(PackedXY | PackedZR)) {
            add(points.xyColumn(), {"x", "y"});
            add(points.zrColumn(), {"z"});
        } else if (points.hasColumns(PackedXYZ)) {
            add(points.xyzColumn(), {"x", "y", "z"});
        } else if (points.hasColumns(PackedXYZR)) {
            add(points.xyzrColumn(), {"x", "y", "z"});
        }
        if (points.hasColumns(PackedVarianceZR)) {
            add(points.varianceZRColumn(), {"var_z", "var_r"});
        } else {
            if (points.hasColumns(VarianceZ)) add(points.varianceZColumn(), {"var_z"});
            if (points.hasColumns(VarianceR)) add(points.varianceRColumn(), {"var_r"});
        }
        if (points.hasColumns(TopStripVector | BottomStripVector | StripCenterDistance |
                              TopStripCenter)) {
            add(points.topStripVectorColumn(), {"top_half_x", "top_half_y", "top_half_z"});
            add(points.bottomStripVectorColumn(),
                {"bottom_half_x", "bottom_half_y", "bottom_half_z"});
            add(points.stripCenterDistanceColumn(),
                {"separation_x", "separation_y", "separation_z"});
            add(points.topStripCenterColumn(), {"top_centre_x", "top_centre_y", "top_centre_z"});
        }
        return columns;
    }

    static Acts::SeedContainer2 seedsOf(hepcl_table *found,
                                        const Acts::SpacePointContainer2 &points)
    {
        const auto *bottom = hepcl::data<uint32_t>(found, "bottom");
        const auto *middle = hepcl::data<uint32_t>(found, "middle");
        const auto *top = hepcl::data<uint32_t>(found, "top");
        const auto *quality = hepcl::data<float>(found, "quality");
        const auto *vertexZ = hepcl::data<float>(found, "vertex_z");
        const auto count = static_cast<Acts::SeedIndex2>(hepcl_table_rows(found));
        Acts::SeedContainer2 seeds;
        seeds.assignSpacePointContainer(points);
        seeds.reserve(count);
        for (Acts::SeedIndex2 i = 0; i < count; i++) {
            auto seed = seeds.createSeed();
            seed.assignSpacePointIndices(std::array{bottom[i], middle[i], top[i]});
            seed.quality() = quality[i];
            seed.vertexZ() = vertexZ[i];
        }
        return seeds;
    }

    std::shared_ptr<hepcl_context> m_context;
    std::shared_ptr<hepcl_processor> m_seeder;
    hepcl::Queue m_queue;
};
