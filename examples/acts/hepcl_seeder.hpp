// An adapter that runs hepcl's triplet seeder on Acts' space points, and returns Acts' seeds. It
// needs no other file of this folder, so copy it into your project.
#pragma once

// Acts 47 renamed the containers, and stores strips in another way.
#if __has_include(<Acts/EventData/SeedContainer.hpp>)
#define HEPCL_ACTS_47
#include <Acts/EventData/SeedContainer.hpp>
#include <Acts/EventData/SpacePointContainer.hpp>
#else
#include <Acts/EventData/SeedContainer2.hpp>
#include <Acts/EventData/SpacePointContainer2.hpp>
#endif

#include <Acts/Definitions/Units.hpp>
#include <hepcl/hepcl.hpp>

#include <array>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

class HepclSeeder
{
  public:
#ifdef HEPCL_ACTS_47
    using SpacePoints = Acts::SpacePointContainer;
    using Seeds = Acts::SeedContainer;
#else
    using SpacePoints = Acts::SpacePointContainer2;
    using Seeds = Acts::SeedContainer2;
#endif
    struct Vertex {
        float z, varianceZ;
    };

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
        const auto isSet = [&](const char *key) {
            return hepcl_settings_get(settings.get(), key) != 0;
        };
        m_usesTimes = isSet("useTimeDoubletCut") || isSet("useTimeTripletCut");
        m_usesVertices = isSet("inputVertices");
    }

    // Give each thread a copy. It shares the device and the kernels, and has a queue of its own.
    HepclSeeder(const HepclSeeder &other)
        : m_context(other.m_context), m_seeder(other.m_seeder),
          m_queue(hepcl::make<hepcl_queue_create>(m_context.get())), m_usesTimes(other.m_usesTimes),
          m_usesVertices(other.m_usesVertices)
    {
    }
    HepclSeeder &operator=(const HepclSeeder &) = delete;

    // The points need no grid and no order, and must outlive the seeds. A point that is not
    // finite, or that lies on the beam line, is an error. So are vertices without inputVertices.
    Seeds operator()(const SpacePoints &points, std::span<const Vertex> vertices = {})
    {
        std::vector<hepcl_column> columns = columnsOf(points);
        std::vector<float> times, timeVariances;
        if (m_usesTimes) addTimes(points, times, timeVariances, columns);
        const auto view =
            hepcl::make<hepcl_table_view>(columns.data(), columns.size(), points.size());
        const char *const wanted[] = {"bottom", "middle", "top", "quality", "vertex_z", nullptr};
        const hepcl_output output = {.columns = wanted};
        hepcl_job_options options = {.size = sizeof options, .outputs = &output, .output_count = 1};
        const auto vertexView = viewOf(vertices);
        const hepcl_input input = {"vertices", vertexView.get()};
        options.inputs = &input;
        options.input_count = m_usesVertices || !vertices.empty();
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
    static std::vector<hepcl_column> columnsOf(const SpacePoints &points)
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
#ifdef HEPCL_ACTS_47
        if (points.hasColumns(StripCalibrationDetails)) {
            static const Acts::OuterStripSpacePointCalibrationDetails none{};
            const auto &first = points.empty() ? none : points[0].outerStripCalibrationDetails();
            const auto addVector = [&](const auto &vector, std::array<const char *, 3> names) {
                for (size_t i = 0; i < 3; i++)
                    columns.push_back({names[i], HEPCL_F32, &vector[i], sizeof first, 1});
            };
            addVector(first.outerHalfVector, {"top_half_x", "top_half_y", "top_half_z"});
            addVector(first.innerHalfVector, {"bottom_half_x", "bottom_half_y", "bottom_half_z"});
            addVector(first.innerToOuterSeparation,
                      {"separation_x", "separation_y", "separation_z"});
            addVector(first.outerCenter, {"top_centre_x", "top_centre_y", "top_centre_z"});
        }
#else
        if (points.hasColumns(TopStripVector | BottomStripVector | StripCenterDistance |
                              TopStripCenter)) {
            add(points.topStripVectorColumn(), {"top_half_x", "top_half_y", "top_half_z"});
            add(points.bottomStripVectorColumn(),
                {"bottom_half_x", "bottom_half_y", "bottom_half_z"});
            add(points.stripCenterDistanceColumn(),
                {"separation_x", "separation_y", "separation_z"});
            add(points.topStripCenterColumn(), {"top_centre_x", "top_centre_y", "top_centre_z"});
        }
#endif
        return columns;
    }

    // Acts counts time as the path of light, and hepcl in ns. Before Acts 47, give defaultVarT.
    static void addTimes(const SpacePoints &points, std::vector<float> &times,
                         [[maybe_unused]] std::vector<float> &variances,
                         std::vector<hepcl_column> &columns)
    {
        constexpr double ns = Acts::UnitConstants::ns;
        if (!points.hasColumns(Acts::SpacePointColumns::Time)) return;
        for (const auto point : points) times.push_back(static_cast<float>(point.time() / ns));
        columns.push_back({"t", HEPCL_F32, times.data(), sizeof(float), 1});
#ifdef HEPCL_ACTS_47
        if (!points.hasColumns(Acts::SpacePointColumns::VarianceT)) return;
        for (const auto point : points)
            variances.push_back(static_cast<float>(point.varianceT() / (ns * ns)));
        columns.push_back({"var_t", HEPCL_F32, variances.data(), sizeof(float), 1});
#endif
    }

    static hepcl::Table viewOf(std::span<const Vertex> vertices)
    {
        static const Vertex none{};
        const Vertex &first = vertices.empty() ? none : vertices[0];
        const hepcl_column columns[] = {{"z", HEPCL_F32, &first.z, sizeof first, 1},
                                        {"var_z", HEPCL_F32, &first.varianceZ, sizeof first, 1}};
        return hepcl::make<hepcl_table_view>(columns, std::size(columns), vertices.size());
    }

    static Seeds seedsOf(hepcl_table *found, const SpacePoints &points)
    {
        const auto *bottom = hepcl::data<uint32_t>(found, "bottom");
        const auto *middle = hepcl::data<uint32_t>(found, "middle");
        const auto *top = hepcl::data<uint32_t>(found, "top");
        const auto *quality = hepcl::data<float>(found, "quality");
        const auto *vertexZ = hepcl::data<float>(found, "vertex_z");
        const auto count = static_cast<uint32_t>(hepcl_table_rows(found));
        Seeds seeds;
        seeds.assignSpacePointContainer(points);
        seeds.reserve(count);
        for (uint32_t i = 0; i < count; i++) {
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
    bool m_usesTimes = false, m_usesVertices = false;
};
