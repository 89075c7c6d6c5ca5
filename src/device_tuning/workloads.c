/* Simulates the events that an algorithm is tuned on, and names its sizes. */
#include "device_tuning/trial.h"

#include <inttypes.h>

hepcl_status workloads_open(const algorithm_reference *reference, workloads *out, hepcl_error *err)
{
    *out = (workloads){.algorithm = reference->algorithm()};
    for (uint32_t event = 0; event < WORKLOAD_EVENTS; event++)
        HEPCL_TRY(reference->simulate_full_event(event, &out->events[event], err));
    while (out->count < reference->answer_count && out->count < MOST_WORKLOADS) {
        const char *preset = reference->answers[out->count].preset;
        hepcl_settings **settings = &out->settings[out->count++];
        HEPCL_TRY(hepcl_settings_create(out->algorithm, settings, err));
        if (preset) HEPCL_TRY(hepcl_settings_preset(*settings, preset, err));
    }
    return HEPCL_OK;
}

void workloads_close(const workloads *work)
{
    for (size_t event = 0; event < WORKLOAD_EVENTS; event++) known_case_close(&work->events[event]);
    for (size_t i = 0; i < work->count; i++) hepcl_settings_release(work->settings[i]);
}

void print_choice(FILE *file, const hepcl_algorithm *algorithm, const size_choice *choice,
                  char separator)
{
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(algorithm, i)); i++)
        fprintf(file, "%s.%s=%" PRIu32 "%c", algorithm->name, size->name, choice->values[i],
                separator);
}
