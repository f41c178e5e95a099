/* CPU worker 0 is a seat. A thread of the program takes it while it waits in Covey, so that a core
 * never has two busy threads; a stand-in takes it once the program has been away for a tick. */
#ifndef COVEY_NODE_SEAT_H
#define COVEY_NODE_SEAT_H

#include "base/bell.h"
#include "base/spinlock.h"
#include "node/thread.h"
#include "node/wait.h"

#define LONGEST_UNWATCHED 0.05 /* The seconds that a waiting thread sleeps at a time. */
#define SHORTEST_TICK 1e-4     /* The same, while messages are moving. */

struct seat {
    atomic_bool is_taken;
    atomic_bool has_work;          /* A task was pushed that no sleeping worker was woken for. */
    atomic_int callers;            /* The program's threads that are waiting. */
    atomic_int submitters;         /* Those of them that wait for room in the window. */
    atomic_int standing;           /* Those of them that do not have the seat. */
    atomic_int bystanders;         /* Those of them that do not want it. */
    atomic_bool has_other_threads; /* Than the opening one have submitted or waited. */
    struct bell lobby;

    struct thread stand_in;
    atomic_bool stand_in_is_called;
    struct bell stand_in_bell;

    struct thread ticker;
    atomic_bool ticker_is_parked;
    struct bell ticker_bell;

    atomic_size_t window; /* These two grow if they are found to stall the job. */
    atomic_size_t window_memory;

    /* Leftovers are the buffers of destroyed handles whose tasks are still pending. */
    _Alignas(CACHE_LINE) atomic_size_t leftovers;
    atomic_size_t leftover_bytes;
    atomic_int creators; /* The callers that wait for those to go. */
};

covey_status seat_open(struct node *node);

/* Stops the threads, once the node is closing. */
void seat_close(struct node *node);

/* Runs tasks until the wait is over, or has given up. Whatever ends it must call seat_wake_callers,
 * or else be network traffic. */
void seat_wait(struct node *node, struct wait *wait);
void seat_watch(struct node *node, struct wait *wait);

bool seat_is_drained(void *node);

/* Until no job is pending. */
void seat_drain(struct node *node);

/* For a task that was ready as it was submitted. Runs it on this thread and returns true, if that
 * is cheaper than queueing it and the workers have plenty without it. */
struct job;
bool seat_run_tiny_task(struct job *job);

static inline void seat_note_other_thread(struct seat *seat)
{
    if (!atomic_load_explicit(&seat->has_other_threads, memory_order_relaxed))
        atomic_store(&seat->has_other_threads, true);
}

void seat_wake_callers(struct node *node);

/* A CPU task is ready, and every other worker is busy. */
void seat_offer_work(struct node *node);
void seat_call_stand_in(struct seat *seat);

/* seat_window.c: these wait until the window has room, and until a queue's has if that is full. */
void seat_make_room(struct node *node, bool is_opener);
void seat_make_room_in(covey_queue *queue, bool is_opener);

/* A handle takes its memory when it is created, so a loop over temporary ones must not run a whole
 * window ahead. This waits while the leftovers exceed the window's memory. */
void seat_make_room_for_data(struct node *node, bool is_opener, const char *call);
void seat_add_leftover(struct node *node, size_t bytes);
void seat_remove_leftover(struct node *node, size_t bytes);

/* For a wait for room that has stalled the job. */
void seat_widen(struct node *node);

/* So many more jobs are over, which may end a wait for room or for all of them. */
void seat_note_retired(struct node *node, size_t count);

/* seat_ticker.c: the thread, whose argument is the node. */
void *seat_ticker_main(void *argument);

/* A job has been submitted under the lock that is still held, or the node has begun to listen. */
void seat_notice_work(struct node *node);

#endif
