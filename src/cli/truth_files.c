#include "cli/truth_files.h"

#include "cli/companions.h"
#include "validation/truth_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static hepcl_status parse_beam(const char *text, particle_choice *out, hepcl_error *err)
{
    char *comma = NULL;
    out->is_beam_given = true;
    out->beam_x = strtod(text, &comma);
    if (comma != text && *comma == ',' && isfinite(out->beam_x) &&
        parse_real("beam", comma + 1, -1e9, 1e9, &out->beam_y, NULL) == HEPCL_OK)
        return HEPCL_OK;
    return FAIL_USAGE("--beam takes X,Y in mm, such as 0.1,-0.2, not '%s'", text);
}

hepcl_status take_truth_option(int code, const char *name, truth_options *out, hepcl_error *err)
{
    if (code == TRUTH) out->truth = optarg;
    if (code == PARTICLES) out->particles = optarg;
    if (code == EVENT_COLUMN) out->event_column = optarg;
    if (code == BEAM) return parse_beam(optarg, &out->choice, err);
    if (code == TRUTH_VOLUMES) return parse_volumes(optarg, &out->volumes, err);
    if (code == MIN_PT) return parse_real(name, optarg, 0, INFINITY, &out->choice.least_pt, err);
    if (code == MAX_VERTEX_R)
        return parse_real(name, optarg, 0, INFINITY, &out->choice.most_vertex_r, err);
    return HEPCL_OK;
}

typedef struct companion {
    const char *option, *given, *event_column;
    const hepcl_table_spec *spec;
    bool is_needed, is_open;
    char *found;
    hepcl_reader *reader; /* null if there is no such file */
    hepcl_table *event;
} companion;

static hepcl_status read_companion(companion *own, const char *hits, const hepcl_event_id *id,
                                   hepcl_error *err)
{
    if (!own->is_open && !own->given) own->found = truth_file_beside(hits, own->spec);
    const char *path = own->given ? own->given : own->found;
    if (!path && own->is_needed)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s: no file of %s lies beside it; name one with --%s", hits, own->option,
                          own->option);
    const hepcl_reader_options options = {
        .size = sizeof options, .event = id->number, .event_column = own->event_column};
    if (path && !own->is_open)
        HEPCL_TRY(
            open_reader_with_optional_event_column(path, own->spec, options, &own->reader, err));
    own->is_open = true;
    if (!path) return HEPCL_OK;
    hepcl_event_id its;
    hepcl_table_release(own->event);
    HEPCL_TRY(hepcl_reader_next(own->reader, &own->event, &its, err));
    if (own->event && its.number == id->number) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: event %" PRIu64
                      " of %s does not come next here; both need the same events in the same order",
                      path, id->number, hits);
}

static void close_companion(companion *own)
{
    if (own->reader) print_reader_warnings(own->reader);
    hepcl_reader_release(own->reader);
    hepcl_table_release(own->event);
    free(own->found);
}

typedef struct file_set {
    const char *path;
    companion links, particles;
    truth_visitor *visit;
    void *data;
} file_set;

static hepcl_status visit_event(file_set *own, hepcl_table *hits, const hepcl_event_id *id,
                                hepcl_error *err)
{
    if (own->links.given || !hepcl_table_find(hits, "particle_id"))
        HEPCL_TRY(read_companion(&own->links, own->path, id, err));
    HEPCL_TRY(read_companion(&own->particles, own->path, id, err));
    true_event event;
    hepcl_status status = truth_join(hits, own->links.event, own->particles.event, &event, err);
    if (status == HEPCL_OK) status = own->visit(&event, hits, id, own->data, err);
    truth_free(&event);
    return status == HEPCL_OK ? check_interrupt(err)
                              : HEPCL_FAIL(err, status, "%s: %s", own->path, err->message);
}

static hepcl_status visit_file(file_set *own, hepcl_reader *reader, hepcl_error *err)
{
    for (;;) {
        hepcl_table *hits = NULL;
        hepcl_event_id id;
        HEPCL_TRY(hepcl_reader_next(reader, &hits, &id, err));
        if (!hits) break;
        const hepcl_status status = visit_event(own, hits, &id, err);
        hepcl_table_release(hits);
        HEPCL_TRY(status);
    }
    print_reader_warnings(reader);
    return HEPCL_OK;
}

hepcl_status visit_true_events(const truth_options *options, truth_visitor *visit, void *data,
                               hepcl_error *err)
{
    if ((options->truth || options->particles) && options->file_count > 1)
        return FAIL_USAGE("--truth and --particles serve one file of hits; of several, each needs "
                          "its own beside it");
    for (size_t i = 0; i < options->file_count; i++) {
        show_progress("file %zu of %zu", i + 1, options->file_count);
        const hepcl_reader_options wanted = {.size = sizeof wanted,
                                             .volumes = options->volumes.at,
                                             .volume_count = options->volumes.count,
                                             .id_column = options->id_column,
                                             .event = i,
                                             .event_column = options->event_column};
        file_set own = {options->files[i],
                        {.option = "truth",
                         .given = options->truth,
                         .event_column = options->event_column,
                         .spec = &truth_links_spec,
                         .is_needed = true},
                        {.option = "particles",
                         .given = options->particles,
                         .event_column = options->event_column,
                         .spec = &truth_particles_spec,
                         .is_needed = options->needs_particles},
                        visit,
                        data};
        hepcl_reader *reader = NULL;
        hepcl_status status =
            hepcl_reader_open(own.path, options->hits_spec ? options->hits_spec : &truth_hits_spec,
                              &wanted, &reader, err);
        if (status == HEPCL_OK) status = visit_file(&own, reader, err);
        hepcl_reader_release(reader);
        close_companion(&own.links);
        close_companion(&own.particles);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}
