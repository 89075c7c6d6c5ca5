/* Describes and parses the options about truth. */
#include "cli/truth_options.h"

#include "cli/feedback.h"

#include <math.h>
#include <stdlib.h>

static hepcl_status store_beam(const option_row *row, char *text, hepcl_error *err)
{
    particle_choice *choice = row->to.data;
    char *comma = NULL;
    choice->is_beam_given = true;
    choice->beam_x = strtod(text, &comma);
    if (comma != text && *comma == ',' && isfinite(choice->beam_x) &&
        parse_real("beam", comma + 1, -1e9, 1e9, &choice->beam_y, NULL) == HEPCL_OK)
        return HEPCL_OK;
    return FAIL_USAGE("--beam takes X,Y in mm, such as 0.1,-0.2, not '%s'", text);
}

void add_truth_options(command_line *line, truth_options *options)
{
    options->choice.most_vertex_r = 1;
    ADD_OPTIONS(line,
                {"truth", "CSV",
                 "the particle of each hit. Default: the hits' own particle_id, else the file "
                 "beside them that ends in -truth.csv, or for space points -hits.csv",
                 TO_TEXT(&options->files.truth)},
                {"particles", "CSV",
                 "default: the file beside them that ends in -particles.csv or the like",
                 TO_TEXT(&options->files.particles)},
                volumes_option(&options->volumes),
                {"max-vertex-r", "MM", "count only particles that start this near the beam (1)",
                 TO_REAL(&options->choice.most_vertex_r, 0, INFINITY)},
                {"beam", "X,Y", "its place in mm (where most of an event's particles start)",
                 TO_FUNCTION(store_beam, &options->choice)},
                event_column_option(&options->files.reading.event_column),
                rename_option(&options->files.reading.rename),
                units_option(&options->files.reading.units));
}

void add_counting_options(command_line *line, particle_choice *choice)
{
    choice->least_pt = 1;
    choice->least_layers = 3;
    ADD_OPTIONS(line,
                {"min-pt", "GEV", "count only particles above this (1)",
                 TO_REAL(&choice->least_pt, 0, INFINITY)},
                {"min-layers", "N", "count only particles with hits on so many layers (3)",
                 TO_COUNT(&choice->least_layers, 1, 1000)});
}

hit_files hit_files_of(const truth_options *options, char **paths, size_t count)
{
    hit_files files = options->files;
    files.paths = (const char *const *)paths;
    files.count = count;
    files.reading.volumes = options->volumes.at;
    files.reading.volume_count = options->volumes.count;
    files.caller = terminal_feedback();
    return files;
}
