/* Decides which tables describe the detector: those of the conditions, or those of the preset. */
#include "algorithms/follow/records.h"

#include "algorithms/follow/keys.h"
#include "model/payloads.h"

hepcl_status follow_preset_tables(const hepcl_settings *settings,
                                  hepcl_payload *presets[FOLLOW_TABLES], hepcl_error *err)
{
    for (size_t record = 0; record < FOLLOW_TABLES; record++) presets[record] = NULL;
    if (hepcl_settings_get(settings, "useTrackmlTables") == 0) return HEPCL_OK;
    /* The preset's map would hide a uniform field that the user or the conditions ask for. */
    if (hepcl_settings_get(settings, "bFieldInZ") == TRACKML_CENTRAL_FIELD)
        HEPCL_TRY(follow_trackml_table(FIELD_MAP, &presets[FIELD_MAP], err));
    const hepcl_status status = follow_trackml_table(TRACK_LAYERS, &presets[TRACK_LAYERS], err);
    if (status == HEPCL_OK) return status;
    hepcl_payload_release(presets[FIELD_MAP]);
    presets[FIELD_MAP] = NULL;
    return status;
}

hepcl_status follow_choose_tables(hepcl_payload *const *given, hepcl_payload *const *presets,
                                  hepcl_payload *tables[FOLLOW_TABLES], hepcl_error *err)
{
    for (size_t record = 0; record < FOLLOW_TABLES; record++)
        tables[record] = payload_rows(given[record]) ? given[record] : presets[record];
    if (tables[TRACK_LAYERS]) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "finding tracks needs conditions with the record trackLayers, which hepcl "
                      "train-tracks makes, or the preset trackml");
}
