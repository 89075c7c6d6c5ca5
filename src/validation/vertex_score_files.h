/* Scores a file of vertices, with their links, against the truth in files. */
#ifndef HEPCL_VALIDATION_VERTEX_SCORE_FILES_H
#define HEPCL_VALIDATION_VERTEX_SCORE_FILES_H

#include "validation/truth_files.h"
#include "validation/vertex_score.h"

typedef struct vertex_files {
    const char *vertices, *links;
    /* If it is null, the files of `sources` are labelled tracks, and their truth has the
       collisions. Otherwise they are the hits that these tracks name. */
    const char *tracks;
    hit_files sources;
    particle_choice choice; /* as for collisions_from_particles */
} vertex_files;

hepcl_status score_vertex_files(const vertex_files *files, vertex_sheet *sheet, hepcl_error *err);

#endif
