/* Writes the outputs. By now a scan has summed the clusters of the groups, over all events. */

INLINE void write_hit(const job *job, global const found_cluster *cluster, hepcl_output hits,
                      uint place)
{
    const module_frame module = job->modules[cluster->module];
    const float u = module.pitch_u * cluster->place.x - module.half_u;
    const float v = module.pitch_v * cluster->place.y - module.half_v;
    const float width_v = module.pitch_v * (float)(cluster->widths & 0xFFFF);
#pragma unroll
    for (uint axis = 0; axis < 3; axis++)
        HEPCL_PUT(hits, float, HIT_X + axis, place,
                  module.centre[axis] + (module.u[axis] * u + module.v[axis] * v));
    HEPCL_PUT(hits, ushort, HIT_VOLUME, place, (ushort)(module.name >> 16));
    HEPCL_PUT(hits, ushort, HIT_LAYER, place, (ushort)module.name);
    HEPCL_PUT(hits, uint, HIT_MODULE, place, module.id);
    HEPCL_PUT(hits, uint, HIT_CELLS, place, cluster->cells);
    HEPCL_PUT(hits, float, HIT_CHARGE, place, cluster->charge);
    HEPCL_PUT(hits, uint, HIT_ID, place, ~cluster->hit_id_inverted);
    HEPCL_PUT(hits, float, HIT_WIDTH_U, place, module.pitch_u *(float)(cluster->widths >> 16));
    HEPCL_PUT(hits, float, HIT_WIDTH_V, place, width_v);
    HEPCL_PUT(hits, float, HIT_CLUSTER_WIDTH, place, width_v);
    HEPCL_PUT(hits, float, HIT_LOCAL_Y, place, v);
}

/* It has the grid of clusters_find. */
KERNEL clusters_write_hits(JOB_PARAMETERS, global uchar *table, const hepcl_map map)
{
    const job job = THIS_JOB;
    const uint groups = (uint)get_num_groups(0);
    global const uint *event_starts = job.share_starts + job.event * groups;
    const uint first = job.share_starts[share_index(&job)];
    const uint total = job.share_starts[groups * get_num_groups(1)];
    const uint parts = total / layout.hits_a_part + (total % layout.hits_a_part != 0);
    const bool has_room = parts <= layout.hit_parts;
    const uint count = has_room ? job.share_starts[share_index(&job) + 1] - first : 0;
    const hepcl_output hits = hepcl_output_of(table, &map, has_room ? total : 0);
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(hits, job.event, has_room ? event_starts[groups] : 0);
        if (job.event == 0) {
            hepcl_need(report, NEED_HITS, parts, layout.hit_parts);
            hepcl_output_publish(hits, report);
        }
    }
    global found_cluster *found = job.found + share_of_group(&job).x;
    FOR_EACH_IN_GROUP (i, count) {
        write_hit(&job, found + i, hits, first + i);
        if (layout.wants_labels) found[i].row = first + i - event_starts[0];
    }
}

KERNEL clusters_write_labels(JOB_PARAMETERS, global uchar *table, const hepcl_map map)
{
    const job job = THIS_JOB;
    const uint2 event_rows = hepcl_event_rows(cell_table, job.event);
    const hepcl_output labels = hepcl_output_of(table, &map, hepcl_table_rows(cell_table));
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(labels, job.event, event_rows.y);
        if (job.event == 0) hepcl_output_publish(labels, report);
    }
    const uint2 rows = group_share(event_rows.x, event_rows.y);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i, label = job.labels[row];
        HEPCL_PUT(labels, uint, LABEL_CELL, row, row - event_rows.x);
        HEPCL_PUT(labels, uint, LABEL_CLUSTER, row, label == NONE ? NONE : job.found[label].row);
    }
}
