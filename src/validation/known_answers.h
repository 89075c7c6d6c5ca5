/* Simulated events whose results every device must give byte for byte. */
#ifndef HEPCL_VALIDATION_KNOWN_ANSWERS_H
#define HEPCL_VALIDATION_KNOWN_ANSWERS_H

#include <hepcl/job.h>

typedef struct fingerprint {
    size_t rows;
    uint64_t hash;
} fingerprint;

hepcl_status fingerprint_of(const hepcl_table *table, fingerprint *out, hepcl_error *err);

/* All that the job of a known answer needs. */
typedef struct known_case {
    hepcl_settings *settings;
    hepcl_payload *event;
    hepcl_payload *second_input;  /* null unless the algorithm needs one */
    hepcl_conditions *conditions; /* may be null */
} known_case;

typedef struct known_answer {
    const char *preset; /* null for the default settings */
    /* Makes the event, and any second input and conditions. */
    hepcl_status (*simulate)(known_case *out, hepcl_error *err);
    /* The input's fingerprint tells a fault of the host's simulation from one of the device. */
    fingerprint input, result;
} known_answer;

/* A small event of the simulated tracker. KNOWN_HITS is `simulate` and `input` for it. */
hepcl_status simulate_known_hits(known_case *out, hepcl_error *err);
/* clang-format off */
#define KNOWN_HITS simulate_known_hits, {3418, 0x47a007461559cba5}
/* clang-format on */

/* An event of the same tracker at the pile-up of the high-luminosity LHC. */
enum { FULL_PILEUP = 200 };
hepcl_status simulate_full_hits(uint32_t event, known_case *out, hepcl_error *err);

/* Call known_case_close after a failure too. */
hepcl_status known_case_open(const hepcl_algorithm *algorithm, const known_answer *answer,
                             known_case *out, hepcl_error *err);
hepcl_status known_case_run(const known_case *job, hepcl_context *context, hepcl_queue *queue,
                            hepcl_table **out, hepcl_error *err);
void known_case_close(const known_case *job);

#endif
