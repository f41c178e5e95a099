/* Each built-in policy does what docs/policies.md says of it. */
#include "policies/model_rank.h"

/* On a rank with one CPU worker. */
enum { CPU, GPU, SECOND_GPU };

static void push_priorities(void)
{
    const int priorities[] = {0, 5, -3, 5, 0, 9};
    for (size_t i = 0; i < COUNT(priorities); i++)
        PUSH(.seconds = {1, CANNOT}, PRIORITY(priorities[i]));
}

TEST(eager_and_dmda_go_by_age_and_the_others_by_priority)
{
    const covey_policy *by_age[] = {&policy_eager, &policy_dmda};
    const covey_policy *by_priority[] = {&policy_priority, &policy_steal, &policy_dmdap,
                                         &policy_dmdas};
    for (size_t i = 0; i < COUNT(by_age); i++) {
        open_rank(by_age[i], 1, 1, "");
        push_priorities();
        assert_runs(CPU, 0, 1, 2, 3, 4, 5);
    }
    for (size_t i = 0; i < COUNT(by_priority); i++) {
        open_rank(by_priority[i], 1, 1, "");
        push_priorities();
        assert_runs(CPU, 5, 1, 3, 0, 4, 2);
    }
}

TEST(eager_and_priority_ignore_speed_and_skip_what_a_worker_cannot_run)
{
    const covey_policy *policies[] = {&policy_eager, &policy_priority};
    for (size_t i = 0; i < COUNT(policies); i++) {
        open_rank(policies[i], 1, 2, "");
        PUSH(.seconds = {CANNOT, CANNOT, 1});
        PUSH(.seconds = {CANNOT, 1, 1});
        PUSH(.seconds = {1000, 1, 1});
        PUSH(.seconds = {1, CANNOT, CANNOT});
        assert_runs(CPU, 2, 3);
        assert_runs(GPU, 1);
        assert_runs(SECOND_GPU, 0);
    }
}

TEST(steal_keeps_a_task_near_its_data_until_another_worker_is_idle)
{
    open_rank(&policy_steal, 3, 0, "");
    push_new((struct model_job){.seconds = {1}}, 2);
    PUSH(.seconds = {1}, WRITTEN_BY(0));
    PUSH(.seconds = {1}, WRITTEN_BY(1));
    push_new((struct model_job){.seconds = {1}}, 2);
    assert_int_equal(run(1), 2);
    assert_int_equal(run(0), 1);
    assert_int_equal(run_all(0), 2);
}

TEST(dmda_maps_by_the_kernel_and_the_work_ahead)
{
    open_rank(&policy_dmda, 1, 1, "policy.caution=0");
    for (int i = 0; i < 8; i++)
        PUSH(.seconds = {3.25, 1});
    assert_runs(CPU, 3, 7);
    assert_runs(GPU, 0, 1, 2, 4, 5, 6);
}

TEST(dmda_counts_a_running_task_until_it_ends)
{
    open_rank(&policy_dmda, 1, 1, "");
    PUSH(.seconds = {CANNOT, 10});
    assert_int_equal(pop(GPU), 0);
    PUSH(.seconds = {2, 1});
    assert_runs(CPU, 1);
    end(0, GPU);
    PUSH(.seconds = {2, 1});
    assert_runs(GPU, 2);
}

TEST(dmda_weighs_copies)
{
    const struct {
        const char *settings;
        int worker;
    } cases[] = {
        {"policy.transfer_weight=0", GPU}, {"", SECOND_GPU}, {"policy.transfer_weight=20.5", CPU}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_rank(&policy_dmda, 1, 2, cases[i].settings);
        PUSH(.seconds = {8, 1, 1.5}, .copies = {0, 4, 1});
        assert_runs(cases[i].worker, 0);
    }
}

TEST(an_untimed_kernel_is_tried_on_the_gpus_by_turns)
{
    open_rank(&policy_dmda, 1, 2, "");
    for (int i = 0; i < 6; i++)
        PUSH(.seconds = {UNKNOWN, UNKNOWN, UNKNOWN});
    assert_int_equal(run_all(CPU), 0);
    assert_int_equal(run_all(GPU), 3);
    assert_int_equal(run_all(SECOND_GPU), 3);
}

TEST(a_gpu_copies_for_one_task_while_it_computes_another)
{
    open_rank(&policy_dmda, 1, 1, "policy.caution=0");
    PUSH(.seconds = {CANNOT, 4}, .copies = {0, 4});
    PUSH(.seconds = {6, 1});
    assert_runs(GPU, 0, 1);
}

/* Jobs that went to the GPU turn out to take a second anywhere. Returns how many the CPU gets. */
static int taken_after_learning(double on_cpu, double on_gpu, bool cpu_is_busy)
{
    enum { JOBS = 40 };
    open_rank(&policy_dmda, 1, 1, "");
    for (int i = 0; i < JOBS; i++)
        PUSH(.seconds = {on_cpu, on_gpu});
    for (int i = 0; i < JOBS; i++)
        job_numbered(i)->seconds[CPU] = job_numbered(i)->seconds[GPU] = 1;
    if (cpu_is_busy) {
        PUSH(.seconds = {1, CANNOT});
        assert_int_equal(pop(CPU), JOBS);
    }
    assert_int_equal(pop(GPU), 0);
    return run_all(CPU);
}

TEST(a_queue_is_mapped_again_when_its_kernel_proves_slow_or_another_is_idle)
{
    assert_in_range(taken_after_learning(UNKNOWN, UNKNOWN, true), 19, 20);
    assert_in_range(taken_after_learning(1000, 1, false), 19, 20);
    assert_int_equal(taken_after_learning(1000, 1, true), 0);
}

/* The first tasks of a GEMM with tiles of 1024, where the link is slower than the GPU. */
static int tiles_given_to_cores(const char *settings)
{
    enum { CORES = 15 };
    open_rank(&policy_dmdap, CORES, 1, settings);
    for (int i = 0; i < 256; i++)
        PUSH(.seconds = {35e-3, 42e-6}, .copies = {0, 200e-6});
    return run_all(0);
}

TEST(a_far_slower_worker_must_win_by_a_margin)
{
    assert_int_equal(tiles_given_to_cores(""), 0);
    assert_int_equal(tiles_given_to_cores("policy.caution=0"), 15);
}

TEST(an_urgent_task_counts_no_queued_work_where_it_would_go_first)
{
    const covey_policy *policies[] = {&policy_dmda, &policy_dmdap};
    for (size_t i = 0; i < COUNT(policies); i++) {
        open_rank(policies[i], 1, 1, "");
        PUSH(.seconds = {CANNOT, 100});
        PUSH(.seconds = {2, 1}, PRIORITY(1));
        assert_int_equal(run(policies[i] == &policy_dmda ? CPU : GPU), 1);
    }
}

static void push_copies(const covey_policy *policy, const char *settings)
{
    const double copies[] = {3, 2, 0, 1, 0};
    open_rank(policy, 1, 1, settings);
    for (size_t i = 0; i < COUNT(copies); i++)
        PUSH(.seconds = {CANNOT, 1}, .copies = {0, copies[i]}, PRIORITY(i < 4));
}

TEST(dmdas_runs_resident_tasks_first_within_a_priority)
{
    push_copies(&policy_dmdas, "");
    assert_runs(GPU, 2, 3, 1, 0, 4);
    push_copies(&policy_dmdap, "");
    assert_runs(GPU, 0, 1, 2, 3, 4);
}

TEST(dmdas_passes_over_a_task_only_so_often)
{
    push_copies(&policy_dmdas, "policy.search=2");
    assert_runs(GPU, 1, 2, 0, 3, 4);
}

TEST(affinity_sends_only_configured_kernels_to_gpus)
{
    const struct {
        const char *settings;
        int on_gpu;
    } cases[] = {{"", 0}, {"policy.kernels=syrk,tr?m", 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_rank(&policy_affinity, 1, 1, cases[i].settings);
        PUSH(.kernel = "DGEMM_nn", .seconds = {1, 5});
        PUSH(.kernel = "trsm", .seconds = {5, 1});
        PUSH(.kernel = "gemm", .seconds = {1, CANNOT});
        PUSH(.kernel = "other", .seconds = {CANNOT, 1});
        assert_runs(CPU, 1 - cases[i].on_gpu, 2);
        assert_runs(GPU, cases[i].on_gpu, 3);
    }
}

TEST(affinity_picks_the_gpu_that_ends_first_copies_counted)
{
    open_rank(&policy_affinity, 1, 2, "");
    for (int i = 0; i < 4; i++)
        PUSH(.kernel = "gemm", .seconds = {0.1, 1, 1}, .copies = {0, 0, 2.5});
    assert_runs(GPU, 0, 1, 2);
    assert_runs(SECOND_GPU, 3);
}

static void overfill_gpus(const char *settings, double on_cpu)
{
    open_rank(&policy_affinity, 1, 2, settings);
    for (int i = 0; i < 5; i++)
        PUSH(.kernel = "gemm", .seconds = {on_cpu, 1, 100});
}

TEST(affinity_gives_the_cpus_what_every_gpu_refuses)
{
    overfill_gpus("policy.gpu_tasks=2", 1000);
    assert_runs(GPU, 0, 1);
    assert_runs(SECOND_GPU, 2, 3);
    assert_runs(CPU, 4);
}

TEST(a_refused_task_waits_for_a_gpu_if_no_cpu_may_take_it)
{
    for (int can_spill = 0; can_spill <= 1; can_spill++) {
        overfill_gpus(can_spill ? "policy.gpu_tasks=2" : "policy.gpu_tasks=2 policy.spill=false",
                      can_spill ? CANNOT : 1);
        PUSH(.kernel = "potrf", .seconds = {1, 1, 1});
        assert_runs(CPU, 5);
        assert_runs(GPU, 0, 1, 4);
    }
}

TEST(every_policy_surrenders_the_task_that_it_would_run_last)
{
    const covey_policy *policies[] = {&policy_eager,   &policy_priority, &policy_steal,
                                      &policy_dmda,    &policy_dmdap,    &policy_dmdas,
                                      &policy_affinity};
    for (size_t i = 0; i < COUNT(policies); i++) {
        open_rank(policies[i], 1, 0, "");
        assert_int_equal(surrender(), NOTHING);
        for (int job = 0; job < 4; job++)
            PUSH(.seconds = {1});
        assert_int_equal(surrender(), 3);
        assert_runs(CPU, 0, 1, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(eager_and_dmda_go_by_age_and_the_others_by_priority),
        CASE(eager_and_priority_ignore_speed_and_skip_what_a_worker_cannot_run),
        CASE(steal_keeps_a_task_near_its_data_until_another_worker_is_idle),
        CASE(dmda_maps_by_the_kernel_and_the_work_ahead),
        CASE(dmda_counts_a_running_task_until_it_ends),
        CASE(dmda_weighs_copies),
        CASE(an_untimed_kernel_is_tried_on_the_gpus_by_turns),
        CASE(a_gpu_copies_for_one_task_while_it_computes_another),
        CASE(a_queue_is_mapped_again_when_its_kernel_proves_slow_or_another_is_idle),
        CASE(a_far_slower_worker_must_win_by_a_margin),
        CASE(an_urgent_task_counts_no_queued_work_where_it_would_go_first),
        CASE(dmdas_runs_resident_tasks_first_within_a_priority),
        CASE(dmdas_passes_over_a_task_only_so_often),
        CASE(affinity_sends_only_configured_kernels_to_gpus),
        CASE(affinity_picks_the_gpu_that_ends_first_copies_counted),
        CASE(affinity_gives_the_cpus_what_every_gpu_refuses),
        CASE(a_refused_task_waits_for_a_gpu_if_no_cpu_may_take_it),
        CASE(every_policy_surrenders_the_task_that_it_would_run_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
