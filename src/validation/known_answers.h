/* Simulated events whose results every device must give byte for byte. */
#ifndef HEPCL_ANALYSIS_KNOWN_ANSWERS_H
#define HEPCL_ANALYSIS_KNOWN_ANSWERS_H

#include <hepcl/job.h>

typedef struct fingerprint {
    size_t rows;
    uint64_t hash;
} fingerprint;

typedef struct known_answer {
    const hepcl_algorithm *(*algorithm)(void);
    const char *preset;
    fingerprint input, result;
} known_answer;

/* Null past the last. */
const known_answer *known_answer_at(size_t index);

typedef struct known_case {
    hepcl_settings *settings;
    hepcl_payload *event;
    hepcl_conditions *conditions;
} known_case;

/* Call known_case_close after a failure too. */
hepcl_status known_case_open(const known_answer *answer, known_case *out, hepcl_error *err);
hepcl_status known_case_run(const known_case *own, hepcl_context *context, hepcl_queue *queue,
                            hepcl_table **out, hepcl_error *err);
void known_case_close(const known_case *own);

hepcl_status fingerprint_of(const hepcl_table *table, fingerprint *out, hepcl_error *err);

#endif
