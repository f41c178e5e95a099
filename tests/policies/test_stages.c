/* Policies that the settings compose: each stage's effect, and that none of them loses a job. */
#include "policies/model_rank.h"

#include <covey/status.h>
#include <stdio.h>
#include <string.h>

/* On a rank with one CPU worker. */
enum { CPU, GPU };

static void push_rising_priorities(const char *settings)
{
    open_rank(&policy_eager, 1, 1, settings);
    for (int i = 0; i < 5; i++)
        PUSH(.seconds = {CANNOT, 1}, PRIORITY(i));
}

TEST(the_window_orders_what_a_bounded_queue_has_not_taken)
{
    push_rising_priorities("policy.window=priority");
    assert_runs(GPU, 4, 3, 2, 1, 0);
    push_rising_priorities("policy.window=priority policy.mapper=finish policy.gpu_tasks=1");
    assert_runs(GPU, 0, 4, 3, 2, 1);
    push_rising_priorities("policy.mapper=finish policy.queue=priority policy.gpu_tasks=3");
    assert_runs(GPU, 2, 3, 4, 1, 0);
    push_rising_priorities("policy.mapper=finish policy.queue=priority policy.queue_time=1.5s");
    assert_runs(GPU, 1, 2, 3, 4, 0);
}

TEST(the_cpus_bound_is_for_each_worker)
{
    open_rank(&policy_dmdap, 2, 0, "policy.cpu_tasks=2");
    for (int i = 0; i < 6; i++)
        PUSH(.seconds = {1}, PRIORITY(i));
    assert_runs(CPU, 3, 5, 4, 2, 1, 0);
}

TEST(a_stage_of_a_policy_can_be_taken_away)
{
    open_rank(&policy_affinity, 1, 1, "policy.gpu_tasks=none");
    for (int i = 0; i < 100; i++)
        PUSH(.kernel = "gemm", .seconds = {1, 1});
    assert_int_equal(run_all(CPU), 0);
    open_rank(&policy_dmdap, 1, 1, "policy.mapper=none");
    PUSH(.seconds = {1000, 1});
    assert_runs(CPU, 0);
}

TEST(a_full_gpu_queue_does_not_push_long_tasks_to_a_core)
{
    open_rank(&policy_dmdap, 1, 1, "policy.gpu_tasks=2");
    for (int i = 0; i < 100; i++)
        PUSH(.seconds = {1000, 1});
    assert_int_equal(run_all(CPU), 0);
    assert_int_equal(run_all(GPU), 100);
}

TEST(a_long_window_makes_a_slower_worker_worth_using)
{
    open_rank(&policy_dmdap, 1, 1, "policy.gpu_tasks=2");
    for (int i = 0; i < 100; i++)
        PUSH(.seconds = {10, 1});
    assert_true(is_awake[CPU]);
    assert_in_range(run_all(CPU), 1, 90);
}

TEST(a_worker_that_runs_dry_takes_a_waiting_task_that_it_would_end_first)
{
    open_rank(&policy_dmdap, 1, 1, "policy.gpu_tasks=1");
    PUSH(.seconds = {100, CANNOT});
    assert_int_equal(pop(CPU), 0);
    PUSH(.seconds = {CANNOT, 10});
    PUSH(.seconds = {2, 1});
    end(0, CPU);
    assert_runs(CPU, 2);
}

TEST(a_waiting_task_is_mapped_by_the_latest_prediction)
{
    open_rank(&policy_dmdap, 1, 1, "policy.gpu_tasks=1");
    PUSH(.seconds = {1000, 1});
    PUSH(.seconds = {1000, 1});
    job_numbered(1)->seconds[CPU] = 0.1;
    assert_runs(GPU, 0);
    assert_true(is_awake[CPU]);
    assert_runs(CPU, 1);
}

TEST(the_last_stage_chooses_the_implementation)
{
    open_rank(&policy_eager, 1, 0, "policy.implementation=first");
    PUSH(.seconds = {1});
    assert_int_equal(job_numbered(pop(CPU))->view.implementation, 1);
    open_rank(&policy_eager, 1, 0, "policy.implementation=fastest");
    PUSH(.seconds = {1});
    assert_int_equal(job_numbered(pop(CPU))->view.implementation, 0);
}

TEST(a_stage_that_could_have_no_effect_is_refused)
{
    const struct {
        const covey_policy *policy;
        const char *settings;
        const char *reason;
    } cases[] = {
        {&policy_eager, "policy.queue=resident", "policy.queue is set, but without a mapper"},
        {&policy_priority, "policy.cpu_tasks=1", "policy.cpu_tasks is set"},
        {&policy_dmda, "policy.mapper=none policy.gpu_tasks=4", "policy.gpu_tasks is set"},
        {&policy_eager, "policy.queue_time=1ms", "policy.queue_time is set"},
        {&policy_dmdas, "policy.window=age", "policy.window is set, but no task waits there"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(try_open_rank(cases[i].policy, 1, 1, cases[i].settings),
                         COVEY_ERROR_SETTING);
        assert_non_null(strstr(covey_error(), cases[i].reason));
    }
}

enum { JOBS = 200 };

struct trial {
    uint64_t seed;
    int cpus;
    int gpus;
    int pushed;
    int running[MOST_WORKERS];
    bool has_left[JOBS];
    int left;
};

#define PICK(trial, array) (array)[random_below(&(trial)->seed, COUNT(array))]

static void open_at_random(struct trial *trial)
{
    const covey_policy *policies[] = {&policy_eager, &policy_priority, &policy_dmda,
                                      &policy_dmdap, &policy_dmdas,    &policy_affinity};
    const char *mappers[] = {"finish", "affinity"};
    const char *bounds[] = {"none", "1", "3"};
    const char *times[] = {"0s", "2ms"};
    const char *spills[] = {"true", "false"};
    char settings[256] = "";
    if (random_below(&trial->seed, 3))
        snprintf(settings, sizeof settings,
                 "policy.mapper=%s policy.cpu_tasks=%s policy.gpu_tasks=%s policy.queue_time=%s "
                 "policy.spill=%s",
                 PICK(trial, mappers), PICK(trial, bounds), PICK(trial, bounds), PICK(trial, times),
                 PICK(trial, spills));
    trial->cpus = 1 + (int)random_below(&trial->seed, 3);
    trial->gpus = (int)random_below(&trial->seed, MOST_MODEL_GPUS + 1);
    for (int i = 0; i < MOST_WORKERS; i++)
        trial->running[i] = NOTHING;
    open_rank(PICK(trial, policies), trial->cpus, trial->gpus, settings);
}

static void predict_at_random(struct trial *trial, struct model_job *job)
{
    const double seconds[] = {UNKNOWN, 0, 1e-3, 2e-3, 1, 1e12};
    for (int memory = 0; memory <= trial->gpus; memory++) {
        job->copies[memory] = 1e-3 * (double)random_below(&trial->seed, 3);
        if (job->seconds[memory] > CANNOT)
            job->seconds[memory] = PICK(trial, seconds);
    }
}

static void push_at_random(struct trial *trial)
{
    const char *kernels[] = {"gemm", "potrf"};
    struct model_job job = {.kernel = PICK(trial, kernels),
                            PRIORITY((int)random_below(&trial->seed, 3))};
    size_t able = 1 + random_below(&trial->seed, ((size_t)2 << trial->gpus) - 1);
    for (int memory = 0; memory <= trial->gpus; memory++)
        job.seconds[memory] = able >> memory & 1 ? 0 : CANNOT;
    predict_at_random(trial, &job);
    trial->pushed = push_new(job, COVEY_NO_WORKER) + 1;
}

static void leave(struct trial *trial, int number)
{
    if (number == NOTHING)
        return;
    assert_false(trial->has_left[number]);
    trial->has_left[number] = true;
    trial->left++;
}

/* A worker that sleeps does nothing until the policy wakes it. */
static void step(struct trial *trial, int worker)
{
    if (trial->running[worker] != NOTHING) {
        end(trial->running[worker], worker);
        trial->running[worker] = NOTHING;
    } else if (is_awake[worker]) {
        trial->running[worker] = pop(worker);
        leave(trial, trial->running[worker]);
    }
}

static void migrate_or_keep(struct trial *trial)
{
    int number = surrender();
    assert_int_equal(number == NOTHING, trial->left == trial->pushed);
    if (number != NOTHING && random_below(&trial->seed, 2))
        put_back(number);
    else
        leave(trial, number);
}

static bool all_sleep(void)
{
    return !memchr(is_awake, true, sizeof is_awake);
}

static void run_trial(struct trial *trial)
{
    size_t eagerness = 1 + random_below(&trial->seed, 8);
    while (trial->pushed < JOBS || !all_sleep()) {
        size_t event = random_below(&trial->seed, 20);
        if (event < eagerness && trial->pushed < JOBS)
            push_at_random(trial);
        else if (event == 10)
            migrate_or_keep(trial);
        else if (event == 11 && trial->pushed > 0)
            predict_at_random(trial,
                              job_numbered((int)random_below(&trial->seed, (size_t)trial->pushed)));
        else
            step(trial, (int)random_below(&trial->seed, (size_t)trial->cpus + (size_t)trial->gpus));
        assert_true(!all_sleep() || trial->left == trial->pushed);
    }
}

TEST(no_composition_strands_a_task_or_loses_a_wake_up)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct trial trial = {.seed = seed << 32};
        open_at_random(&trial);
        run_trial(&trial);
        assert_int_equal(trial.left, JOBS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_window_orders_what_a_bounded_queue_has_not_taken),
        CASE(the_cpus_bound_is_for_each_worker),
        CASE(a_stage_of_a_policy_can_be_taken_away),
        CASE(a_full_gpu_queue_does_not_push_long_tasks_to_a_core),
        CASE(a_long_window_makes_a_slower_worker_worth_using),
        CASE(a_worker_that_runs_dry_takes_a_waiting_task_that_it_would_end_first),
        CASE(a_waiting_task_is_mapped_by_the_latest_prediction),
        CASE(the_last_stage_chooses_the_implementation),
        CASE(a_stage_that_could_have_no_effect_is_refused),
        CASE(no_composition_strands_a_task_or_loses_a_wake_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
