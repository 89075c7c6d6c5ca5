/* Times the serial reference of MAHI, from ADC codes in memory to rec hits in memory. It takes the
   place of CMSSW's CPU fit as a peer, since that is not available as a package.

   usage: hepcl-serial-mahi DIGIS CONDITIONS */
#include "clock.h"
#include "reference/mahi.h"

#include <hepcl/algorithm.h>
#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <stdio.h>

enum { REPEATS = 5 };

static double time_event(const reference_mahi *reference, const hepcl_table *digis)
{
    reference_hit *hits = calloc(hepcl_table_rows(digis) + 1, sizeof *hits);
    double times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        const double start = microseconds_now();
        reference_mahi_run(reference, digis, 0, hits);
        times[i] = microseconds_now() - start;
    }
    free(hits);
    return median(times, REPEATS);
}

static hepcl_status time_file(const char *path, const char *folder, hepcl_error *err)
{
    static hepcl_conditions *conditions;
    static hepcl_settings *defaults, *settings;
    static hepcl_reader *reader;
    static reference_mahi *reference;
    HEPCL_TRY(hepcl_conditions_read(hepcl_mahi(), &(hepcl_conditions_source){.path = folder}, 1,
                                    NULL, NULL, &conditions, err));
    HEPCL_TRY(hepcl_settings_create(hepcl_mahi(), &defaults, err));
    HEPCL_TRY(hepcl_conditions_settings(conditions, 0, defaults, &settings, err));
    HEPCL_TRY(hepcl_reader_open(path, hepcl_mahi()->inputs, NULL, &reader, err));
    reference = reference_mahi_make(settings, conditions, 0);
    double microseconds = 0, events = 0;
    for (;;) {
        hepcl_table *digis = NULL;
        hepcl_event_id event;
        HEPCL_TRY(hepcl_reader_next(reader, &digis, &event, err));
        if (!digis) break;
        microseconds += time_event(reference, digis);
        events++;
        hepcl_table_release(digis);
    }
    printf("{\"ms_per_event\": %.4f}\n", 1e-3 * microseconds / events);
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    hepcl_error err = {.message = "usage: DIGIS CONDITIONS"};
    if (argc == 3 && time_file(argv[1], argv[2], &err) == HEPCL_OK) return 0;
    fprintf(stderr, "hepcl-serial-mahi: %s\n", err.message);
    return 1;
}
