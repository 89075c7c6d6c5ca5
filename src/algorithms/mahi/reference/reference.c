/* What the self-test knows of MAHI. tests/validation/known_answers.c holds the answer to the
   serial reference. */
#include "validation/reference.h"
#include "base/checks.h"
#include "simulation/hcal.h"

#include <hepcl/mahi.h>

#include <stdlib.h>

enum { SEED = 1, PILEUP = 60 };

static hepcl_status simulate_digis(uint32_t event, known_case *out, hepcl_error *err)
{
    struct {
        hcal_detector detector;
        hcal_digi digis[HCAL_CHANNELS];
    } *made = malloc(sizeof *made);
    if (!made) return FAIL_HOST_MEMORY(err);
    hcal_build(SEED, &made->detector);
    hcal_simulate(&made->detector, SEED, event, PILEUP, made->digis);
    hepcl_table *view = NULL;
    hepcl_status status = hcal_digis_view(made->digis, HCAL_CHANNELS, HCAL_DIGIS, &view, err);
    if (status == HEPCL_OK) status = hepcl_payload_create(view, &out->event, err);
    if (status == HEPCL_OK)
        status = hcal_conditions(&made->detector, hepcl_mahi(), &out->conditions, err);
    hepcl_table_release(view);
    free(made);
    return status;
}

static hepcl_status simulate_known(known_case *out, hepcl_error *err)
{
    return simulate_digis(0, out, err);
}

static const known_answer answers[] = {
    {"run3", simulate_known, {15840, 0xd4706b048a5956f1}, {15840, 0xa5eca79442aafd5b}}};

const algorithm_reference mahi_reference = {hepcl_mahi, answers, HEPCL_LENGTH(answers), NULL,
                                            simulate_digis};
