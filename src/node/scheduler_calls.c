/* What a policy can ask about its workers, its settings and its jobs. */
#include "node/access.h"
#include "node/gpu.h"
#include "node/model_partition.h"
#include "node/sharing/bay.h"
#include "node/sharing/membership.h"
#include "node/task.h"

int place_partition_sms(const struct place *place)
{
    return place->bay ? place->bay->sms : 0;
}

int covey_scheduler_worker_count(const covey_scheduler *scheduler)
{
    return scheduler->roster.count;
}

const covey_worker *covey_scheduler_worker(const covey_scheduler *scheduler, int worker)
{
    bool exists = worker >= 0 && worker < scheduler->roster.count;
    return exists ? &scheduler->roster.places[worker].view : NULL;
}

covey_status covey_scheduler_refuse(covey_scheduler *scheduler, const char *reason)
{
    scheduler->has_refused = reason != NULL;
    return FAIL(COVEY_ERROR_SETTING, "%s", reason ? reason : "");
}

void *covey_scheduler_user(const covey_scheduler *scheduler)
{
    return scheduler->policy->user;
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

/* Of the policy that has the job. */
static const struct roster *roster_of(const covey_job *job)
{
    const struct membership *membership = job_of(job)->membership;
    return membership && membership->scheduler ? &membership->scheduler->roster
                                               : &job_of(job)->node->scheduler.roster;
}

static const covey_worker *worker_of(const covey_job *job, int worker)
{
    return &roster_of(job)->places[worker].view;
}

int covey_job_last_writer(const covey_job *job)
{
    const struct node *node = job_of(job)->node;
    const struct data *output = job_first_output(job_of(job));
    int writer =
        output ? atomic_load_explicit(&output->last_writer, memory_order_relaxed) : COVEY_NO_WORKER;
    if (writer == COVEY_NO_WORKER || roster_of(job) == &node->scheduler.roster)
        return writer;
    return roster_find(roster_of(job), node->workers[writer]);
}

bool covey_job_can_run(const covey_job *job, int worker)
{
    return job_of(job)->memories & memory_bit(worker_of(job, worker)->memory);
}

double covey_job_seconds(const covey_job *job, int worker)
{
    const struct place *place = &roster_of(job)->places[worker];
    const struct job *task = job_of(job);
    if (place_partition_sms(place))
        return model_predict_partition(task->model, place->view.sms, place->worker->view.sms,
                                       task->work);
    return model_predict(task->model, place->view.kind, task->work);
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
