/* Reads files whose events belong to those of a leading input, by the rules of event_queue.h.

   Files in the leader's order need flat memory, even if they lack some of its events; only a pipe
   that lacks one is held to its end. Events that come early, or that the leader never asks for,
   wait in memory. */
#ifndef HEPCL_STREAM_EVENT_MATCHING_H
#define HEPCL_STREAM_EVENT_MATCHING_H

#include "base/warnings.h"
#include "io/supplier.h"
#include "stream/event_queue.h"

typedef struct event_matcher event_matcher;

/* All that it points to must outlive the matcher. */
typedef struct matched_files {
    const char *const *paths; /* at least one */
    size_t count;
    const hepcl_table_spec *spec; /* null for all columns */
    /* Its size and event are ignored. The leader's event_column may be given here too: a file that
       lacks it is opened as if none were named. */
    hepcl_reader_options reading;
    const char *leader_name; /* for messages, a plural such as "hits" */
    warning_sink doubts;     /* gets the readers' warnings */
    /* Passes over the events without rows, which CSV would lack, so that an event is paired alike
       in both formats. */
    bool skips_empty_events;
    const event_supplier *supplier; /* may be null */
} matched_files;

/* Opens the first file. Close the matcher after a failure too. */
hepcl_status event_matcher_open(const matched_files *files, event_matcher **out, hepcl_error *err);

/* The reader of the present file, for its columns and attributes. */
hepcl_reader *event_matcher_reader(const event_matcher *matcher);

/* The rows of the leader's event at `place`, which counts from 0 through all its files. The table
   has no rows if the files lack the event; event_queue_check_lacking tells when that is an error.
   The caller releases it. */
hepcl_status event_matcher_take(event_matcher *matcher, const hepcl_event_id *leading,
                                uint64_t place, hepcl_table **out, hepcl_error *err);

/* The same, but an event that the files lack gives null and is never an error. */
hepcl_status event_matcher_find(event_matcher *matcher, const hepcl_event_id *leading,
                                uint64_t place, hepcl_table **out, hepcl_error *err);

/* The id that the files give to the event that was found last. */
hepcl_event_id event_matcher_found(const event_matcher *matcher);

/* Gives the events that have not been taken, in the order of the files, and then null. Do not take
   or find an event afterwards. */
hepcl_status event_matcher_next(event_matcher *matcher, hepcl_table **out, hepcl_event_id *id,
                                uint64_t *place, hepcl_error *err);

/* After the leader's last event. Fails with the number of an event that it never had. */
hepcl_status event_matcher_finish(event_matcher *matcher, hepcl_error *err);

/* The events read so far, with those that were skipped. */
uint64_t event_matcher_events(const event_matcher *matcher);

/* Accepts null. */
void event_matcher_close(event_matcher *matcher);

#endif
