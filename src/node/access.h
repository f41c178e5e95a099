/* Keeps replicas coherent for those who cannot wait on a GPU's streams: CPU tasks, the program and
 * the network. GPU tasks release their data at launch, so a granted use may still find operations
 * in flight; it then parks on the data, and tries again whenever one ends. */
#ifndef COVEY_NODE_ACCESS_H
#define COVEY_NODE_ACCESS_H

#include "node/job.h"

static inline bool replica_is_busy(const struct replica *replica)
{
    return replica->reads || replica->writes;
}

/* Under the data's lock. Whether a use that reads must first copy the value into `memory`. */
static inline bool access_lacks(const struct data *data, covey_memory memory, unsigned mode)
{
    /* With no valid replica the value's maker has failed, and there is nothing to copy. */
    return (mode & COVEY_MODE_READ) && data->valid && !(data->valid & memory_bit(memory));
}

/* Under the data's lock, with the value in `memory` if it is read. If no operation is in the way,
 * takes the replica for the use, outdating the others if it writes. */
bool access_claim(struct data *data, covey_memory memory, unsigned mode);

/* Under the data's lock: a copy is about to be issued. */
void access_begin_copy(struct data *data, covey_memory from, covey_memory to);

/* For a reader that holds a GPU's replica: whether it now has the copy to the host to make, and to
 * end. If not, another has made or begun that copy, or the host's buffer is busy or missing. */
bool access_claim_copy_out(const struct job *job);

/* These take the data's lock, and wake the jobs that are parked on it. */
void access_end_copy(struct data *data, covey_memory from, covey_memory to);
void access_end_kernel(struct data *data, covey_memory memory, unsigned mode);

/* For the data's writer, which has put the same value there too. */
void access_add_replica(struct data *data, covey_memory memory);

/* Gives the data a host buffer if it has none. On failure the error message is set. */
bool access_host_buffer(struct data *data);

/* Whether the job may now use all its data on the host, or has failed. If not, it has been parked
 * and its step will be taken again. */
bool access_host(struct job *job);

/* Under the submission lock: a job that brings one data to `memory`, calls `arrived` on any thread,
 * and keeps it there until access_finish. With NO_MEMORY it only has the data granted. NULL without
 * memory. */
struct job *access_create(struct node *node, covey_memory memory, job_step *arrived,
                          size_t payload_size);
void access_submit(struct job *job, struct data *data, unsigned mode);
void access_finish(struct job *job);

/* Lets a GPU evict the replica that the job holds there, if any. */
void access_let_replica_go(struct job *job);

/* For a job that has arrived: it arrives again, in another memory. */
void access_redirect(struct job *job, covey_memory memory);

#endif
