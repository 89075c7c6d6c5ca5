/* What the parts of the review share. */
#ifndef HEPCL_REVIEW_REVIEW_H
#define HEPCL_REVIEW_REVIEW_H

#include "base/warnings.h"
#include "stream/setup.h"

#include <hepcl/algorithm.h>

#include <string.h>

#define DOUBT(listener, ...) WARN(((warning_sink){(listener)->doubt, NULL}), __VA_ARGS__)
#define REMARK(listener, ...) WARN(((warning_sink){(listener)->remark, NULL}), __VA_ARGS__)

/* Without conditions, a run has one interval that starts at 0. */
static inline uint64_t setup_start(const run_setup *setup, size_t interval)
{
    return setup->start_count ? setup->starts[interval] : 0;
}

/* An attribute that is missing equals one that is empty. */
static inline bool is_same_attribute(const char *a, const char *b)
{
    return !strcmp(a ? a : "", b ? b : "");
}

/* intervals.c */

/* A copy of the settings in force at a key. */
hepcl_status setup_settings_at(const run_setup *setup, uint64_t key, hepcl_settings **out,
                               hepcl_error *err);

/* The place of the last start that is not after the key; 0 if there is none. */
size_t setup_interval_of(const run_setup *setup, uint64_t key);

/* Whether the user gave the key a value that the preset does not. */
bool setup_has_own_value(const run_setup *setup, const char *key);

/* Checks the settings of every interval, and tells of keys that the conditions override. */
hepcl_status review_intervals(const run_setup *setup, const review_listener *listener,
                              hepcl_error *err);

/* gbts_tables.c */

/* The layers or connections that a job of GBTS gets. conditions may be null. */
hepcl_status gbts_table_at(hepcl_conditions *conditions, uint64_t key,
                           const hepcl_settings *settings, const char *record, hepcl_payload **out,
                           hepcl_error *err);

/* Tells of tables that do not fit each other or the keys. */
void review_gbts_tables(const run_setup *setup, const review_listener *listener);

#endif
