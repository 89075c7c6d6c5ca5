/* Builds the JSON of a score. */
#include "validation/score_json.h"

/* Null, which becomes JSON's null, for a share of nothing. */
static json_t *share_of(uint64_t part, uint64_t whole)
{
    return whole ? json_real((double)part / (double)whole) : NULL;
}

static json_t *json_of(const score_counts *counts)
{
    return json_pack(
        "{sI sI so? sI sI so? sI so?}", "particles", (json_int_t)counts->particles, "found",
        (json_int_t)counts->found, "efficiency", share_of(counts->found, counts->particles),
        "seeds", (json_int_t)counts->seeds, "fakes", (json_int_t)counts->fakes, "fake_rate",
        share_of(counts->fakes, counts->seeds), "duplicates", (json_int_t)counts->duplicates,
        "duplicate_rate", share_of(counts->duplicates, counts->seeds));
}

/* Returns non-zero if memory ran out. */
static int put_bins(json_t *root, const char *key, const double *edges, const score_counts *bins,
                    size_t count)
{
    int failed = json_object_set_new(root, key, json_array());
    for (size_t i = 0; i < count; i++) {
        json_t *bin =
            json_pack("{so? so?}", "from", json_real(edges[i]), "to", json_real(edges[i + 1]));
        failed |= json_object_update_new(bin, json_of(&bins[i]));
        failed |= json_array_append_new(json_object_get(root, key), bin);
    }
    return failed;
}

json_t *score_json(const seed_score *score)
{
    json_t *root = json_pack("{sI}", "events", (json_int_t)score->events);
    int failed = json_object_update_new(root, json_of(&score->total));
    failed |= put_bins(root, "by_pt", score_pt_edges, score->by_pt, PT_BINS);
    failed |= put_bins(root, "by_eta", score_eta_edges, score->by_eta, ETA_BINS);
    if (failed) json_decref(root);
    return failed ? NULL : root;
}
