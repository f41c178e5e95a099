/* How ranks share out GPUs, and the cores that go with them. */
#include "placement/hosts.h"

static void lone_rank_keeps_a_near_core_for_each_gpu(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-31", "0123");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-31", 12, "0123");
    const struct placement *placement = &job->placements[0];
    const char *const kept[] = {"14-15", "12-13", "30-31", "28-29"};
    for (int i = 0; i < HOST_GPUS; i++)
        assert_threads(placement->cores[placement->devices[i].core], kept[i]);
}

static void bound_ranks_get_the_gpus_of_their_socket(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "16-31", "0123");
    job_add(job, 1, "0-15", "0123");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "16-31", 6, "23");
    assert_share(job, 1, "0-15", 6, "01");
}

static void odd_gpu_goes_to_the_rank_near_it(void **state)
{
    struct job *job = *state;
    job_add(job, 2, "0-15", "0123");
    job_add(job, 1, "16-31", "0123");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-7", 3, "0");
    assert_share(job, 1, "8-15", 3, "1");
    assert_share(job, 2, "16-31", 6, "23");
}

static void unbound_ranks_get_a_socket_each_in_any_device_order(void **state)
{
    struct job *job = *state;
    job_add(job, 2, "0-31", "2031");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "16-31", 6, "23");
    assert_share(job, 1, "0-15", 6, "01");
}

static void cores_follow_per_rank_visibility(void **state)
{
    struct job *job = *state;
    const char *const seen[] = {"3", "0", "2", "1"};
    const char *const threads[] = {"16-23", "0-7", "24-31", "8-15"};
    for (int rank = 0; rank < 4; rank++)
        job_add(job, 1, "0-31", seen[rank]);
    assert_int_equal(job_decide(job), COVEY_OK);
    for (int rank = 0; rank < 4; rank++) {
        assert_share(job, rank, threads[rank], 3, seen[rank]);
        assert_int_equal(job->placements[rank].devices[0].sharers, 1);
    }
}

static void rank_that_sees_one_gpu_gets_it_alone(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-15", "0123");
    job_add(job, 1, "16-31", "0");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-15", 5, "123");
    assert_share(job, 1, "16-31", 7, "0");
}

static void ranks_that_outnumber_gpus_share_near_ones_evenly(void **state)
{
    struct job *job = *state;
    job_add(job, 4, "0-15", "0123");
    job_add(job, 4, "16-31", "0123");
    assert_int_equal(job_decide(job), COVEY_OK);
    for (int rank = 0; rank < 8; rank++) {
        assert_int_equal(job->placements[rank].device_count, 1);
        assert_int_equal(job->placements[rank].devices[0].sharers, 2);
        assert_int_equal(job_gpu(job, rank, 0) / 2, rank / 4);
    }
}

static void gpus_of_unknown_place_are_still_dealt(void **state)
{
    struct job *job = *state;
    job_add(job, 2, "0-31", "89");
    job->claims[0].visible[0].bus_id[0] = '\0';
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-15", 7, "8");
    assert_share(job, 1, "16-31", 7, "9");
}

static void last_core_stays_a_cpu_worker(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-3", "01");
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_share(job, 0, "0-3", 1, "01");
    assert_int_equal(job->placements[0].devices[0].core, 1);
    assert_int_equal(job->placements[0].devices[1].core, -1);
    job->claims[0].workers = 2;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_int_equal(job->placements[0].devices[0].core, -1);
}

static void explicit_devices_come_before_auto(void **state)
{
    struct job *job = *state;
    job_add(job, 3, "0-31", "0123");
    job->claims[1].devices = 0;
    job->claims[2].devices = 3;
    assert_int_equal(job_decide(job), COVEY_OK);
    assert_int_equal(job->placements[0].device_count, 1);
    assert_int_equal(job->placements[1].device_count, 0);
    assert_int_equal(job->placements[2].device_count, 3);
}

static void too_many_devices_name_the_rank(void **state)
{
    struct job *job = *state;
    job_add(job, 1, "0-31", "01");
    job_add(job, 1, "0-31", "")->devices = 1;
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "cuda.devices is 1 on rank 101, which sees 0 GPUs");
    job->count = 1;
    job_add(job, 1, "0-31", "01")->devices = 2;
    assert_int_equal(job_decide(job), COVEY_ERROR_SETTING);
    assert_contains(covey_error(), "is 2 on rank 101, but the host's other ranks leave it 1 of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(lone_rank_keeps_a_near_core_for_each_gpu),
        JOB_TEST(bound_ranks_get_the_gpus_of_their_socket),
        JOB_TEST(odd_gpu_goes_to_the_rank_near_it),
        JOB_TEST(unbound_ranks_get_a_socket_each_in_any_device_order),
        JOB_TEST(cores_follow_per_rank_visibility),
        JOB_TEST(rank_that_sees_one_gpu_gets_it_alone),
        JOB_TEST(ranks_that_outnumber_gpus_share_near_ones_evenly),
        JOB_TEST(gpus_of_unknown_place_are_still_dealt),
        JOB_TEST(last_core_stays_a_cpu_worker),
        JOB_TEST(explicit_devices_come_before_auto),
        JOB_TEST(too_many_devices_name_the_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
