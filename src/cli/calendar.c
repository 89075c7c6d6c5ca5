#include "cli/calendar.h"

#include <inttypes.h>
#include <string.h>

static void print_warning(const char *text, void *data)
{
    (void)data;
    say("hepcl: warning: %s", text);
}

static bool has_warning(const hepcl_settings *settings, const char *text)
{
    const char *own = NULL;
    for (size_t i = 0; settings && (own = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, i));
         i++)
        if (!strcmp(own, text)) return true;
    return false;
}

/* Warns only of what was not already so in the interval before, which may be null. */
static hepcl_status check_settings(hepcl_settings *settings, const hepcl_settings *before,
                                   hepcl_error *err)
{
    const hepcl_status status = hepcl_settings_check(settings, err);
    const char *text = NULL;
    for (size_t i = 0; (text = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, i)); i++)
        if (!has_warning(before, text)) print_warning(text, NULL);
    return status;
}

/* Returns whether it did. */
static bool warn_if_overruled(const run_options *options, const hepcl_settings *given,
                              const hepcl_settings *in_force, const char *folder)
{
    const hepcl_key *key = NULL;
    bool any = false;
    for (size_t i = 0; (key = hepcl_settings_key(given, i)); i++) {
        const double wanted = hepcl_settings_get(given, key->name);
        const double used = hepcl_settings_get(in_force, key->name);
        if (key->list_width || wanted == used ||
            wanted == hepcl_settings_get(options->preset, key->name))
            continue;
        say("hepcl: warning: the conditions of %s replace %s = %g by %g", folder, key->name, wanted,
            used);
        any = true;
    }
    return any;
}

static hepcl_status check_intervals(const calendar *own, const hepcl_settings *given,
                                    hepcl_error *err)
{
    hepcl_settings *before = NULL;
    hepcl_status status = HEPCL_OK;
    bool overruled = false;
    for (size_t i = 0; status == HEPCL_OK && i < own->options->folder_count; i++) {
        const hepcl_conditions_source *folder = &own->options->folders[i];
        hepcl_settings *in_force = NULL;
        status = hepcl_conditions_settings(own->conditions, folder->since, given, &in_force, err);
        if (status == HEPCL_OK) status = check_settings(in_force, before, err);
        if (status != HEPCL_OK)
            hepcl_error_set(err, status, "with the conditions of %s: %s", folder->path,
                            err->message);
        else
            overruled = overruled || warn_if_overruled(own->options, given, in_force, folder->path);
        hepcl_settings_release(before);
        before = in_force;
    }
    hepcl_settings_release(before);
    return status;
}

hepcl_status calendar_open(const run_options *options, hepcl_settings **settings, calendar *out,
                           hepcl_error *err)
{
    *out = (calendar){.options = options, .algorithm = hepcl_settings_algorithm(*settings)};
    if (!options->folder_count) return check_settings(*settings, NULL, err);
    out->first_key = UINT64_MAX;
    for (size_t i = 0; i < options->folder_count; i++)
        if (options->folders[i].since < out->first_key) out->first_key = options->folders[i].since;
    HEPCL_TRY(hepcl_conditions_read(out->algorithm, options->folders, options->folder_count,
                                    print_warning, NULL, &out->conditions, err));
    HEPCL_TRY(check_intervals(out, *settings, err));
    hepcl_settings *first = NULL;
    HEPCL_TRY(hepcl_conditions_settings(out->conditions, out->first_key, *settings, &first, err));
    hepcl_settings_release(*settings);
    *settings = first;
    return hepcl_settings_check(first, err);
}

static void warn_of_missing_columns(calendar *own, const char *file, const hepcl_event_id *event)
{
    for (size_t i = 0; !own->has_warned && i < own->options->folder_count; i++) {
        const uint64_t since = own->options->folders[i].since;
        if (!since || (event->has_run && (event->has_lumi || !(uint32_t)since))) continue;
        say("hepcl: warning: %s has no column %s", file,
            event->has_run ? "lumi, so its events count as of block 0"
                           : "run, so its events count as of run 0");
        own->has_warned = true;
    }
}

hepcl_status calendar_place(calendar *own, const char *file, const hepcl_event_id *event,
                            uint64_t *key, hepcl_identity *identity, hepcl_error *err)
{
    warn_of_missing_columns(own, file, event);
    *key = hepcl_conditions_key(event->run, event->lumi);
    if (*key < own->first_key)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s: event %" PRIu64 " is of run %" PRIu32 ", block %" PRIu32
                          ", and the conditions start at run %" PRIu64 ", block %" PRIu32,
                          file, event->number, event->run, event->lumi, own->first_key >> 32,
                          (uint32_t)own->first_key);
    return hepcl_conditions_identity(own->conditions, *key, own->algorithm, identity, err);
}
