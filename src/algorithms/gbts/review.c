/* Finds faults in GBTS's tables and input that are no errors, but would cost seeds without a word,
   and lists the volumes that the tables cover. */
#include "model/review.h"

#include "algorithms/gbts/seeder.h"
#include "base/words.h"

#include <hepcl/gbts.h>

#include <inttypes.h>

/* A new reference to the layers or the connections that a job would use. */
static hepcl_status table_in_force(const hepcl_review *review, size_t record, hepcl_payload **out,
                                   hepcl_error *err)
{
    const char *name = gbts_records[record].name;
    if (payload_rows(review->payloads[record])) {
        *out = hepcl_payload_retain(review->payloads[record]);
        return HEPCL_OK;
    }
    if (hepcl_settings_get(review->settings, "useTrackmlTables") != 0)
        return hepcl_gbts_trackml_payload(name, out, err);
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "name the detector's %s with --%s or --conditions, or take --preset trackml",
                      name, name);
}

/* What a warning calls a table: its file, or else its record. */
static const char *origin_of(const hepcl_payload *table, size_t record)
{
    const char *origin = hepcl_payload_origin(table);
    return origin ? origin : gbts_records[record].name;
}

/* SIZE_MAX if there is none. */
static size_t layer_with_id(const hepcl_payload *layers, uint32_t id)
{
    const uint32_t *ids = VALUES_OF(uint32_t, layers, "gbts_id");
    const size_t count = payload_rows(layers);
    for (size_t row = 0; row < count; row++)
        if (ids[row] == id) return row;
    return SIZE_MAX;
}

/* lrtMode uses the strip layers, and the other mode all others. */
static bool is_in_use(const hepcl_settings *settings, uint32_t layer_id)
{
    size_t count = 0;
    const double *strip_volumes = hepcl_settings_get_list(settings, "stripVolumes", &count);
    const uint32_t volume = layer_id / 1000;
    bool is_strip = false;
    for (size_t i = 0; i < count; i++) is_strip |= strip_volumes[i] == volume;
    return is_strip == (hepcl_settings_get(settings, "lrtMode") != 0);
}

static void review_connections(const hepcl_review *review, const hepcl_payload *layers,
                               const hepcl_payload *connections)
{
    size_t usable = 0, skipped = 0, inwards = 0, outwards = 0;
    uint32_t unknown_id = 0;
    const uint32_t *types = VALUES_OF(uint32_t, layers, "type");
    const float *places = VALUES_OF(float, layers, "ref_coord");
    for (size_t row = 0; row < payload_rows(connections); row++) {
        const uint32_t src = VALUES_OF(uint32_t, connections, "src")[row],
                       dst = VALUES_OF(uint32_t, connections, "dst")[row];
        if (!is_in_use(review->settings, src) || !is_in_use(review->settings, dst)) continue;
        const size_t outer = layer_with_id(layers, src), inner = layer_with_id(layers, dst);
        if (outer == SIZE_MAX || inner == SIZE_MAX) {
            if (!skipped++) unknown_id = outer == SIZE_MAX ? src : dst;
            continue;
        }
        usable++;
        /* A barrel and an endcap may follow each other either way round. */
        if (types[outer] != types[inner]) continue;
        inwards += fabsf(places[outer]) > fabsf(places[inner]);
        outwards += fabsf(places[outer]) < fabsf(places[inner]);
    }
    const char *origin = origin_of(connections, CONNECTIONS);
    if (skipped)
        REVIEW_DOUBT(review,
                     "%s: %zu connection%s skipped, for naming a layer such as %" PRIu32
                     " that %s lacks",
                     origin, skipped, plural(skipped), unknown_id, origin_of(layers, LAYERS));
    else if (!usable)
        REVIEW_DOUBT(review,
                     "%s: with this lrtMode and these stripVolumes, no connection is in use",
                     origin);
    if (outwards > inwards)
        REVIEW_DOUBT(
            review,
            "%s: src lies inside dst in %s connection, and must be the outer layer; swap the two",
            origin, inwards ? "more than every second" : "every");
}

void gbts_review_conditions(const hepcl_review *review)
{
    hepcl_payload *layers = NULL, *connections = NULL;
    /* A table that is lacking needs no warning: it is an error of the first job. */
    if (table_in_force(review, LAYERS, &layers, NULL) == HEPCL_OK &&
        table_in_force(review, CONNECTIONS, &connections, NULL) == HEPCL_OK)
        review_connections(review, layers, connections);
    hepcl_payload_release(layers);
    hepcl_payload_release(connections);

    const hepcl_payload *widths = review->payloads[CLUSTER_WIDTHS];
    if (widths && hepcl_settings_get(review->settings, "useMl") == 0)
        REVIEW_DOUBT(review, "%s has no effect without useMl", origin_of(widths, CLUSTER_WIDTHS));
}

/* Returns the number of distinct volumes, or 0 if they are more than `room`. */
static size_t list_distinct_volumes(const hepcl_payload *layers, uint32_t *volumes, size_t room)
{
    size_t count = 0;
    for (size_t row = 0; row < payload_rows(layers); row++) {
        const uint32_t volume = VALUES_OF(uint32_t, layers, "volume_id")[row];
        size_t place = 0;
        while (place < count && volumes[place] != volume) place++;
        if (place == room) return 0;
        if (place == count) volumes[count++] = volume;
    }
    return count;
}

hepcl_status gbts_list_volumes(const hepcl_review *review, uint32_t *volumes, size_t room,
                               size_t *count, hepcl_error *err)
{
    hepcl_payload *layers = NULL, *connections = NULL;
    hepcl_status status = table_in_force(review, LAYERS, &layers, err);
    if (status == HEPCL_OK) status = table_in_force(review, CONNECTIONS, &connections, err);
    *count = status == HEPCL_OK ? list_distinct_volumes(layers, volumes, room) : 0;
    hepcl_payload_release(layers);
    hepcl_payload_release(connections);
    return status;
}

static const seeding_stage stages[] = {
    {COUNT_NODES, "no hit is on a layer that is in use"},
    {COUNT_EDGES,
     "no two hits on connected layers pass (the connections, minPt, maxCurvature, zMin and zMax)"},
    {COUNT_LINKS, "no two edges continue each other (tauRatioCut, cutDPhiMax, cutDCurvMax)"},
    {COUNT_CANDIDATES,
     "no chain of edges is long enough and passes the filter (minLevel, sigmaX, sigmaY)"},
    {COUNT_SEEDS, "all candidates are dropped"}};

/* How many hits the table of layers accounts for. Each count is a part of the one before. */
typedef struct layer_tally {
    uint64_t in_volumes, on_layers, far_from_layers;
} layer_tally;

/* Walks the survey to its end. */
static layer_tally tally_layers(hit_survey *survey, const hepcl_table *event,
                                const hepcl_payload *layers)
{
    const hepcl_column *hit_volumes = hepcl_table_find(event, "volume_id"),
                       *hit_layers = hepcl_table_find(event, "layer_id");
    const uint32_t *volumes = VALUES_OF(uint32_t, layers, "volume_id"),
                   *numbers = VALUES_OF(uint32_t, layers, "layer_id"),
                   *is_endcap = VALUES_OF(uint32_t, layers, "type");
    const float *places = VALUES_OF(float, layers, "ref_coord");
    const size_t layer_count = payload_rows(layers);
    layer_tally tally = {0};
    while (survey_next(survey)) {
        const double volume = surveyed_value(survey, hit_volumes),
                     number = surveyed_value(survey, hit_layers);
        size_t row = 0;
        bool has_volume = false;
        for (; row < layer_count; row++) {
            has_volume |= volumes[row] == volume;
            if (volumes[row] == volume && numbers[row] == number) break;
        }
        tally.in_volumes += has_volume;
        if (row == layer_count) continue;
        tally.on_layers++;
        const double place = places[row], coordinate = is_endcap[row] ? survey->z : survey->r;
        tally.far_from_layers += fabs(coordinate - place) > 0.25 * fabs(place);
    }
    return tally;
}

static void review_hits(const hepcl_review *review, const hepcl_payload *layers)
{
    hit_survey survey = survey_start(review);
    const layer_tally tally = tally_layers(&survey, review->event, layers);
    /* If no hit has a finite position, the job's log has said so already. */
    if (!survey.hits) return;

    const bool lacks_layers = 10 * tally.on_layers < 9 * tally.in_volumes;
    const bool is_far = 2 * tally.far_from_layers > tally.on_layers;
    if (!tally.in_volumes)
        REVIEW_DOUBT(review,
                     "no seed: none of the hits is in a volume that the table of layers has");
    if (lacks_layers)
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64
                     " hits have a layer_id that the table of layers lacks in their volume",
                     tally.in_volumes - tally.on_layers, tally.in_volumes);
    if (is_far)
        REVIEW_DOUBT(
            review,
            "%" PRIu64 " of %" PRIu64
            " hits lie far from their layers in the table; they have radii from %.3g to %.3g%s",
            tally.far_from_layers, tally.on_layers, survey.least_r, survey.most_r,
            unit_hint(&survey));
    if (tally.in_volumes && !lacks_layers && !is_far)
        remark_on_empty_stage(review, stages, HEPCL_LENGTH(stages), &survey);
}

void gbts_review_results(const hepcl_review *review)
{
    if (!has_too_few_seeds(review)) return;
    hepcl_payload *layers = NULL;
    if (review->event && table_in_force(review, LAYERS, &layers, NULL) == HEPCL_OK)
        review_hits(review, layers);
    else remark_on_empty_stage(review, stages, HEPCL_LENGTH(stages), NULL);
    hepcl_payload_release(layers);
}
