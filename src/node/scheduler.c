/* The node's side of the policy interface. */
#include "node/scheduler.h"
#include "node/access.h"
#include "node/gpu.h"
#include "node/kernel.h"
#include "node/model.h"
#include "node/task.h"

covey_status scheduler_open(covey_scheduler *scheduler, struct node *node)
{
    const covey_policy *policy = node->config.policy;
    scheduler->node = node;
    covey_status status = policy->open(scheduler, &scheduler->state);
    if (status)
        return FAIL(status, "policy \"%.64s\" cannot start on rank %d: %s", policy->name,
                    node->config.rank,
                    scheduler->has_refused ? covey_error() : covey_status_text(status));
    scheduler->policy = policy;
    return COVEY_OK;
}

void scheduler_close(covey_scheduler *scheduler)
{
    if (scheduler->policy)
        scheduler->policy->close(scheduler->state);
}

static struct worker *own_worker(const struct node *node)
{
    return this_worker && this_worker->node == node ? this_worker : NULL;
}

static void hand_over(struct job *job, struct worker *self)
{
    /* Once pushed, the job may be run and freed at any moment. */
    struct node *node = job->node;
    uint32_t memories = job->memories;
    int chosen = node->scheduler.policy->push(node->scheduler.state, &job->view,
                                              self ? self->index : COVEY_NO_WORKER);
    if (chosen < 0 || chosen >= node->cpu_count + node->gpu_count) {
        for (covey_memory memory = 0; memory <= node->gpu_count; memory++)
            if (memories & memory_bit(memory))
                worker_wake_near(memory ? node_gpu_worker(node, memory) : node->workers[0]);
    } else if (self && self->will_pop && node->workers[chosen]->view.memory == self->view.memory) {
        self->will_pop = false;
    } else {
        worker_wake_near(node->workers[chosen]);
    }
}

void scheduler_push(struct job *job)
{
    if (node_is_balanced(job->node))
        load_add(job);
    hand_over(job, own_worker(job->node));
}

struct job *scheduler_surrender(struct node *node)
{
    const covey_scheduler *scheduler = &node->scheduler;
    if (!scheduler->policy->surrender)
        return NULL;
    struct job *job = (struct job *)scheduler->policy->surrender(scheduler->state);
    if (job)
        load_remove(job);
    return job;
}

void scheduler_put_back(struct job *job)
{
    load_add(job);
    hand_over(job, NULL);
}

void scheduler_recount(struct node *node)
{
    struct chain *oldest = NULL;
    for (struct job *job; (job = scheduler_surrender(node)); oldest = &job->link)
        job->link.next = oldest;
    while (oldest) {
        struct job *job = job_of_link(oldest);
        oldest = oldest->next;
        scheduler_put_back(job);
    }
}

struct job *scheduler_pop(struct worker *worker)
{
    const covey_scheduler *scheduler = &worker->node->scheduler;
    struct job *job = (struct job *)scheduler->policy->pop(scheduler->state, worker->index);
    if (!job)
        return NULL;
    job->worker = worker->index;
    if (!(job->memories & memory_bit(worker->view.memory)))
        task_fail(job, FAIL(COVEY_ERROR_STATE,
                            "policy \"%.64s\" gave it to worker %d, which cannot run it",
                            scheduler->policy->name, worker->index));
    if (job->charge.seconds != 0)
        load_start(job, worker->view.kind);
    return job;
}

void scheduler_note_end(struct job *job)
{
    const covey_scheduler *scheduler = &job->node->scheduler;
    if (scheduler->policy->done)
        scheduler->policy->done(scheduler->state, &job->view, job->worker);
    if (job->charge.seconds != 0)
        load_remove(job);
}

int covey_scheduler_worker_count(const covey_scheduler *scheduler)
{
    return scheduler->node->cpu_count + scheduler->node->gpu_count;
}

const covey_worker *covey_scheduler_worker(const covey_scheduler *scheduler, int worker)
{
    bool exists = worker >= 0 && worker < covey_scheduler_worker_count(scheduler);
    return exists ? &scheduler->node->workers[worker]->view : NULL;
}

void covey_scheduler_push(covey_scheduler *scheduler, covey_job *job)
{
    hand_over((struct job *)job, own_worker(scheduler->node));
}

void covey_scheduler_wake(covey_scheduler *scheduler, int worker)
{
    if (covey_scheduler_worker(scheduler, worker))
        worker_wake_near(scheduler->node->workers[worker]);
}

covey_status covey_scheduler_refuse(covey_scheduler *scheduler, const char *reason)
{
    scheduler->has_refused = reason != NULL;
    return FAIL(COVEY_ERROR_SETTING, "%s", reason ? reason : "");
}

void *covey_scheduler_context(const covey_scheduler *scheduler)
{
    return scheduler->node->config.policy->context;
}

const char *covey_scheduler_setting(const covey_scheduler *scheduler, const char *name)
{
    const struct setting_value *value = settings_value(scheduler->node->config.settings, name);
    return value ? value->text : NULL;
}

double covey_scheduler_number(const covey_scheduler *scheduler, const char *name)
{
    return settings_number(scheduler->node->config.settings, name);
}

const char *covey_job_kernel_name(const covey_job *job)
{
    return job_of(job)->kernel->name;
}

static const covey_worker *worker_of(const covey_job *job, int worker)
{
    return &job_of(job)->node->workers[worker]->view;
}

bool covey_job_can_run(const covey_job *job, int worker)
{
    return job_of(job)->memories & memory_bit(worker_of(job, worker)->memory);
}

double covey_job_seconds(const covey_job *job, int worker)
{
    return model_predict(job_of(job)->model, worker_of(job, worker)->kind, job_of(job)->work);
}

static double transfer_seconds(const struct use *use, covey_memory to)
{
    struct data *data = use->data;
    spin_lock(&data->lock);
    covey_memory from = access_lacks(data, to, use->mode) ? __builtin_ctz(data->valid) : NO_MEMORY;
    unsigned sharers = data->readers ? data->readers : 1;
    spin_unlock(&data->lock);
    return from == NO_MEMORY ? 0 : gpu_copy_seconds(data, from, to) / sharers;
}

double covey_job_transfer_seconds(const covey_job *job, int worker)
{
    const struct job *task = job_of(job);
    double seconds = 0;
    for (size_t i = 0; task->node->gpu_count && i < task->use_count; i++)
        if (use_has_bytes(&task->uses[i]))
            seconds += transfer_seconds(&task->uses[i], worker_of(job, worker)->memory);
    return seconds;
}
