/* The clustering in plain serial C and double precision, which the tests compare the kernels with.
   It sorts all cells, and floods each cluster from its first cell. */
#ifndef HEPCL_CLUSTERS_SERIAL_H
#define HEPCL_CLUSTERS_SERIAL_H

#include <hepcl/conditions.h>
#include <hepcl/settings.h>

typedef struct serial_cluster {
    uint32_t ids[3], cells, hit_id;
    double position[3], v, charge, widths[2];
} serial_cluster;

typedef struct serial_clusters {
    serial_cluster *at;
    size_t count;
    int32_t *labels; /* for each row of the input, its cluster or -1 */
} serial_clusters;

/* Takes one event, whose columns may have any types. `masks` may be null. Call serial_clusters_free
   after a failure too. */
hepcl_status serial_clusters_find(const hepcl_settings *settings, const hepcl_table *modules,
                                  const hepcl_table *masks, const hepcl_table *cells,
                                  serial_clusters *out, hepcl_error *err);
void serial_clusters_free(const serial_clusters *clusters);

#endif
