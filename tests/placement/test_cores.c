/* How ranks without GPUs share out cores. */
#include "placement/hosts.h"

static void set_quota(struct job *job, double cores, uint64_t id)
{
    for (int rank = 0; rank < job->count; rank++) {
        job->claims[rank].quota = cores;
        job->claims[rank].quota_id = id;
    }
}

static void lone_rank_has_a_worker_per_physical_core(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-31", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-31", 16, "");
    assert_threads(job->placements[0].cores[3], "6-7");
    assert_false(job->placements[0].crowded);
    assert_string_equal(job->placements[0].warning, "");
}

static void unbound_ranks_get_runs_of_neighbours(void **state)
{
    struct job *job = *state;
    job_add(job, 3, "0-31", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-11", 6, "");
    assert_share(job, 1, "12-21", 5, "");
    assert_share(job, 2, "22-31", 5, "");
}

static void wide_binding_gives_way_to_a_narrow_one(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-31", "");
    job_add(job, 1, "0,2", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "4-31", 14, "");
    assert_share(job, 1, "0,2", 2, "");
}

static void crowding_reaches_only_overlapping_bindings(void **state)
{
    struct job *job = *state;
    job_add(job, 3, "0-3", "");
    job_add(job, 1, "4-31", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    for (int rank = 0; rank < 3; rank++) {
        assert_true(job->placements[rank].crowded);
        assert_int_equal(job->placements[rank].cpu_workers, 1);
    }
    assert_false(job->placements[3].crowded);
}

static void explicit_workers_come_before_auto(void **state)
{
    struct job *job = *state;
    job_add(job, 3, "0-31", "");
    job->claims[1].workers = 12;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-3", 2, "");
    assert_share(job, 1, "4-27", 12, "");
    assert_share(job, 2, "28-31", 2, "");
}

static void too_many_workers_name_the_limit(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-31", "")->workers = 17;
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "cpu.workers is 17 on rank 100, but the host gives it 16 cores");
    job->claims[0].workers = 16;
    job_add(job, 1, "0-1", "");
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "rank 100, but the host's other ranks leave it 15 cores");
    job->claims[0].workers = SETTING_AUTO;
    job->claims[1].workers = 2;
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "rank 101, but its binding leaves it 1 core:");
}

static void unpinned_workers_may_outnumber_cores(void **state)
{
    struct job *job = *state;
    struct claim *claim = job_add(job, 1, "0-3", "");
    claim->bind = false;
    claim->workers = 2;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_false(job->placements[0].crowded);
    claim->workers = 5;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_true(job->placements[0].crowded);
    assert_share(job, 0, "0-3", 5, "");
    assert_threads(job->placements[0].cores[3], "2-3");
}

static void ranks_divide_a_common_quota(void **state)
{
    struct job *job = *state;
    job_add(job, 2, "0-31", "");
    set_quota(job, 4.9, 7);
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-15", 2, "");
    assert_share(job, 1, "16-31", 2, "");
    assert_threads(job->placements[1].cores[0], "16-23");
    assert_false(job->placements[0].crowded);
    job->claims[1].quota_id = 8;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 1, "16-31", 4, "");
    job->claims[1].workers = 5;
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "rank 101, but the CPU quota leaves it 4 cores");
}

static void ranks_that_outnumber_their_quota_are_crowded(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-15", "");
    job_add(job, 1, "16-31", "");
    set_quota(job, 0.5, 7);
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 1, "16-31", 1, "");
    assert_true(job->placements[0].crowded);
    assert_true(job->placements[1].crowded);
}

static void first_rank_warns_of_a_wasteful_binding(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-1", "");
    job_add(job, 1, "2-3", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_contains(job->placements[0].warning, "2 of this host's 16 cores");
    assert_contains(job->placements[0].warning, "--bind-to none, or 8 cores a rank");
    assert_string_equal(job->placements[1].warning, "");
}

static void no_warning_where_unbinding_would_gain_little(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-15", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_string_equal(job->placements[0].warning, "");
    job->count = 0;
    job_add(job, 1, "0-1", "")->workers = 1;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_string_equal(job->placements[0].warning, "");
    job->claims[0].workers = SETTING_AUTO;
    set_quota(job, 2, 7);
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_string_equal(job->placements[0].warning, "");
}

static void cores_outside_the_cpuset_are_not_missed(void **state)
{
    struct job *job = *state;
    hwloc_bitmap_t cpuset = hwloc_bitmap_alloc();
    hwloc_bitmap_set_range(cpuset, 0, 3);
    assert_int_equal(hwloc_topology_allow(job->topology, cpuset, NULL, HWLOC_ALLOW_FLAG_CUSTOM), 0);
    hwloc_bitmap_free(cpuset);
    assert_int_equal(placement_probe(job->topology, job_add(job, 1, "0-31", "")), COVEY_OK);
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-3", 2, "");
    assert_string_equal(job->placements[0].warning, "");
}

static void binding_outside_the_topology_is_ignored(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "64-67", "");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-31", 16, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(lone_rank_has_a_worker_per_physical_core),
        JOB_TEST(unbound_ranks_get_runs_of_neighbours),
        JOB_TEST(wide_binding_gives_way_to_a_narrow_one),
        JOB_TEST(crowding_reaches_only_overlapping_bindings),
        JOB_TEST(explicit_workers_come_before_auto),
        JOB_TEST(too_many_workers_name_the_limit),
        JOB_TEST(unpinned_workers_may_outnumber_cores),
        JOB_TEST(ranks_divide_a_common_quota),
        JOB_TEST(ranks_that_outnumber_their_quota_are_crowded),
        JOB_TEST(first_rank_warns_of_a_wasteful_binding),
        JOB_TEST(no_warning_where_unbinding_would_gain_little),
        JOB_TEST(cores_outside_the_cpuset_are_not_missed),
        JOB_TEST(binding_outside_the_topology_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
