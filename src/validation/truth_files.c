/* Reads hits, and finds each event's truth and particles in the files that go with them. */
#include "validation/truth_files.h"

#include "base/checks.h"
#include "base/words.h"
#include "model/column_mapping.h"
#include "stream/event_matching.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

char *truth_file_beside(const char *hits, const hepcl_table_spec *spec)
{
    static const char *const link_words[] = {"truth", "hits", NULL};
    static const char *const particle_words[] = {"particles", "particles_initial",
                                                 "particles_simulated", NULL};
    const char *const *words = !strcmp(spec->name, "truth") ? link_words : particle_words;
    const char *slash = strrchr(hits, '/'), *name = slash ? slash + 1 : hits,
               *dash = strrchr(name, '-');
    const int kept = (int)((dash ? dash + 1 : name) - hits);
    /* Only Python reads the first two formats, and it does so for all three tables. */
    const char *const *endings = ends_with(hits, ".parquet") ? WORDS(".parquet", ".csv", ".csv.gz")
                                 : ends_with(hits, ".root")  ? WORDS(".root", ".csv", ".csv.gz")
                                                             : WORDS(".csv", ".csv.gz");
    for (; *words; words++)
        for (const char *const *ending = endings; *ending; ending++) {
            char *path = NULL;
            if (asprintf(&path, "%.*s%s%s", kept, hits, *words, *ending) < 0) return NULL;
            if (strcmp(path, hits) != 0 && !access(path, F_OK)) return path;
            free(path);
        }
    return NULL;
}

hepcl_status read_as_recorded(const hepcl_reader *result, hepcl_reader_options *reading,
                              recorded_reading *out, hepcl_error *err)
{
    HEPCL_TRY(hepcl_reader_attribute(result, "id_column", &out->id_column, err));
    if (!reading->id_column) reading->id_column = out->id_column;
    HEPCL_TRY(hepcl_reader_attribute(result, "rename", &out->rename, err));
    if (!reading->rename) reading->rename = out->rename;
    HEPCL_TRY(hepcl_reader_attribute(result, "units", &out->units, err));
    return check_units_given(out->units, reading->units, err);
}

void recorded_reading_free(recorded_reading *recorded)
{
    free(recorded->id_column);
    free(recorded->rename);
    free(recorded->units);
}

static hepcl_status visit_file(const hit_files *files, size_t file, hepcl_reader *reader,
                               hit_visitor *visit, void *data, hepcl_error *err)
{
    for (hit_event event = {.path = files->paths[file]};; event.place_in_file++) {
        HEPCL_TRY(report_progress(files->caller, "file", file + 1, files->count, err));
        HEPCL_TRY(hepcl_reader_next(reader, &event.hits, &event.id, err));
        if (!event.hits) break;
        const hepcl_status status = visit(&event, data, err);
        hepcl_table_release(event.hits);
        HEPCL_TRY(status);
    }
    pass_on_reader_warnings(reader, files->caller.warnings);
    return HEPCL_OK;
}

hepcl_status visit_hit_events(const hit_files *files, hit_visitor *visit, void *data,
                              hepcl_error *err)
{
    for (size_t file = 0; file < files->count; file++) {
        hepcl_reader_options options = files->reading;
        options.size = sizeof options;
        options.event = file;
        hepcl_reader *reader = NULL;
        HEPCL_TRY(hepcl_reader_open(files->paths[file],
                                    files->spec ? files->spec : &truth_hits_spec, &options, &reader,
                                    err));
        const hepcl_status status = visit_file(files, file, reader, visit, data, err);
        hepcl_reader_release(reader);
        HEPCL_TRY(status);
    }
    return HEPCL_OK;
}

/* The file of truth or of particles that goes with the present file of hits. */
typedef struct companion_file {
    const hepcl_table_spec *spec; /* its name is also that of the command's option */
    const char *given;
    bool is_needed;
    char *found;
    const char *path;      /* null if there is no such file */
    event_matcher *events; /* likewise */
} companion_file;

static void close_companion(companion_file *companion)
{
    event_matcher_close(companion->events);
    free(companion->found);
    companion->events = NULL;
    companion->path = companion->found = NULL;
}

static hepcl_status open_companion(companion_file *companion, const hit_files *files,
                                   const char *hits, hepcl_error *err)
{
    close_companion(companion);
    if (!companion->given) companion->found = truth_file_beside(hits, companion->spec);
    companion->path = companion->given ? companion->given : companion->found;
    if (!companion->path && companion->is_needed)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s: no file of %s lies beside it; name one with --%s", hits,
                          companion->spec->name, companion->spec->name);
    const matched_files wanted = {&companion->path,
                                  1,
                                  companion->spec,
                                  {.event_column = files->reading.event_column,
                                   .rename = files->reading.rename,
                                   .units = files->reading.units},
                                  .leader_name = "hits",
                                  .doubts = files->caller.warnings};
    return companion->path ? event_matcher_open(&wanted, &companion->events, err) : HEPCL_OK;
}

/* Leaves the table null if there is no such file. */
static hepcl_status read_companion(companion_file *companion, const hit_files *files,
                                   const hit_event *event, hepcl_table **out, hepcl_error *err)
{
    if (!event->place_in_file) HEPCL_TRY(open_companion(companion, files, event->path, err));
    if (!companion->events) return HEPCL_OK;
    HEPCL_TRY(event_matcher_find(companion->events, &event->id, event->place_in_file, out, err));
    if (*out) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s lacks event %" PRIu64 " of %s; both need the same events",
                      companion->path, event->id.number, event->path);
}

typedef struct truth_reading {
    const hit_files *files;
    companion_file links, particles;
    truth_visitor *visit;
    void *data;
} truth_reading;

static hepcl_status join_and_visit(const hit_event *event, void *data, hepcl_error *err)
{
    truth_reading *reading = data;
    hepcl_table *links = NULL, *particles = NULL;
    true_event truth = {0};
    hepcl_status status = HEPCL_OK;
    if (reading->links.given || !hepcl_table_find(event->hits, "particle_id"))
        status = read_companion(&reading->links, reading->files, event, &links, err);
    if (status == HEPCL_OK)
        status = read_companion(&reading->particles, reading->files, event, &particles, err);
    if (status == HEPCL_OK)
        status = failed_in(truth_join(event->hits, links, particles, &truth, err), err, "%s",
                           event->path);
    if (status == HEPCL_OK) status = reading->visit(event, &truth, reading->data, err);
    truth_free(&truth);
    hepcl_table_release(links);
    hepcl_table_release(particles);
    return status;
}

hepcl_status visit_true_events(const hit_files *files, truth_visitor *visit, void *data,
                               hepcl_error *err)
{
    if ((files->truth || files->particles) && files->count > 1)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "--truth and --particles serve one file of hits; of several, each needs "
                          "its own beside it");
    truth_reading reading = {files,
                             {&truth_links_spec, files->truth, .is_needed = true},
                             {files->particles_spec ? files->particles_spec : &truth_particles_spec,
                              files->particles, .is_needed = files->needs_particles},
                             visit,
                             data};
    const hepcl_status status = visit_hit_events(files, join_and_visit, &reading, err);
    close_companion(&reading.links);
    close_companion(&reading.particles);
    return status;
}
