/* A rank's queues. A queue keeps its ready tasks, and lets a few at a time go to the policies, so
 * suspending it touches only those few. All calls are for any thread. */
#ifndef COVEY_NODE_SHARING_QUEUE_H
#define COVEY_NODE_SHARING_QUEUE_H

#include "base/bell.h"
#include "base/list.h"
#include "base/pool.h"
#include "node/failure.h"
#include "node/load.h"
#include "node/thread.h"

#include <covey/policy.h>
#include <covey/queue.h>

enum { GUEST_QUEUES = 4, QUEUE_SLOTS = COVEY_MAX_QUEUES + GUEST_QUEUES };

#define NO_ORDER UINT64_MAX

/* A bit for each slot. */
typedef uint32_t queue_set;

/* A queue's ready tasks for the same workers, kept apart so that they hold up no others. */
struct pile {
    const covey_context *context;
    uint32_t memories;
    covey_job *held; /* A heap of those that are not in flight. */
    size_t in_flight;
};

/* The first is for launches, and the last takes whatever has no other. */
enum { PILES = 8 };

struct covey_queue {
    struct load load; /* It counts only while the queue runs. */

    /* Fixed while it is live. */
    struct node *node;
    int slot;
    char *name;
    covey_level level;
    covey_context *context;
    size_t most_in_flight;
    bool is_bound_strict; /* Otherwise every pile may have one in flight. */
    int streams;
    int stream_priority;
    void *stream;           /* The program's own, or NULL; */
    covey_memory device;    /* and its GPU. */
    _Atomic uint64_t *gate; /* A GPU starts none of its kernels while this is 0. May be NULL. */
    bool is_for_guests;

    atomic_bool is_live;
    uint64_t rests_until; /* Once destroyed: the count of `vacations` at which it may be reused. */
    _Atomic uint64_t oldest; /* The order of its first pending task, or NO_ORDER. */
    atomic_size_t pending;
    struct failure_log failures; /* Since its last wait. */
    atomic_int channels;         /* That GPUs have open for it. */

    /* The rest is under the lock. */
    struct list members; /* The pending tasks, in order. */
    struct pile piles[PILES];
    size_t ready; /* Held or in flight. */
    size_t in_flight;
    uint32_t demand;          /* The memories that those have wanted since there was none. */
    _Atomic uint64_t wake_at; /* A waiter is to be woken once `oldest` has passed this. */

    bool is_paused;  /* By the program. */
    pid_t suspender; /* The thread that did it; 0 for a kernel. */
    double suspended_at;
    covey_queue_info counts;

    int priority;
    double share;
    double deadline;
    int standing; /* Its priority, or a higher one that it has been lent. */
    double latest_submission;
    uint64_t needs[QUEUE_SLOTS]; /* The newest task of each queue that its own depend on. */
    struct task_loan {
        uint64_t order;
        int priority;
    } loan_from_tasks; /* The same for the tasks in no queue, the other way round. */
    double used;       /* Seconds of running, over its share. */
    double turn;       /* `used` at the start of the slice. */
};

struct queues {
    /* Read often, written seldom. */
    atomic_int slot_count; /* No slot beyond has ever been live. */
    _Atomic queue_set suspended;
    _Atomic queue_set ending; /* The GPUs are to close their channels. */

    atomic_int blocked_calls; /* Of Covey's own that wait for held work, with no sign on the GPU's
                                 thread. */

    /* Under the submission lock. */
    covey_queue *submitter; /* The jobs being submitted serve a task of this queue. */
    uint64_t untraced;      /* The last job whose lineage there was no memory for. */
    struct pool lineages;

    _Alignas(CACHE_LINE) atomic_size_t pending;
    struct spinlock lock;
    covey_queue_scheduler schedule;
    bool is_stale; /* Something has changed that the arbiter goes by. */
    bool wakes_callers;
    bool is_closing;
    queue_set running; /* Those that have had ready tasks, and run, since `accounted_at`. */
    double accounted_at;
    struct list vigils;
    bool is_warden_awake;
    struct bell warden_bell;

    pthread_mutex_t creation; /* Guards the next two. */
    struct thread warden;
    struct block *gates;

    uint64_t vacations;
    covey_queue slots[QUEUE_SLOTS];
};

/* `queue` stands for each slot that is or has been live. One that is not has no tasks. */
#define EACH_QUEUE(queue, queues)                                                                  \
    for (covey_queue *queue = (queues)->slots,                                                     \
                     *queue##_end = queue + atomic_load(&(queues)->slot_count);                    \
         queue != queue##_end; queue++)

static inline queue_set queue_bit(const covey_queue *queue)
{
    return (queue_set)1 << queue->slot;
}

/* Whether the task of this order, or an older one, is pending in it. */
static inline bool queue_owes(const covey_queue *queue, uint64_t order)
{
    return atomic_load(&queue->oldest) <= order;
}

/* queue.c: the tasks' way through. Opening the lock acts on whatever was changed under it. */
void queues_lock(struct node *node);
void queues_unlock(struct node *node);
bool queue_is_suspended(const covey_queue *queue);
/* A task's own and its queue's together. */
int queue_add_priorities(int one, int other);
/* Under the lock: the order of its last pending task, or 0. */
uint64_t queue_newest(const covey_queue *queue);
/* Under the submission lock, once the job has its order. */
void queue_enlist(struct job *job);
/* The task is ready: for the first time, or again after it was in flight. */
void queue_offer(struct job *job);
/* A held task of a running queue, or NULL. */
struct job *queues_surrender(struct node *node);
/* A policy has surrendered the task. False if its queue is suspended, and so keeps it. */
bool queue_let_go(struct job *job);
/* The task is going to another rank. Returns the priority that its queue has now. */
int queue_note_departure(struct job *job);
void queue_note_interruption(covey_queue *queue);
void queue_note_end(struct job *job);

/* queue_control.c */
void queues_open(struct node *node);
/* Resumes them all, for good. */
void queues_begin_close(struct node *node);
void queues_close(struct node *node);
int queues_max_level(const struct node *node);
/* The spec has been checked, and its defaults are filled in. */
covey_status queue_create(struct node *node, const covey_queue_spec *spec, covey_queue **result);
/* The queue of the runtime's own that guests of this priority join, or NULL. */
covey_queue *queue_for_guests(struct node *node, int priority);
/* It has no tasks. */
void queue_vacate(covey_queue *queue, bool is_opener);
void queue_set_paused(covey_queue *queue, bool is_paused);
/* Under the lock: lets the work that is held on GPUs run, though the queue stays suspended. */
void queue_open_gate(covey_queue *queue);

/* arbiter.c, under the lock: decides which queues are suspended. */
void arbiter_decide(struct queues *queues);
void arbiter_note_activation(struct queues *queues, covey_queue *queue);
void arbiter_set_schedule(struct queues *queues, covey_queue_scheduler schedule);
void arbiter_end_slice(struct queues *queues);

#endif
