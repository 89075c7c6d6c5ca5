/* The tables of the preset "trackml": the pixel layers of the TrackML detector, measured from its
   hits, and the connections that the particles of event 21000 make. */
#include "algorithms/gbts/records.h"
#include "base/checks.h"

#include <hepcl/gbts.h>

/* The members of both are in the order of the records' columns. */
static const struct layer_row {
    uint32_t volume, layer, id;
    float place, least, most;
    uint32_t is_endcap;
} layers[] = {
    {8, 2, 80000, 32.3F, -491, 491, 0},  {8, 4, 81000, 72.1F, -491, 491, 0},
    {8, 6, 82000, 116.1F, -491, 491, 0}, {8, 8, 83000, 172.1F, -491, 491, 0},
    {9, 2, 90000, 600, 30, 176.2F, 1},   {9, 4, 91000, 700, 30, 176.2F, 1},
    {9, 6, 92000, 820, 30, 176.2F, 1},   {9, 8, 93000, 960, 30, 176.2F, 1},
    {9, 10, 94000, 1100, 30, 176.2F, 1}, {9, 12, 95000, 1300, 30, 176.2F, 1},
    {9, 14, 96000, 1500, 30, 176.2F, 1}, {7, 14, 70000, -600, 30, 176.2F, 1},
    {7, 12, 71000, -700, 30, 176.2F, 1}, {7, 10, 72000, -820, 30, 176.2F, 1},
    {7, 8, 73000, -960, 30, 176.2F, 1},  {7, 6, 74000, -1100, 30, 176.2F, 1},
    {7, 4, 75000, -1300, 30, 176.2F, 1}, {7, 2, 76000, -1500, 30, 176.2F, 1},
};

#define WIDTH 0.2F

static const struct connection_row {
    uint32_t outer, inner;
    float bin_width;
} connections[] = {
    {71000, 70000, WIDTH}, {72000, 70000, WIDTH}, {72000, 71000, WIDTH}, {73000, 71000, WIDTH},
    {73000, 72000, WIDTH}, {74000, 72000, WIDTH}, {74000, 73000, WIDTH}, {75000, 73000, WIDTH},
    {75000, 74000, WIDTH}, {76000, 74000, WIDTH}, {76000, 75000, WIDTH}, {70000, 80000, WIDTH},
    {81000, 80000, WIDTH}, {82000, 80000, WIDTH}, {90000, 80000, WIDTH}, {70000, 81000, WIDTH},
    {71000, 81000, WIDTH}, {82000, 81000, WIDTH}, {83000, 81000, WIDTH}, {90000, 81000, WIDTH},
    {91000, 81000, WIDTH}, {70000, 82000, WIDTH}, {83000, 82000, WIDTH}, {90000, 82000, WIDTH},
    {91000, 90000, WIDTH}, {92000, 90000, WIDTH}, {92000, 91000, WIDTH}, {93000, 91000, WIDTH},
    {93000, 92000, WIDTH}, {94000, 92000, WIDTH}, {94000, 93000, WIDTH}, {95000, 93000, WIDTH},
    {95000, 94000, WIDTH}, {96000, 94000, WIDTH}, {96000, 95000, WIDTH},
};

static const char origin[] = "the preset trackml";

hepcl_status hepcl_gbts_trackml_payload(const char *record, hepcl_payload **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(record);
    if (!strcmp(record, gbts_records[LAYERS].name))
        return payload_of_structs(&gbts_records[LAYERS], layers, HEPCL_LENGTH(layers), origin, out,
                                  err);
    if (!strcmp(record, gbts_records[CONNECTIONS].name))
        return payload_of_structs(&gbts_records[CONNECTIONS], connections,
                                  HEPCL_LENGTH(connections), origin, out, err);
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the preset trackml has no record %s", record);
}
