/* Hands each batch to the device with the least to do, drives the devices on their threads, and
   takes the batches back in the input's order. */
#include "stream/device_team.h"

#include "base/checks.h"

#include <stdlib.h>

/* A device gets more batches than it has queues, so that workers can pack some while the others
   run. The team holds more again, so that a quick device can go on while a slow one has the oldest.
 */
enum { BATCHES_PER_QUEUE = 2, TICKETS_PER_QUEUE = 4 };

static size_t unfinished_batches(const team_member *member)
{
    return member->waiting.count + member->running_count;
}

/* The jobs that have ended keep their tables on the device. A batch that is tried again for lack of
   memory waits here until they are gone, and so has as much as it would have on a lone device. */
static void await_empty_device(void *data)
{
    team_member *member = data;
    device_team *team = member->team;
    pthread_mutex_lock(&team->lock);
    while (!team->is_stopping && (member->ended.count || team->lender == member))
        pthread_cond_wait(&member->has_work, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

/* These two are called with the lock, and release it while they work. */
static void start_waiting_batch(team_member *member)
{
    batch *next = batch_list_pop(&member->waiting);
    member->running_count++;
    member->running_rows += next->rows;
    pthread_mutex_unlock(&member->team->lock);
    pipeline_start(&member->line, next);
    pthread_mutex_lock(&member->team->lock);
}

static void finish_oldest_batch(team_member *member)
{
    device_team *team = member->team;
    batch *ended = NULL;
    hepcl_error failure;
    pthread_mutex_unlock(&team->lock);
    failure.status = pipeline_finish(&member->line, &ended, &failure);
    pthread_mutex_lock(&team->lock);
    member->running_count = member->line.running.count;
    member->running_rows = member->line.running.rows;
    if (ended) batch_list_append(&member->ended, ended);
    else member->failure = failure;
    team->has_news = true;
    pthread_cond_signal(&team->has_progressed);
}

static hepcl_status drive_device(void *data, hepcl_error *err)
{
    (void)err;
    team_member *member = data;
    device_team *team = member->team;
    pthread_mutex_lock(&team->lock);
    while (!team->is_stopping && member->failure.status == HEPCL_OK) {
        if (member->waiting.first && pipeline_has_room(&member->line, member->waiting.first))
            start_waiting_batch(member);
        else if (member->running_count) finish_oldest_batch(member);
        else pthread_cond_wait(&member->has_work, &team->lock);
    }
    pthread_mutex_unlock(&team->lock);
    return HEPCL_OK;
}

hepcl_status team_share(device_team *team, hepcl_error *err)
{
    if (!team->first.next) return HEPCL_OK;
    team->ticket_capacity = TICKETS_PER_QUEUE * team->queues;
    team->tickets = calloc(team->ticket_capacity, sizeof *team->tickets);
    if (!team->tickets) return FAIL_HOST_MEMORY(err);
    team->is_sharing = true;
    for (team_member *member = &team->first; member; member = member->next) {
        member->events = 0;
        member->allowance = BATCHES_PER_QUEUE * member->limits.queues;
        member->line.await_empty_device = await_empty_device;
        member->line.owner = member;
        member->driving = (task){.run = drive_device, .data = member};
        workers_start(&member->thread, 1);
        if (!member->thread.count)
            return HEPCL_FAIL(err, HEPCL_E_MEMORY, "the system refuses a thread for each device");
        task_queue(&member->thread, &member->driving, false);
    }
    return HEPCL_OK;
}

static void end_threads(device_team *team)
{
    pthread_mutex_lock(&team->lock);
    team->is_stopping = true;
    for (team_member *member = &team->first; member; member = member->next)
        pthread_cond_signal(&member->has_work);
    pthread_mutex_unlock(&team->lock);
    for (team_member *member = &team->first; member; member = member->next) {
        if (member->thread.count) task_cancel(&member->thread, &member->driving);
        workers_stop(&member->thread);
    }
    team->is_stopping = team->is_sharing = false;
}

void team_stop(device_team *team)
{
    if (team->is_sharing) end_threads(team);
    for (team_member *member = &team->first; member; member = member->next) {
        batch_list_clear(&member->ended);
        pipeline_clear(&member->line);
        batch_list_clear(&member->waiting);
        member->line.await_empty_device = NULL;
        member->running_count = member->running_rows = 0;
        member->failure.status = HEPCL_OK;
    }
    free(team->tickets);
    team->tickets = NULL;
    team->oldest_ticket = team->ticket_count = team->rows = 0;
    team->lender = team->last_reserved = NULL;
}

static void assign(batch *next, team_member *member)
{
    next->member = member;
    next->chain = member->line.chain;
}

void team_reserve(device_team *team, batch *next)
{
    if (!team->is_sharing) return;
    const team_member *last = team->last_reserved;
    team->last_reserved = last && last->next ? last->next : &team->first;
    assign(next, team->last_reserved);
}

bool team_is_busy(const device_team *team)
{
    return team->is_sharing ? team->ticket_count : team->first.line.running.count;
}

size_t team_oldest_events(const device_team *team)
{
    return team->is_sharing ? team->tickets[team->oldest_ticket].events
                            : team->first.line.running.first->count;
}

/* Large events meet the limits on rows first, but a device may always have one batch that runs and
   one that waits. */
static bool member_has_room(const team_member *member, const batch *next)
{
    const size_t count = unfinished_batches(member),
                 rows = member->waiting.rows + member->running_rows + next->rows;
    return count < member->allowance &&
           (count < BATCHES_PER_QUEUE || rows / BATCHES_PER_QUEUE <= member->limits.rows_in_flight);
}

/* The member with the fewest batches for its queues, and if possible one with room. */
static team_member *choose_member(device_team *team, const batch *next)
{
    if (next->member) return next->member;
    team_member *best = &team->first;
    for (team_member *member = best->next; member; member = member->next)
        if (member_has_room(member, next) &&
            (!member_has_room(best, next) || unfinished_batches(member) * best->limits.queues <
                                                 unfinished_batches(best) * member->limits.queues))
            best = member;
    return best;
}

static bool is_full(const device_team *team)
{
    size_t least = 0;
    for (const team_member *member = &team->first; member; member = member->next)
        least += BATCHES_PER_QUEUE;
    return team->ticket_count == team->ticket_capacity ||
           (team->ticket_count >= least && team->rows / TICKETS_PER_QUEUE >= team->rows_in_flight);
}

bool team_has_room(device_team *team, const batch *next)
{
    if (!team->is_sharing) return pipeline_has_room(&team->first.line, next);
    pthread_mutex_lock(&team->lock);
    const bool has_room = !is_full(team) && member_has_room(choose_member(team, next), next);
    pthread_mutex_unlock(&team->lock);
    return has_room;
}

void team_start(device_team *team, batch *next)
{
    if (!team->is_sharing) {
        pipeline_start(&team->first.line, next);
        return;
    }
    pthread_mutex_lock(&team->lock);
    team_member *member = choose_member(team, next);
    if (!next->member) {
        assign(next, member);
        task_queue(next->workers, &next->packing, true);
    }
    team->tickets[(team->oldest_ticket + team->ticket_count++) % team->ticket_capacity] =
        (batch_ticket){.member = member, .events = next->count};
    team->rows += next->rows;
    batch_list_append(&member->waiting, next);
    pthread_cond_signal(&member->has_work);
    pthread_mutex_unlock(&team->lock);
}

/* A device that holds the others up gets half as many batches at a time, so that each comes back
   sooner. It regains one for each batch that is in time. */
static void note_if_late(const device_team *team, batch_ticket *oldest)
{
    if (oldest->was_late || !is_full(team)) return;
    for (const team_member *member = &team->first; member; member = member->next)
        oldest->was_late |= !unfinished_batches(member);
    if (oldest->was_late) oldest->member->allowance = (oldest->member->allowance + 1) / 2;
}

static batch *redeem(device_team *team, batch_ticket *oldest)
{
    team_member *member = oldest->member;
    batch *ended = batch_list_pop(&member->ended);
    ended->member = member;
    team->lender = member;
    team->rows -= ended->rows;
    oldest->events -= ended->count;
    if (oldest->events) return ended;
    if (!oldest->was_late && member->allowance < BATCHES_PER_QUEUE * member->limits.queues)
        member->allowance++;
    team->oldest_ticket = (team->oldest_ticket + 1) % team->ticket_capacity;
    team->ticket_count--;
    return ended;
}

hepcl_status team_finish(device_team *team, batch **out, hepcl_error *err)
{
    if (!team->is_sharing) return pipeline_finish(&team->first.line, out, err);
    batch_ticket *oldest = &team->tickets[team->oldest_ticket];
    const team_member *member = oldest->member;
    pthread_mutex_lock(&team->lock);
    if (team->lender) pthread_cond_signal(&team->lender->has_work);
    team->lender = NULL;
    while (!member->ended.count && member->failure.status == HEPCL_OK && !team->has_news) {
        note_if_late(team, oldest);
        pthread_cond_wait(&team->has_progressed, &team->lock);
    }
    team->has_news = false;
    *out = member->ended.count ? redeem(team, oldest) : NULL;
    const hepcl_status status = *out ? HEPCL_OK : member->failure.status;
    if (status != HEPCL_OK && err) *err = member->failure;
    pthread_mutex_unlock(&team->lock);
    return status;
}
