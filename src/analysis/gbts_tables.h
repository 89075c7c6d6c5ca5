#ifndef HEPCL_ANALYSIS_GBTS_TABLES_H
#define HEPCL_ANALYSIS_GBTS_TABLES_H

#include <hepcl/gbts.h>

/* The layers or connections that a job of GBTS gets. conditions may be null. */
static inline hepcl_status gbts_table_at(hepcl_conditions *conditions, uint64_t key,
                                         const hepcl_settings *settings, const char *record,
                                         hepcl_payload **out, hepcl_error *err)
{
    if (conditions) hepcl_conditions_find(conditions, record, key, out, NULL);
    if (*out && hepcl_table_rows(hepcl_payload_table(*out))) return HEPCL_OK;
    hepcl_payload_release(*out);
    *out = NULL;
    if (hepcl_settings_get(settings, "useTrackmlTables") != 0)
        return hepcl_gbts_trackml_payload(record, out, err);
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "name the detector's %s with --%s or --conditions, or take --preset trackml",
                      record, record);
}

#endif
