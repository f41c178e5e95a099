/* What the parts of a GPU worker share. Only its own thread uses it, unless a comment says so. */
#ifndef COVEY_NODE_GPU_STATE_H
#define COVEY_NODE_GPU_STATE_H

#include "node/gpu.h"
#include "node/kernel.h"
#include "node/link.h"
#include "node/sharing/bay.h"
#include "node/sharing/membership.h"

#include <covey/interrupt.h>

enum { NO_STREAM = -1, STREAM_IN, STREAM_OUT, FIRST_COMPUTE_STREAM, MAX_STREAMS = 64 };

#define NEVER UINT64_MAX

/* A kernel or a copy in flight. Serials rise across all streams, from 1. */
struct operation {
    struct list link; /* In its stream, or among the spare ones. */
    uint64_t serial;
    int stream;
    bool is_timed;
    bool is_sample; /* Its time goes to a model. */
    bool is_broken; /* Its end could not be marked. */
    void *untimed_end;
    void *start;
    void *end;

    struct job *job; /* NULL for a copy. */
    bool has_released;
    bool is_interrupted; /* And not launched again yet. */
    uint64_t pass;       /* 0 unless it can be interrupted. */
    struct data *data;
    struct slice *slice; /* NULL for a copy of the whole. */
    covey_memory from;
    covey_memory to;
    size_t bytes;
};

struct stream {
    void *handle;
    struct list operations;
    int length;
    struct resources resources;
    double traced_until;
    struct channel *channel; /* NULL for copies, and while it is unused. */
    covey_queue *queue;
    uint64_t stopped_pass; /* The latest that was told to stop. */
};

/* For each stream, the serial up to which an operation must wait for it. */
struct hazards {
    uint64_t serials[MAX_STREAMS];
};

/* How an attempt to go on with a job ended. */
enum attempt {
    ATTEMPT_DONE,
    ATTEMPT_PARKED,  /* On a data, which will post the job again. */
    ATTEMPT_STARVED, /* Until operations end and free some memory. */
    ATTEMPT_FAILED   /* The error message is set. */
};

/* A timed mark, and its time on the host's clock. */
struct anchor {
    void *mark;
    double time;
    double least_lag; /* With which an operation has since been seen to end. */
};

struct gpu {
    struct worker worker;
    const struct device_driver *driver;

    /* For any thread. */
    _Alignas(CACHE_LINE) struct inbox posted_jobs;
    struct inbox posted_copies;
    struct inbox posted_slices;
    struct inbox posted_bays;
    struct link links[LINK_KINDS];
    struct counter bytes_in;
    struct counter bytes_out;
    struct counter bytes_from_peers;
    _Alignas(CACHE_LINE) struct counter beats;
    atomic_bool is_busy;

    _Alignas(CACHE_LINE) struct stream streams[MAX_STREAMS];
    int stream_count;
    uint64_t serial;
    int in_flight;
    struct list spare_operations;
    struct anchor anchor;

    struct arena arena;
    struct list ages;    /* The replicas in the arena but the victims. */
    struct list victims; /* Those to evict next, in that order. */
    size_t victim_bytes; /* The room that they take in the arena. */
    uint64_t reservation;
    uint64_t now; /* The order of the last task that it made room for. */

    struct fifo accesses;
    struct fifo late_copies; /* Out to pageable memory, once their source has been written. */
    struct chain *ahead;     /* Popped tasks that are not launched, most urgent first. */
    int ahead_count;
    struct fifo aside; /* Those of suspended queues. */
    bool is_starved;

    struct list bays;
    struct bay whole;
    queue_set suspended; /* As it last saw them, so that one decision does not see both states. */
    uint64_t gated;      /* Like `sealed`, a bit for each stream. */
    uint64_t sealed;
    uint64_t crowded_at; /* The latest serial at which busy streams took all its connections. */
    double next_probe;
    uint64_t passes;
    void *signals; /* The stream that tells kernels to stop. */
    struct interrupt_words *words;
    struct block *notices;

    struct bell started;
    struct failure_log start_failure;
};

static inline covey_memory gpu_memory(const struct gpu *gpu)
{
    return gpu->worker.view.memory;
}

static inline struct gpu_replica *gpu_replica(const struct gpu *gpu, struct data *data)
{
    return &data->gpus[gpu_memory(gpu) - 1];
}

static inline uint64_t stream_bit(int stream)
{
    return (uint64_t)1 << stream;
}

static inline struct bay *bay_of(struct gpu *gpu, const struct job *job)
{
    return job->membership && job->membership->bay ? job->membership->bay : &gpu->whole;
}

static inline struct channel *channel_of(struct bay *bay, const covey_queue *queue)
{
    return queue ? &bay->channels[queue->slot] : &bay->ordinary;
}

static inline bool gpu_holds_back(const struct gpu *gpu, const covey_queue *queue)
{
    return queue && (gpu->suspended & queue_bit(queue));
}

/* gpu_feed.c: until the node closes. */
void gpu_work(struct gpu *gpu);

/* gpu_stream.c */
covey_status gpu_streams_open(struct gpu *gpu);
void gpu_streams_close(struct gpu *gpu);
void hazards_add(struct hazards *hazards, const struct gpu_replica *replica, unsigned mode);
/* Makes the stream wait for the hazards. NULL, with the error message set, on failure. */
struct operation *operation_begin(struct gpu *gpu, int stream, const struct hazards *hazards,
                                  bool is_sample);
void operation_touch(const struct operation *operation, struct gpu_replica *replica, unsigned mode);
void operation_end(struct gpu *gpu, struct operation *operation);
/* Marks the end of an operation again, after more has been launched for it. */
void operation_extend(struct gpu *gpu, struct operation *operation);
/* Completes the operations that have ended. Returns whether there were any. */
bool gpu_streams_poll(struct gpu *gpu);

/* gpu_trace.c. The last two are for an operation that has ended; the last may take its start. */
covey_status gpu_set_anchor(struct gpu *gpu);
void gpu_trace_operation(struct gpu *gpu, const struct operation *operation);
void gpu_renew_anchor(struct gpu *gpu, struct operation *operation);

/* gpu_channel.c */
/* For a channel without streams. It never parks. */
enum attempt gpu_open_channel(struct gpu *gpu, struct bay *bay, covey_queue *queue);
/* Takes on new bays, and closes the channels of queues and bays that are ending. */
void gpu_tend_channels(struct gpu *gpu);
void gpu_close_channels(struct gpu *gpu);

/* gpu_gate.c */
/* Whether a use of the data conflicts with a kernel behind a gate other than that of `queue`. */
bool gpu_is_gated(const struct gpu *gpu, struct data *data, unsigned mode,
                  const covey_queue *queue);
void gpu_note_crowding(struct gpu *gpu);
void gpu_dismiss_held(struct gpu *gpu);
void gpu_watch_gates(struct gpu *gpu);

/* gpu_interrupt.c */
covey_status gpu_prepare_interrupts(struct gpu *gpu);
void gpu_close_interrupts(struct gpu *gpu);
/* For an operation with a pass that has ended: whether it left blocks undone. */
bool gpu_note_interruption(struct gpu *gpu, struct operation *operation);
/* Stops the kernels of suspended queues, and launches those of resumed ones again. */
void gpu_tend_interrupts(struct gpu *gpu);

/* gpu_memory.c */
void gpu_memory_open(struct gpu *gpu);
/* Gives all the job's data a buffer. It never parks. */
enum attempt gpu_reserve(struct gpu *gpu, const struct job *job);
/* Gives one data a buffer if that waits for nothing. */
bool gpu_reserve_now(struct gpu *gpu, struct data *data);
/* The same for a task that is lined up, if it also evicts nothing that is wanted sooner. */
bool gpu_reserve_ahead(struct gpu *gpu, const struct use *use);
/* Frees the data's buffer, unless it is busy. */
void gpu_discard(struct gpu *gpu, struct data *data);

/* gpu_forecast.c */
/* The task is lined up, or parked. */
void gpu_expect(struct gpu *gpu, const struct job *job);
/* The job has its buffers. */
void gpu_note_use(struct gpu *gpu, const struct job *job);
/* Sets `due` for each replica in `ages`: to NEVER if no job wants it. `job`, if any, is about to be
 * launched. */
void gpu_forecast(struct gpu *gpu, const struct job *job);

/* gpu_victims.c */
/* Chooses victims anew, sparing the current reservation: `needed` bytes at any cost, and up to
 * `wanted` from what is not in use or about to be. */
void gpu_choose_victims(struct gpu *gpu, const struct job *job, size_t needed, size_t wanted);
/* Makes a replica the most recently used, and no victim. */
void gpu_spare(struct gpu *gpu, struct gpu_replica *own);

/* gpu_copy.c */
/* Whether the stream's order is now all that the use must wait for. If not, parks any `waiter`. */
bool gpu_fetch(struct gpu *gpu, const struct use *use, struct job *waiter);
/* Starts a copy to the host if this GPU has the only one, and nothing is in the way. False if the
 * host has no room. */
bool gpu_write_back(struct gpu *gpu, struct data *data);
bool gpu_issue_posted_copies(struct gpu *gpu);
void gpu_complete_copy(struct gpu *gpu, const struct operation *operation, bool failed);

/* gpu_launch.c */
/* These never return ATTEMPT_FAILED: a job that fails is done. */
enum attempt gpu_launch(struct gpu *gpu, struct job *job);
enum attempt gpu_serve_access(struct gpu *gpu, struct job *job);
void gpu_relaunch(struct gpu *gpu, struct operation *operation);
void gpu_complete_kernel(struct gpu *gpu, struct operation *operation, bool failed);

#endif
