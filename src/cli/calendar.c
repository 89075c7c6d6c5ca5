#include "cli/calendar.h"

#include <inttypes.h>
#include <stdlib.h>

static int by_start(const void *a, const void *b)
{
    const uint64_t first = (*(const hepcl_conditions_source *const *)a)->since,
                   second = (*(const hepcl_conditions_source *const *)b)->since;
    return (first > second) - (first < second);
}

static hepcl_status list_starts(calendar *conditions, hepcl_error *err)
{
    const run_options *options = conditions->options;
    const size_t count = options->folder_count;
    const hepcl_conditions_source **sorted = calloc(count, sizeof(hepcl_conditions_source *));
    uint64_t *starts = calloc(count, sizeof *starts);
    char **labels = calloc(count, sizeof *labels);
    run_setup *setup = &conditions->setup;
    setup->starts = starts;
    setup->labels = (const char *const *)labels;
    conditions->is_used = calloc(count, sizeof *conditions->is_used);
    bool has_memory = sorted && starts && labels && conditions->is_used;
    for (size_t i = 0; has_memory && i < count; i++) sorted[i] = &options->folders[i];
    if (has_memory) qsort((void *)sorted, count, sizeof(hepcl_conditions_source *), by_start);
    for (size_t i = 0; has_memory && i < count; i++) {
        if (i && sorted[i]->since == sorted[i - 1]->since) continue;
        has_memory = asprintf(&labels[setup->start_count], "of %s", sorted[i]->path) >= 0;
        if (has_memory) starts[setup->start_count++] = sorted[i]->since;
        conditions->has_start_within_run |= (uint32_t)sorted[i]->since != 0;
    }
    free((void *)sorted);
    return has_memory ? HEPCL_OK : FAIL_MEMORY();
}

hepcl_status calendar_open(const run_options *options, hepcl_settings **settings, calendar *out,
                           hepcl_error *err)
{
    *out = (calendar){.options = options,
                      .algorithm = hepcl_settings_algorithm(*settings),
                      .setup = {.given = *settings, .preset = options->preset}};
    *settings = NULL;
    if (options->folder_count) {
        HEPCL_TRY(list_starts(out, err));
        HEPCL_TRY(hepcl_conditions_read(out->algorithm, options->folders, options->folder_count,
                                        to_terminal.doubt, NULL, &out->conditions, err));
        out->setup.conditions = out->conditions;
    }
    HEPCL_TRY(review_intervals(&out->setup, &to_terminal, err));
    HEPCL_TRY(check_doubts(err));
    HEPCL_TRY(setup_settings_at(&out->setup, setup_start(&out->setup, 0), settings, err));
    return hepcl_settings_check(*settings, err);
}

void calendar_close(calendar *conditions)
{
    const run_setup *setup = &conditions->setup;
    for (size_t i = 0; i < setup->start_count; i++) free((void *)setup->labels[i]);
    free((void *)setup->labels);
    free((void *)setup->starts);
    free(conditions->is_used);
    hepcl_settings_release((hepcl_settings *)setup->given);
    hepcl_conditions_release(conditions->conditions);
}

static void warn_of_missing_columns(calendar *conditions, const char *file,
                                    const hepcl_event_id *event)
{
    const run_setup *setup = &conditions->setup;
    const bool matters = event->has_run ? !event->has_lumi && conditions->has_start_within_run
                                        : setup->starts[setup->start_count - 1] != 0;
    if (!matters || conditions->has_warned) return;
    DOUBT(&to_terminal, "%s has no column %s", file,
          event->has_run ? "lumi, so its events count as of block 0"
                         : "run, so its events count as of run 0");
    conditions->has_warned = true;
}

hepcl_status calendar_place(calendar *conditions, const char *file, const hepcl_event_id *event,
                            uint64_t *key, hepcl_identity *identity, hepcl_error *err)
{
    const run_setup *setup = &conditions->setup;
    *key = hepcl_conditions_key(event->run, event->lumi);
    if (setup->start_count) {
        warn_of_missing_columns(conditions, file, event);
        if (*key < *setup->starts)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "%s: event %" PRIu64 " is of run %" PRIu32 ", block %" PRIu32
                              ", and the conditions start at run %" PRIu64 ", block %" PRIu32,
                              file, event->number, event->run, event->lumi, *setup->starts >> 32,
                              (uint32_t)*setup->starts);
        conditions->is_used[setup_interval_of(setup, *key)] = true;
    }
    return hepcl_conditions_identity(conditions->conditions, *key, conditions->algorithm, identity,
                                     err);
}
