/* Ties a task to its context and its queue, and lets go of them. */
#include "node/sharing/membership.h"

bool membership_create(struct job *job, const covey_task *task)
{
    struct node *node = job->node;
    covey_context *named = named_context(task);
    covey_context *context = named ? named : node->contexts.usual;
    struct membership *membership = pool_take(&node->pool, sizeof *membership);
    if (!membership)
        return false;
    *membership = (struct membership){.job = job,
                                      .context = context,
                                      .queue = task->queue,
                                      .listed_in = task->queue,
                                      .priority = task->priority};
    job->membership = membership;
    job->may_move &= !named;
    if (context)
        context_retain(context);
    return true;
}

void membership_end(struct job *job)
{
    struct membership *membership = job->membership;
    if (membership->listed_in)
        queue_note_end(job);
    context_release(membership->context);
    pool_give(&job->node->pool, membership, sizeof *membership);
}
