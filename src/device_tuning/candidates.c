/* Keeps account of the candidates: each is the best choice so far with one size changed. */
#include "device_tuning/tuning_run.h"

bool changed_choice(const tuning_run *run, const algorithm_search *search, size_t size,
                    size_t candidate, size_choice *out)
{
    *out = search->best;
    out->values[size] =
        candidate_at(launch_size_at(search->work.algorithm, size), run->kind, candidate);
    return out->values[size] && out->values[size] != search->best.values[size];
}

size_t count_untimed(const tuning_run *run, const algorithm_search *search, bool possible)
{
    size_t count = 0;
    size_choice choice;
    for (size_t size = 0; launch_size_at(search->work.algorithm, size); size++)
        for (size_t candidate = 0; candidate < MOST_CANDIDATES; candidate++) {
            const trial_stage stage = search->changes[size][candidate];
            count += stage < TIMED && !(possible && stage == CUT_TWICE) &&
                     changed_choice(run, search, size, candidate, &choice);
        }
    return count;
}

void adopt_choice(algorithm_search *search, const size_choice *choice)
{
    const hepcl_launch_size *declared = NULL;
    bool has_other_programs = false;
    for (size_t size = 0; (declared = launch_size_at(search->work.algorithm, size)); size++)
        has_other_programs |=
            declared->is_compiled && choice->values[size] != search->best.values[size];
    for (size_t size = 0; (declared = launch_size_at(search->work.algorithm, size)); size++) {
        /* Building is slow, so only another program is a reason to look at the programs again. */
        if (choice->values[size] != search->best.values[size] ||
            (declared->is_compiled && !has_other_programs))
            continue;
        for (trial_stage *stage = search->changes[size];
             stage < search->changes[size] + MOST_CANDIDATES; stage++)
            if (*stage == BUILT || *stage == TIMED)
                *stage = declared->is_compiled ? UNBUILT : BUILT;
    }
    search->best = *choice;
}
