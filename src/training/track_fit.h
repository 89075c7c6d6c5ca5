/* The numbers of a detector that training fits, and the true tracks that it fits them to. */
#ifndef HEPCL_TRAINING_TRACK_FIT_H
#define HEPCL_TRAINING_TRACK_FIT_H

#include "base/workers.h"
#include "model/solenoid.h"
#include "training/module_axes.h"
#include "training/true_sweep.h"

/* A layer with fewer hits in the sample, those of its mirror image included, is not tuned. */
enum { LEAST_HITS_TO_TUNE = 20 };

/* The layer with the errors and the material from which the fit starts. */
serial_layer unfitted_layer(const surveyed_layer *layer, bool is_seeding);

/* Half the central 68 % of some hits' pulls; NaN without hits. */
typedef struct pull_widths {
    double u, v;
} pull_widths;

/* What the fit knows of a layer, beside its row of the table. */
typedef struct layer_notes {
    size_t mirror;      /* shares its numbers; the layer itself if it has no image */
    double least, most; /* the range of its hits */
    size_t hits;        /* in the sample */
    pull_widths widths; /* from track_fit_measure_pulls */
} layer_notes;

typedef struct track_fit {
    serial_detector detector;
    layer_notes *notes; /* of each layer */
    double outer_r, outer_z;
    bool is_field_given, is_pipe_assumed;
    solenoid magnet; /* gives the field's map, if there is one and it is not given */
    module_list modules;

    const track_sample *sample;
    true_track *tracks;
    size_t track_count, hit_count;
    size_t *first_hits; /* each track's place in an array for the hits of all */
    double *misfits;    /* room for those of the tracks */
    workers pool;
    size_t threads;
} track_fit;

/* track_fit.c */

typedef struct fit_givens {
    const uint32_t *seeding_volumes;
    size_t volume_count;
    double pipe_radius;                       /* 0 for no pipe, and NaN if it is not known */
    double field;                             /* NaN if it is not known */
    const hepcl_payload *modules, *field_map; /* may be null */
    size_t threads;
} fit_givens;

/* Gives the layers their shapes and first numbers. `fit` starts as zeros, and points to the sample.
   Call track_fit_free after a failure too. */
hepcl_status track_fit_start(track_fit *fit, const survey *detector, const track_sample *sample,
                             const fit_givens *given, hepcl_error *err);
void track_fit_free(track_fit *fit);

/* Calls `visit` for each number below `count`, on the fit's threads. */
void track_fit_for_each(track_fit *fit, size_t count, void (*visit)(void *data, size_t index),
                        void *data);

/* The sum over all tracks, which is the same for any number of threads. `pulls`, unless null, has a
   place for each hit. */
double track_fit_misfit(track_fit *fit, hit_pulls *pulls);

/* Lends each track the hits without truth that it finds with the present numbers. */
hepcl_status track_fit_lend(track_fit *fit, hepcl_error *err);

/* tune_layers.c */

/* Tries errors over many powers of ten, since a parabola cannot leave a start that is far off. */
hepcl_status scan_errors(track_fit *fit, hepcl_error *err);

/* Improves the spread of the loss of energy, and each number of each layer, one at a time. */
hepcl_status tune_layers(track_fit *fit, hepcl_error *err);

bool can_be_tuned(const track_fit *fit, size_t layer);

/* tune_field.c */

/* Bz near the collisions, from the true momenta alone. */
hepcl_status estimate_field(const track_fit *fit, double *out, hepcl_error *err);

/* Improves the mean loss of energy and, unless it is given, the field, with all numbers together.
 */
hepcl_status tune_field(track_fit *fit, hepcl_error *err);

/* Fits both a uniform field and a solenoid's, and keeps the latter only if it is clearly better. */
hepcl_status choose_field(track_fit *fit, hepcl_error *err);

/* pull_widths.c */

typedef struct pull_summary {
    pull_widths widths;
    double outliers; /* the share of the hits that the follower's default chi2Max would refuse */
} pull_summary;

/* Also sets each layer's widths. */
hepcl_status track_fit_measure_pulls(track_fit *fit, pull_summary *out, hepcl_error *err);

#endif
