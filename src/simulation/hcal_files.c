/* Writes the calorimeter's digis, their truth and its conditions. */
#include "base/folders.h"
#include "base/json_file.h"
#include "simulation/files.h"
#include "simulation/hcal.h"

static json_t *list_of(const float *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) append_or_drop(&list, json_real(values[i]));
    return list;
}

/* The file sets no keys, since the simulation follows their defaults. */
static hepcl_status write_shapes(const simulation *wanted, const hcal_detector *detector,
                                 hepcl_error *err)
{
    char *path = NULL;
    HEPCL_TRY(path_in_folder(wanted->folder, "conditions.json", &path, err));
    const float *nonlinearity = detector->nonlinearity;
    json_t *root =
        json_pack("{s[{si sf sf sf}] s{so} s[{si so}]}", "SiPMCharacteristics", "type",
                  HCAL_SIPM_TYPE, "nonlin1", nonlinearity[0], "nonlin2", nonlinearity[1], "nonlin3",
                  nonlinearity[2], "qieShapes", "qie11",
                  list_of(detector->edges, HEPCL_LENGTH(detector->edges)), "pulseShapes", "id",
                  HCAL_SHAPE_ID, "values", list_of(detector->shape, HEPCL_LENGTH(detector->shape)));
    const hepcl_status status =
        write_json(root, JSON_INDENT(1) | JSON_REAL_PRECISION(9), path, err);
    free(path);
    return status;
}

static hepcl_status write_conditions(const simulation *wanted, const hcal_detector *detector,
                                     hepcl_error *err)
{
    HEPCL_TRY(write_shapes(wanted, detector, err));
    hepcl_table *table = NULL;
    HEPCL_TRY(hcal_channels_view(detector, &table, err));
    const hepcl_status status = simulation_write(wanted, "channels.csv", table, err);
    hepcl_table_release(table);
    return status;
}

static hepcl_status append(hepcl_writer *const *writers, const hcal_digi *digis, size_t count,
                           hepcl_error *err)
{
    for (int file = HCAL_DIGIS; file <= HCAL_TRUTH; file++) {
        hepcl_table *table = NULL;
        HEPCL_TRY(hcal_digis_view(digis, count, (hcal_file)file, &table, err));
        const hepcl_status status = hepcl_writer_write(writers[file], table, NULL, err);
        hepcl_table_release(table);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

static hepcl_status write_all(const simulation *wanted, hcal_detector *detector, hcal_digi *digis,
                              hepcl_writer **writers, hepcl_error *err)
{
    hcal_build(wanted->seed, detector);
    HEPCL_TRY(simulation_open(wanted, "digis.csv", &writers[HCAL_DIGIS], err));
    HEPCL_TRY(simulation_open(wanted, "truth.csv", &writers[HCAL_TRUTH], err));
    /* A table without rows gives the files their headers, even if there is no event. */
    HEPCL_TRY(append(writers, digis, 0, err));
    for (uint64_t number = 0; number < wanted->events; number++) {
        HEPCL_TRY(report_progress(wanted->caller, "event", number + 1, wanted->events, err));
        hcal_simulate(detector, wanted->seed, (uint32_t)number, (uint32_t)wanted->pileup, digis);
        HEPCL_TRY(append(writers, digis, HCAL_CHANNELS, err));
    }
    HEPCL_TRY(write_conditions(wanted, detector, err));
    HEPCL_TRY(hepcl_writer_finish(writers[HCAL_DIGIS], err));
    return hepcl_writer_finish(writers[HCAL_TRUTH], err);
}

hepcl_status write_hcal_events(const simulation *wanted, hepcl_error *err)
{
    hcal_detector *detector = malloc(sizeof *detector);
    hcal_digi *digis = calloc(HCAL_CHANNELS, sizeof *digis);
    hepcl_writer *writers[2] = {0};
    const hepcl_status status = detector && digis ? write_all(wanted, detector, digis, writers, err)
                                                  : FAIL_HOST_MEMORY(err);
    hepcl_writer_release(writers[HCAL_DIGIS]);
    hepcl_writer_release(writers[HCAL_TRUTH]);
    free(digis);
    free(detector);
    return status;
}
