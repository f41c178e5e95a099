/* GPU workers. Each has one thread, which alone issues work to its device and frees its buffers;
 * other threads post to it. */
#ifndef COVEY_NODE_GPU_H
#define COVEY_NODE_GPU_H

#include "node/job.h"

#include <covey/stats.h>

struct gpu;

/* Some bytes of a packed replica that an access job holds, to be copied in or out. */
struct slice {
    struct chain link;
    struct data *data;
    bool is_inward;
    char *host; /* The other end of the copy. */
    size_t offset;
    size_t bytes;
    void (*copied)(struct slice *slice); /* Called on the GPU's thread. */
    bool has_failed;
};

static inline struct gpu *node_gpu(const struct node *node, covey_memory memory)
{
    return (struct gpu *)node_gpu_worker(node, memory);
}

covey_status gpu_create(struct node *node, covey_memory memory, struct worker **result);

/* Returns once the thread has set the device up. It runs until the node closes. */
covey_status gpu_start(struct gpu *gpu);

/* After its thread has been joined. */
void gpu_destroy(struct gpu *gpu);

/* Hands over a task that was parked, a launch, an access to the GPU's memory, or a drop. */
void gpu_post_job(struct gpu *gpu, struct job *job);

/* Asks for the copy to the host that access_begin_copy has announced. */
void gpu_post_copy_out(struct gpu *gpu, struct data *data);

/* The GPU takes tasks for a bay from the first call until the second, and then frees it. */
void gpu_post_bay(struct gpu *gpu, struct bay *bay);
void gpu_retire_bay(struct gpu *gpu, struct bay *bay);

/* A count that is odd while its thread is at work, and keeps rising unless that is stuck. */
uint64_t gpu_beats(const struct gpu *gpu);

/* Whether it has work that ends without any queue being resumed. */
bool gpu_is_busy(const struct gpu *gpu);

/* For the call of a `cuda` function. */
struct job *gpu_job_of_call(const covey_call *call);

void gpu_post_slice(struct gpu *gpu, struct slice *slice);

/* The predicted time of copying the data between two different memories. */
double gpu_copy_seconds(const struct data *data, covey_memory from, covey_memory to);

void gpu_add_stats(const struct gpu *gpu, covey_stats *stats);
/* Fills in a row of the trace for each of its streams, and returns how many. */
struct trace_row;
size_t gpu_list_rows(const struct gpu *gpu, struct trace_row *rows);

#endif
