/* Measures the widths of a score of vertices, and builds its JSON. */
#include "validation/vertex_score.h"

#include "base/checks.h"

#include <math.h>
#include <stdlib.h>

hepcl_status measure_vertex_widths(const vertex_sheet *sheet, vertex_widths *out, hepcl_error *err)
{
    double *values = calloc(sheet->deviation_count + 1, sizeof *values);
    if (!values) return FAIL_HOST_MEMORY(err);
    for (int is_pull = 0; is_pull < 2; is_pull++)
        for (size_t axis = 0; axis < AXES; axis++) {
            size_t kept = 0;
            for (size_t i = 0; i < sheet->deviation_count; i++) {
                const vertex_deviation *found = &sheet->deviations[i];
                const float value = (is_pull ? found->pulls : found->residuals)[axis];
                if (isfinite(value)) values[kept++] = value;
            }
            (is_pull ? out->pulls : out->residuals)[axis] = spread_of(values, kept);
        }
    free(values);
    return HEPCL_OK;
}

json_t *vertex_score_json(const vertex_sheet *sheet)
{
    static const char *const names[VERTEX_COUNTS] = {
        "events", "visible", "vertices",  "clean", "merged", "split",
        "fake",   "near",    "primaries", "right", "wrong",  "hard_scatter_first"};
    static const char *const axes[AXES] = {"x", "y", "z"};
    const uint64_t *counts = sheet->counts,
                   found = counts[CLEAN_VERTICES] + counts[MERGED_VERTICES];
    vertex_widths widths;
    if (measure_vertex_widths(sheet, &widths, NULL) != HEPCL_OK) return NULL;
    json_t *root = json_object(), *resolutions = json_object();
    int failed = 0;
    for (size_t i = 0; i < VERTEX_COUNTS; i++) {
        if (i == CLEAN_VERTICES)
            failed |= json_object_set_new(root, "found", json_integer((json_int_t)found));
        failed |= json_object_set_new(root, names[i], json_integer((json_int_t)counts[i]));
    }
    for (size_t axis = 0; axis < AXES; axis++)
        failed |= json_object_set_new(resolutions, axes[axis],
                                      spreads_json(widths.residuals[axis], widths.pulls[axis]));
    if (!(json_object_set_new(root, "resolutions", resolutions) | failed)) return root;
    json_decref(root);
    return NULL;
}
