/* Shares a run's batches among the devices of a context, and gives them back in order. Each device
   has a pipeline, and a thread that drives it. A lone device is driven by the caller's thread. */
#ifndef HEPCL_STREAM_DEVICE_TEAM_H
#define HEPCL_STREAM_DEVICE_TEAM_H

#include "stream/pipeline.h"

typedef struct team_member {
    struct device_team *team;
    struct team_member *next;
    hepcl_context *context;
    load limits;
    pipeline line; /* it holds a reference to its chain, and only the member's thread uses it */
    workers thread;
    task driving;
    uint64_t events; /* that have given results in the present run */

    /* The team's lock guards the rest. */
    pthread_cond_t has_work;
    batch_list waiting, ended;
    size_t running_count, running_rows; /* of the batches in the pipeline */
    size_t allowance;                   /* the most batches that may wait and run */
    hepcl_error failure;                /* comes after the batches that have ended */
} team_member;

/* Stands for a batch until all its events have been given back, in one piece or one by one. */
typedef struct batch_ticket {
    team_member *member;
    size_t events;
    bool was_late; /* another device ran out of work while it waited for this batch */
} batch_ticket;

typedef struct device_team {
    team_member first;
    bool is_complete;                /* all devices of the context are members */
    bool is_sharing;                 /* in the present run */
    uint64_t queues, rows_in_flight; /* of all members together */
    team_member *last_reserved;

    /* A ring, in the input's order. Its size bounds how far the others overtake a slow device. */
    batch_ticket *tickets;
    size_t oldest_ticket, ticket_count, ticket_capacity;
    size_t rows; /* of the batches that have not been given back */

    pthread_mutex_t lock;
    pthread_cond_t has_progressed;
    team_member *lender; /* of the batch that the caller has, whose job holds device memory */
    bool has_news, is_stopping;
} device_team;

/* device_team_setup.c */

/* With only the device of the line's chain. The team must not move. */
void team_open(device_team *team, const pipeline *line);
void team_close(device_team *team);

/* Opens the context's further devices, and compiles a copy of the chain for each, unless that has
   been done. */
hepcl_status team_complete(device_team *team, const hepcl_stream_options *options,
                           hepcl_error *err);

/* device_team.c */

/* Lets all members serve the run that begins. Without this call only the first does. */
hepcl_status team_share(device_team *team, hepcl_error *err);

/* Ends the threads and drops the batches in flight. */
void team_stop(device_team *team);

/* A batch is packed into the pinned memory of one device. So one that is to be packed before its
   start gets its device here, each in turn. */
void team_reserve(device_team *team, batch *next);

/* Whether some batch has been started and not given back. */
bool team_is_busy(const device_team *team);

/* The events of the oldest batch, which there must be. */
size_t team_oldest_events(const device_team *team);

/* These three are those of a pipeline. But team_finish also returns, with null, when a later batch
   has ended and so made room. The caller must release a batch's job before it asks for the next. */
bool team_has_room(device_team *team, const batch *next);
void team_start(device_team *team, batch *next);
hepcl_status team_finish(device_team *team, batch **out, hepcl_error *err);

#endif
