/* Writes the vertices in the order of their ranks, and each track's link to one. */

INLINE void write_vertices(const job *job, hepcl_output vertices)
{
    const uint first = job->first_vertices[job->event];
    const uint2 part = group_share(0, job->state->centres[(job->cuts->passes + 1) % 2]);
    FOR_EACH_IN_GROUP (i, part.y - part.x) {
        const uint centre = part.x + i, rank = job->ranks[centre];
        if (rank == NONE) continue;
        global const uint *values = (global const uint *)job->solutions + VERTEX_COLUMNS * centre;
#pragma unroll
        for (uint column = 0; column < VERTEX_COLUMNS; column++)
            HEPCL_PUT(vertices, uint, column, first + rank, values[column]);
    }
}

INLINE void write_links(const job *job, hepcl_output links)
{
    const uint2 rows = group_share(0, job->rows);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i;
        const uint2 link = job->links[row];
        const uint rank = link.x == NONE ? NONE : job->ranks[link.x];
        HEPCL_PUT(links, uint, LINK_VERTEX, job->first_row + row, rank);
        HEPCL_PUT(links, uint, LINK_WEIGHT, job->first_row + row, rank == NONE ? 0 : link.y);
    }
}

KERNEL vertices_write(JOB_PARAMETERS, global uchar *vertex_table, const hepcl_map vertex_map,
                      global uchar *link_table, const hepcl_map link_map)
{
    const job job = THIS_JOB;
    const hepcl_output vertices =
        hepcl_output_of(vertex_table, &vertex_map, job.first_vertices[layout.events]);
    const hepcl_output links =
        hepcl_output_of(link_table, &link_map, hepcl_table_rows(track_table));
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(vertices, job.event, job.first_vertices[job.event + 1]);
        hepcl_output_end_event(links, job.event, job.first_row + job.rows);
        if (job.event == 0) {
            hepcl_output_publish(vertices, report);
            hepcl_output_publish(links, report);
        }
    }
    if (vertex_table) write_vertices(&job, vertices);
    if (link_table) write_links(&job, links);
}
