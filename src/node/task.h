/* What is particular to jobs that run a kernel. */
#ifndef COVEY_NODE_TASK_H
#define COVEY_NODE_TASK_H

#include "node/job.h"
#include "node/kernel.h"

#include <covey/task.h>

/* The memories whose workers may run the task. If there are none, the error message says why. */
uint32_t task_memories(const struct node *node, const covey_task *task);

/* Under the submission lock. The caller fills in the uses. NULL without memory. */
struct job *task_create(struct node *node, const covey_task *task, uint32_t memories);

/* Under the submission lock. If the task has no memories it fails with the error message. */
void task_submit(struct job *job);

/* As job_enqueue is to job_submit. */
bool task_enqueue(struct job *job);

/* Fails it, as the consequence of an input that failed. */
void task_skip_on(struct job *job, int rank);

/* Whether the task is still to run. It is not if it has failed, or an input's maker has. */
static inline bool task_may_run(struct job *job)
{
    if (!job->failed && job_failed_input(job))
        task_skip_on(job, job->node->config.rank);
    return !job->failed;
}

/* Sets up the kernel's call on a worker. On failure the task has failed. */
bool task_prepare_call(struct job *job, struct worker *worker, struct invocation *invocation);

/* Notes what the kernel returned, and who wrote the outputs. */
void task_note_result(struct job *job, struct worker *worker, int result);

/* Fails the task with the thread's error message, put after the task's description. */
void task_fail(struct job *job, covey_status status);
void task_fail_on(struct job *job, int rank, covey_status status);

#endif
