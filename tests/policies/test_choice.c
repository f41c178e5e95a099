/* How a runtime comes by its policy: by name, from the program, from a library or from a config
 * file. Runs on two ranks, to show that one rank's mistake reaches both. */
#include "runtime.h"

#include "runtime/harness.h"

#include <glob.h>
#include <math.h>
#include <string.h>

#define SETTINGS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Rank 1 gets the setting, and rank 0 one that changes nothing. */
#define ON_RANK_1(setting) (rank == 1 ? (setting) : "cpu.bind=false")

static covey_status try_start(covey_options options, const char *const *settings)
{
    const char *all[16] = {"cpu.bind=false", "cpu.workers=1", "cuda.memory=1MiB"};
    options.settings = all;
    for (options.setting_count = 3; *settings; settings++)
        all[options.setting_count++] = *settings;
    stop(NULL);
    test_devices_set((struct test_devices){1, rank, 4 << 20, .seed = 1});
    memset(&seen, 0, sizeof seen);
    return runtime_open(MPI_COMM_WORLD, &options, (struct backend){&test_driver, &test_transport},
                        &runtime);
}

static covey_status try_settings(const char *const *settings)
{
    return try_start(COVEY_OPTIONS(.config = NULL), settings);
}

static covey_status try_policy(const covey_policy *policy, const char *const *settings)
{
    return try_start(COVEY_OPTIONS(.policies = &policy, .policy_count = 1), settings);
}

static const char *chosen(void)
{
    return runtime->node.config.policy->name;
}

static void compute(void)
{
    covey_handle *x = HANDLE(.rows = 4);
    covey_handle *sums[20];
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(7));
    for (size_t i = 0; i < COUNT(sums); i++) {
        sums[i] = HANDLE(.rows = 4);
        SUBMIT(set, COVEY_USES(COVEY_WRITE(sums[i])), NUMBER((int64_t)i));
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(sums[i])));
    }
    for (size_t i = 0; i < COUNT(sums); i++)
        assert_int_equal(value_of(sums[i]), 10 * i + 7);
    WAIT();
}

TEST(auto_uses_models_beside_a_gpu_and_stages_when_they_are_set)
{
    assert_ok(try_settings(SETTINGS(ON_RANK_1("cuda.devices=none"))));
    assert_string_equal(chosen(), rank == 0 ? "dmdap" : "steal");
    assert_ok(try_settings(SETTINGS("cuda.devices=none", "policy.cpu_tasks=2")));
    assert_string_equal(chosen(), "dmdap");
}

TEST(bad_settings_fail_on_every_rank)
{
    const char *cases[][3] = {
        {"node.policy=auto", "node.policy=heft",
         "one of auto, eager, priority, steal, dmda, dmdap, dmdas, affinity, not \"heft\""},
        {"node.policy=auto", "policy.mapper=best", "one of auto, none, finish, affinity"},
        {"node.policy=auto", "policy.transfer_weight=-1", "a number from 0 to"},
        {"node.policy=steal", "policy.queue=age", "on rank 1), but steal has no stages"},
        {"node.policy=eager", "policy.gpu_tasks=4",
         "policy \"eager\" cannot start on rank 1: policy.gpu_tasks is set, but without a mapper"},
        {"node.policy=dmda", "custom.depth=1", "policy \"dmda\" has no setting custom.depth"},
        {"node.policy=auto", "policy.library=" NO_POLICY ".missing", "No such file"},
        {"node.policy=auto", "policy.library=mine.so", "write ./ before"},
        {"node.policy=auto", "policy.library=" CONFIGS "/default.yaml", "on rank 1): " CONFIGS},
        {"node.policy=auto", "policy.library=" NO_POLICY, "add COVEY_EXPORT_POLICY"},
        {"node.policy=auto", "policy.library=" UNUSABLE_POLICY, "is unusable: it has no open"},
        {"policy.library=" NEWEST_POLICY, "node.policy=oldest", "one of auto, newest, eager"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_all_fail(try_settings(SETTINGS(cases[i][0], ON_RANK_1(cases[i][1]))),
                        COVEY_ERROR_SETTING, cases[i][2]);
}

TEST(the_example_runs_the_newest_task_first)
{
    const int64_t expected[] = {3, 2, 1, 0};
    assert_ok(try_settings(SETTINGS("policy.library=" NEWEST_POLICY, "cuda.devices=none")));
    covey_handle *x = HANDLE(.rows = 1);
    SUBMIT(stall, COVEY_USES(COVEY_UPDATE(x)));
    for (int i = 0; i < (int)COUNT(expected); i++)
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), NUMBER(i));
    seen.gate_is_open = true;
    WAIT();
    assert_memory_equal(seen.notes, expected, sizeof expected);
}

TEST(affinity_knows_kernels_by_name)
{
    assert_ok(try_settings(SETTINGS("node.policy=affinity", "policy.kernels=other, fo*")));
    compute();
    assert_int_equal(stats().tasks_gpu, 20);
    assert_int_equal(stats().tasks_cpu, 21);
}

/* How many of some tasks ran the second implementation, which only takes a note. */
static int runs_of_the_second(const char *setting)
{
    covey_kernel *kernel = NULL;
    assert_ok(try_settings(SETTINGS("cuda.devices=none", setting)));
    assert_ok(covey_kernel_create(
        runtime,
        &COVEY_KERNEL(.name = "either", .cpu = increment,
                      COVEY_IMPLEMENTATIONS(&COVEY_IMPLEMENTATION(.cpu = note))),
        &kernel));
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < 20; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)))));
    WAIT();
    return seen.note_count;
}

TEST(the_choice_of_implementation_reaches_the_worker)
{
    assert_int_equal(runs_of_the_second("policy.implementation=first"), 0);
    assert_true(runs_of_the_second("policy.implementation=fastest") > 0);
}

TEST(every_config_file_runs_a_program)
{
    glob_t files;
    assert_int_equal(glob(CONFIGS "/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        /* The file's path is for a build in build/, and a run from the project's root. */
        bool loads = strstr(files.gl_pathv[i], "/own-policy.yaml");
        assert_ok(try_start(COVEY_OPTIONS(.config = files.gl_pathv[i]),
                            SETTINGS(loads ? "policy.library=" NEWEST_POLICY : NULL)));
        assert_int_equal(strcmp(chosen(), "newest") == 0, loads);
        compute();
    }
    globfree(&files);
}

/* A policy that keeps one job at a time, and notes what it is told. */
static struct slot {
    _Atomic(covey_job *) job;
    int wakes;
    int only_worker;
    atomic_int ended;
    double depth;
    double horizon;
    double devices;
    const char *label;
    const char *missing;
} slot;

static covey_status open_slot(covey_scheduler *scheduler, void **state)
{
    slot.depth = covey_scheduler_number(scheduler, "custom.depth");
    if (slot.depth < 0)
        return covey_scheduler_refuse(scheduler, "custom.depth is negative");
    slot.horizon = covey_scheduler_number(scheduler, "cluster.horizon");
    slot.devices = covey_scheduler_number(scheduler, "cuda.devices");
    slot.label = covey_scheduler_setting(scheduler, "custom.label");
    slot.missing = covey_scheduler_setting(scheduler, "cpu.missing");
    *state = covey_scheduler_user(scheduler);
    return COVEY_OK;
}

static void close_slot(void *state)
{
    assert_ptr_equal(state, &slot);
}

static int push_slot(void *state, covey_job *job, int worker)
{
    (void)state;
    (void)worker;
    assert_null(atomic_exchange(&slot.job, job));
    return slot.wakes;
}

static covey_job *pop_slot(void *state, int worker)
{
    (void)state;
    return worker == slot.only_worker ? atomic_exchange(&slot.job, NULL) : NULL;
}

static void count_end(void *state, covey_job *job, int worker)
{
    (void)state;
    (void)job;
    slot.ended += worker == slot.only_worker;
}

static const char *const slot_settings[] = {"custom.depth=2.5", "custom.label=plain", NULL};

static const covey_policy slot_policy = {.size = sizeof slot_policy,
                                         .name = "slot",
                                         .open = open_slot,
                                         .close = close_slot,
                                         .push = push_slot,
                                         .pop = pop_slot,
                                         .done = count_end,
                                         .settings = slot_settings,
                                         .user = &slot};

static void start_slot(int only_worker, int wakes)
{
    stop(NULL);
    slot = (struct slot){.only_worker = only_worker, .wakes = wakes};
    assert_ok(try_policy(&slot_policy, SETTINGS("node.policy=slot")));
}

TEST(a_programs_policy_decides_where_tasks_run)
{
    for (int worker = 0; worker <= 1; worker++) {
        start_slot(worker, worker);
        covey_handle *x = HANDLE(.rows = 1);
        for (int i = 0; i < 3; i++)
            SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
        WAIT();
        assert_int_equal(value_of(x), 3);
        assert_int_equal(slot.ended, 3);
        assert_int_equal(stats().tasks_gpu, 3 * worker);
    }
}

TEST(a_policy_reads_settings_and_has_its_own)
{
    start_slot(0, 0);
    assert_near(slot.depth, 2.5);
    assert_near(slot.horizon, 0.01);
    assert_true(isnan(slot.devices));
    assert_string_equal(slot.label, "plain");
    assert_null(slot.missing);
    assert_ok(try_policy(&slot_policy,
                         SETTINGS("node.policy=slot", "custom.depth=4", "custom.label=Mine")));
    assert_near(slot.depth, 4);
    assert_string_equal(slot.label, "Mine");
    const char *cases[][2] = {{"custom.depth=-1", "on rank 1: custom.depth is negative"},
                              {"custom.depth=deep", "custom.depth must be a number"},
                              {"custom.dept=1", "did you mean custom.depth?"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_all_fail(
            try_policy(&slot_policy, SETTINGS("node.policy=slot", ON_RANK_1(cases[i][0]))),
            COVEY_ERROR_SETTING, cases[i][1]);
}

static void assert_unusable(const covey_policy *policy, const char *reason)
{
    assert_all_fail(try_policy(rank == 1 ? policy : &slot_policy, SETTINGS("node.policy=slot")),
                    COVEY_ERROR_ARGUMENT, reason);
}

TEST(an_unusable_table_is_refused)
{
    assert_unusable(NULL, "covey_options.policies[0]: it is NULL");
    covey_policy policy = slot_policy;
    policy.settings = SETTINGS("depth=1");
    assert_unusable(&policy, "write it as custom.key=default");
    policy.name = "Slot";
    assert_unusable(&policy, "one word in lower case");
    policy.pop = NULL;
    assert_unusable(&policy, "it has no pop");
    policy.size = 0;
    assert_unusable(&policy, "set it to sizeof(covey_policy)");
}

/* As a table from an earlier release does, this one ends before some of today's fields. */
TEST(a_shorter_table_has_defaults_for_the_rest)
{
    covey_policy policy = slot_policy;
    policy.size = offsetof(covey_policy, is_bypassable);
    policy.is_bypassable = true;
    slot = (struct slot){0};
    assert_ok(try_policy(&policy, SETTINGS("node.policy=slot")));
    memset(&policy, 0, sizeof policy);
    assert_false(runtime->node.config.policy->is_bypassable);
    SUBMIT(note, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))));
    WAIT();
    assert_int_equal(slot.ended, 1);
}

TEST(waking_a_worker_that_does_not_exist_wakes_any)
{
    start_slot(1, 99);
    SUBMIT(note, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))));
    WAIT();
    assert_int_equal(seen.note_count, 1);
}

TEST(a_task_that_is_given_to_the_wrong_worker_fails)
{
    for (int worker = 0; worker <= 1; worker++) {
        start_slot(worker, worker);
        SUBMIT(note, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))),
               .kind = worker == 0 ? COVEY_KIND_GPU : COVEY_KIND_CPU);
        assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_STATE,
                        "policy \"slot\" gave it to worker");
        assert_int_equal(seen.note_count, 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(auto_uses_models_beside_a_gpu_and_stages_when_they_are_set),
        CASE(bad_settings_fail_on_every_rank),
        CASE(the_example_runs_the_newest_task_first),
        CASE(affinity_knows_kernels_by_name),
        CASE(the_choice_of_implementation_reaches_the_worker),
        CASE(every_config_file_runs_a_program),
        CASE(a_programs_policy_decides_where_tasks_run),
        CASE(a_policy_reads_settings_and_has_its_own),
        CASE(an_unusable_table_is_refused),
        CASE(a_shorter_table_has_defaults_for_the_rest),
        CASE(waking_a_worker_that_does_not_exist_wakes_any),
        CASE(a_task_that_is_given_to_the_wrong_worker_fails),
    };
    return RUN_TESTS(tests);
}
