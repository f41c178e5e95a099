/* A job takes its turn on all its data at once or on none, so no two can wait for each other. */
#include "node/commute.h"

/* Under the lock. Failing that, the job waits on the first data that is in another's turn. */
static bool take_all(struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++) {
        struct data *data = job->uses[i].data;
        if (job->uses[i].commutes && data->is_in_turn) {
            fifo_push(&data->rivals, &job->link);
            return false;
        }
    }
    for (size_t i = 0; i < job->use_count; i++)
        if (job->uses[i].commutes)
            job->uses[i].data->is_in_turn = true;
    return true;
}

bool commute_take_turn(struct job *job)
{
    struct spinlock *lock = &job->node->commuting;
    spin_lock(lock);
    bool has_turn = take_all(job);
    spin_unlock(lock);
    return has_turn;
}

void commute_end_turn(struct data *data)
{
    struct spinlock *lock = &data->node->commuting;
    struct job *next = NULL;
    spin_lock(lock);
    data->is_in_turn = false;
    while (!next && data->rivals.first) {
        struct job *rival = job_of_link(fifo_pop(&data->rivals));
        next = take_all(rival) ? rival : NULL;
    }
    spin_unlock(lock);
    if (next)
        job_start(next);
}
