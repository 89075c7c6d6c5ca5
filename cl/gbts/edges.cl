/* Makes the edges of one pass, stored together by inner node. */

/* Turns the nodes' counts into places, unless the edges do not fit. */
INLINE void reserve_edges(const gbts_job *job, const edge_search *search, local edge_lists *lists,
                          uint pass, local group_space *space)
{
    enum { NODES_AN_ITEM = (TASK_NODES + GROUP - 1) / GROUP };
    const uint first = ITEM * NODES_AN_ITEM, end = min(first + NODES_AN_ITEM, search->task.nodes);
    if (ITEM == 0) {
        const ulong first_edge =
            (ulong)edges_before_pass(job, pass) + atomic_add(&STATE->edges[pass], lists->count);
        lists->first_edge = has_room(job, NEED_EDGES, first_edge, lists->count, job->layout->edges)
                                ? (uint)first_edge
                                : NONE;
    }
    uint of_item = 0, total;
    for (uint member = first; member < end; member++) of_item += lists->places[member];
    uint place = group_scan(of_item, space, &total);
    place += lists->first_edge;
    for (uint member = first; member < end; member++) {
        const uint count = lists->places[member];
        OUTGOING[search->task.first_node + member] = (uint2)(place, count);
        lists->places[member] = place;
        place += count;
    }
    group_barrier();
}

KERNEL gbts_edges(JOB_PARAMETERS, uint pass)
{
    local group_space space;
    local edge_lists lists;
    OPEN_JOB;
    edge_search search = {.debt = first_debt(job)};
    const uint tasks = is_stopped(job) ? 0 : STATE->tasks[pass];
    for (uint task = (uint)get_group_id(0); task < tasks; task += (uint)get_num_groups(0)) {
        search.task = tasks_of(job, pass)[task];
        FOR_EACH_IN_GROUP (member, TASK_NODES) lists.places[member] = 0;
        if (ITEM == 0) lists.count = 0;
        group_barrier();
        search.writes = false;
        search_task(job, &search, &lists, search.task.pairs);
        group_barrier();
        reserve_edges(job, &search, &lists, pass, &space);

        const uint count = lists.first_edge == NONE ? 0 : lists.count;
        put_listed_edges(job, &lists, search.task.first_node, count <= LISTED ? count : 0);
        /* If the list has overflowed, a second search stores the edges. Not so past the budget: the
         * first search was then cut short, and a second could find more than there is room for. */
        search.writes = true;
        search_task(job, &search, &lists,
                    count > LISTED && !is_past_budget(job) ? search.task.pairs : 0);
        group_barrier();
        FOR_EACH_IN_GROUP (member, count > LISTED ? search.task.nodes : 0)
            fill_empty_places(job, &lists, search.task.first_node, member);
    }
    settle_debts(job, search.debt, &space);
}
