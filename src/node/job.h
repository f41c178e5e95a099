/* Jobs and the dependencies between them. A job is a task, or a step that the runtime takes in
 * submission order: reaching a value from outside the workers, or dropping one. */
#ifndef COVEY_NODE_JOB_H
#define COVEY_NODE_JOB_H

#include "node/data.h"

#include <covey/policy.h>

struct job;

typedef void job_step(struct job *job);

enum job_kind { JOB_TASK, JOB_ACCESS, JOB_DROP };

/* Updates of the same kind need not wait for each other, as long as they take turns. */
enum commuting { COMMUTES_NOT, COMMUTES_AS_TASK, COMMUTES_AS_SUM, COMMUTES_AS_PIECE };

/* One job's claim on one data. */
struct use {
    struct chain link; /* In the data's queue, until it is granted. */
    struct job *job;
    struct data *data;
    unsigned mode;    /* READ, WRITE, UPDATE, or 0 where an earlier use has the same data. */
    uint8_t commutes; /* An enum commuting. */
};

/* Told once that a job no longer needs its inputs. */
struct watcher {
    void (*notify)(struct watcher *watcher);
    struct failure_log *failures; /* If set, the job's failure goes here and not to the node. */
};

struct job {
    covey_job view;
    struct chain link; /* In whichever one queue the job waits in. */
    job_step *step;    /* What to do once its uses are granted, and whenever it is woken. */
    atomic_size_t missing;
    struct node *node;
    struct watcher *watcher;
    struct membership *membership; /* NULL unless it is a task in a context or a queue. */
    size_t use_count;
    size_t payload_size;
    uint32_t prefetched; /* How many of its uses a GPU has looked ahead at. */
    span_index span;     /* 0 unless it is in a trace. */
    uint8_t kind;        /* An enum job_kind. */
    uint8_t restriction; /* The covey_kind that a task asks for. */
    bool failed;
    bool rides; /* It uses data that has been granted to another job, which outlasts it. */
    bool may_move;
    bool commutes;  /* Some use does. */
    bool is_guest;  /* A task of another home. */
    bool is_parked; /* By a GPU, on one of its data. */
    union {
        struct {
            covey_kernel *kernel;
            struct model *model;
            double work;
            uint32_t memories; /* Where it can run. */
            int worker;        /* Which one popped it. */
            struct charge charge;
        };
        struct {
            job_step *arrived; /* Called once the value of uses[0] is in `memory`. */
            covey_memory memory;
            bool holds_gpu_replica;
            bool is_homecoming; /* Once it has arrived, no other copy of the value is wanted. */
            bool is_optional;   /* If a GPU has no room at once, it arrives without the replica. */
            queue_set needed_queues; /* It depends on tasks of these, */
            uint64_t needed_order;   /* of which this is the newest. */
        };
    };
    _Alignas(max_align_t) struct use uses[]; /* Followed by the payload. */
};

/* Whether there is anything to copy or to keep coherent for it. */
static inline bool use_has_bytes(const struct use *use)
{
    return use->mode && use->data->bytes;
}

/* Whether it writes a value that lasts. */
static inline bool use_is_output(const struct use *use)
{
    return (use->mode & COVEY_MODE_WRITE) && use->data->shape.form < FORM_SCRATCH;
}

static inline size_t job_size(size_t use_count, size_t payload_size)
{
    return sizeof(struct job) + use_count * sizeof(struct use) + payload_size;
}

static inline void *job_payload(struct job *job)
{
    return &job->uses[job->use_count];
}

static inline const struct job *job_of(const covey_job *view)
{
    return (const struct job *)view;
}

static inline struct job *job_of_link(struct chain *link)
{
    return link ? CONTAINER(link, struct job, link) : NULL;
}

/* Under the submission lock. The caller fills in the uses' data and modes. NULL without memory. */
struct job *job_create(struct node *node, enum job_kind kind, job_step *step, size_t use_count,
                       size_t payload_size);

/* Before submission: the job will also wait for one call of job_satisfy. */
void job_add_condition(struct job *job);
void job_satisfy(struct job *job);

/* Under the submission lock. The job may have finished by the time this returns. */
void job_submit(struct job *job);

/* The same, except that a job which is ready at once is left for the caller to wake, and then it
 * returns true. */
bool job_enqueue(struct job *job);

/* For a job that has all its data to itself: wakes it, unless the network takes it. */
void job_start(struct job *job);

/* Takes the job's step: now, or after the step that this thread is in, so that none recurses. */
void job_wake(struct job *job);
void job_wake_all(struct fifo jobs);

/* Whether a value that comes from another rank for the job is likely to be used on a GPU. */
static inline bool job_favours_gpu(const struct job *job)
{
    return job->kind == JOB_TASK ? job->memories > memory_bit(COVEY_HOST)
                                 : job->memory > COVEY_HOST;
}

static inline struct failure_log *job_failures(const struct job *job)
{
    return job->watcher && job->watcher->failures ? job->watcher->failures : &job->node->failures;
}

/* Records the thread's error message for the next wait. What the job writes counts as failed. */
void job_fail(struct job *job, covey_status status);
void job_record_failure(struct job *job, covey_status status, bool is_consequence);

/* The first value that the job reads whose maker failed, or NULL. */
struct data *job_failed_input(const struct job *job);

/* The first data that the job writes, or NULL. */
struct data *job_first_output(const struct job *job);

/* What the job's data takes from a GPU's pool. With NO_MEMORY, from that of another rank's. */
size_t job_pool_bytes(const struct job *job, covey_memory memory);

void job_notify_watcher(struct job *job);

/* Lets later jobs have the data. */
void job_release(struct job *job);

/* Frees a job that has been released. */
void job_retire(struct job *job);

/* Both of the above. */
void job_finish(struct job *job);

/* Jobs that one thread retires together. They count as pending until then. Zero is none. */
struct retirees {
    struct pool_batch memory;
    size_t count;
};

void job_retire_later(struct job *job, struct retirees *retirees);
void job_retire_all(struct node *node, struct retirees *retirees);

#endif
