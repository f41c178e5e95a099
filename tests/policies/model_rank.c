/* The runtime's side of the policy interface, on real settings and made-up workers and jobs. */
#include "policies/model_rank.h"
#include "base/settings.h"
#include "base/status.h"

#include <stdio.h>
#include <string.h>

enum { MOST_JOBS = 1024, MOST_SETTINGS = 16 };

static struct covey_scheduler {
    const covey_policy *policy;
    void *state;
    bool is_open;
    struct settings settings;
    covey_worker workers[MOST_WORKERS];
    int worker_count;
    struct model_job jobs[MOST_JOBS];
    int job_count;
} rank;

bool is_awake[MOST_WORKERS];

static void resolve(const char *settings)
{
    char text[512];
    const char *words[MOST_SETTINGS];
    struct settings_sources sources = {.host = "host", .rank_count = 1, .overrides = words};
    snprintf(text, sizeof text, "%s", settings);
    char *rest;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[sources.override_count++] = word;
    assert_int_equal(settings_resolve(&sources, &rank.settings), COVEY_OK);
}

covey_status try_open_rank(const covey_policy *policy, int cpus, int gpus, const char *settings)
{
    close_rank(NULL);
    resolve(settings);
    rank.policy = policy;
    rank.worker_count = cpus + gpus;
    for (int i = 0; i < rank.worker_count; i++)
        rank.workers[i] = (covey_worker){.kind = i < cpus ? COVEY_KIND_CPU : COVEY_KIND_GPU,
                                         .memory = i < cpus ? COVEY_HOST : COVEY_GPU(i - cpus),
                                         .group = i < cpus ? 0 : i - cpus + 1};
    covey_status status = policy->open(&rank, &rank.state);
    rank.is_open = status == COVEY_OK;
    return status;
}

void open_rank(const covey_policy *policy, int cpus, int gpus, const char *settings)
{
    assert_int_equal(try_open_rank(policy, cpus, gpus, settings), COVEY_OK);
}

int close_rank(void **state)
{
    (void)state;
    if (rank.is_open)
        rank.policy->close(rank.state);
    settings_free(&rank.settings);
    memset(&rank, 0, sizeof rank);
    memset(is_awake, 0, sizeof is_awake);
    return 0;
}

static void hand_over(covey_job *job, int worker)
{
    int chosen = rank.policy->push(rank.state, job, worker);
    assert_true(chosen >= COVEY_NO_WORKER && chosen < rank.worker_count);
    for (int i = 0; i < rank.worker_count; i++) {
        bool stands_for_memory = i == 0 || rank.workers[i].kind == COVEY_KIND_GPU;
        if (chosen == COVEY_NO_WORKER ? stands_for_memory && covey_job_can_run(job, i)
                                      : i == chosen)
            covey_scheduler_wake(&rank, i);
    }
}

int push_new(struct model_job job, int worker)
{
    assert_true(rank.job_count < MOST_JOBS);
    int number = rank.job_count++;
    job.view.order = (uint64_t)number;
    rank.jobs[number] = job;
    hand_over(&rank.jobs[number].view, worker);
    return number;
}

struct model_job *job_numbered(int number)
{
    return &rank.jobs[number];
}

int pop(int worker)
{
    is_awake[worker] = false;
    const covey_job *job = rank.policy->pop(rank.state, worker);
    if (!job)
        return NOTHING;
    is_awake[worker] = true;
    assert_true(covey_job_can_run(job, worker));
    return (int)job->order;
}

void end(int number, int worker)
{
    if (rank.policy->done)
        rank.policy->done(rank.state, &rank.jobs[number].view, worker);
}

int run(int worker)
{
    int number = pop(worker);
    if (number != NOTHING)
        end(number, worker);
    return number;
}

int run_all(int worker)
{
    int count = 0;
    while (run(worker) != NOTHING)
        count++;
    return count;
}

int surrender(void)
{
    const covey_job *job = rank.policy->surrender(rank.state);
    return job ? (int)job->order : NOTHING;
}

void put_back(int number)
{
    hand_over(&rank.jobs[number].view, COVEY_NO_WORKER);
}

int covey_scheduler_worker_count(const covey_scheduler *scheduler)
{
    return scheduler->worker_count;
}

const covey_worker *covey_scheduler_worker(const covey_scheduler *scheduler, int worker)
{
    return &scheduler->workers[worker];
}

void covey_scheduler_push(covey_scheduler *scheduler, covey_job *job)
{
    (void)scheduler;
    hand_over(job, COVEY_NO_WORKER);
}

void covey_scheduler_wake(covey_scheduler *scheduler, int worker)
{
    for (int i = 0; i < scheduler->worker_count && is_awake[worker]; i++)
        if (scheduler->workers[i].memory == scheduler->workers[worker].memory)
            worker = i;
    is_awake[worker] = true;
}

covey_status covey_scheduler_refuse(covey_scheduler *scheduler, const char *reason)
{
    (void)scheduler;
    return FAIL(COVEY_ERROR_SETTING, "%s", reason);
}

void *covey_scheduler_user(const covey_scheduler *scheduler)
{
    return scheduler->policy->user;
}

const char *covey_scheduler_setting(const covey_scheduler *scheduler, const char *name)
{
    return settings_value(&scheduler->settings, name)->text;
}

double covey_scheduler_number(const covey_scheduler *scheduler, const char *name)
{
    return settings_number(&scheduler->settings, name);
}

static const struct model_job *model_of(const covey_job *job)
{
    return (const struct model_job *)job;
}

const char *covey_job_kernel_name(const covey_job *job)
{
    return model_of(job)->kernel ? model_of(job)->kernel : "kernel";
}

bool covey_job_can_run(const covey_job *job, int worker)
{
    return covey_job_seconds(job, worker) > CANNOT;
}

double covey_job_seconds(const covey_job *job, int worker)
{
    return model_of(job)->seconds[rank.workers[worker].memory];
}

double covey_job_transfer_seconds(const covey_job *job, int worker)
{
    return model_of(job)->copies[rank.workers[worker].memory];
}

int covey_job_last_writer(const covey_job *job)
{
    return model_of(job)->last_writer - 1;
}
