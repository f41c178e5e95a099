/* A device transport that fails on one rank leaves no other waiting. With cuda.devices=1 as its
 * first argument, this runs on NCCL. */
#include "cuda/driver.h"
#include "cuda/transport.h"
#include "runtime/harness.h"

#include <stdio.h>
#include <string.h>

enum { ROWS = 1 << 16, MOST_RANKS = 4, ROUNDS = 3 };

static const struct device_transport *sound = &test_transport;

TEST(a_member_that_cannot_join_fails_the_open_on_all)
{
    for (int culprit = 0; culprit < rank_count; culprit += rank_count - 1) {
        char message[64];
        snprintf(message, sizeof message, "rank %d cannot join NCCL: the transport is", culprit);
        transport = faulty_transport(sound, rank == culprit ? 0 : -1);
        test_devices_set((struct test_devices){1, rank, 1 << 22, 1});
        assert_all_fail(try_open(MPI_COMM_WORLD, "cluster.transport=nccl", &runtime),
                        COVEY_ERROR_DEVICE, message);
    }
}

/* Each value goes round the ranks, so that all send and receive at once. */
static void pass_round(covey_handle *const *values)
{
    for (int i = 0; i < rank_count; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(values[i])), NUMBER(i), ON_CPU);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < rank_count; i++) {
            assert_ok(
                covey_handle_move(values[i], (covey_handle_owner(values[i]) + 1) % rank_count));
            SUBMIT(increment, COVEY_USES(COVEY_UPDATE(values[i])), ON_CPU);
        }
    }
}

TEST(a_failed_move_is_reported_and_later_values_go_by_the_host)
{
    for (int failing = 1; failing <= 4; failing += 3) {
        covey_handle *values[MOST_RANKS] = {0};
        stop(NULL);
        transport = faulty_transport(sound, rank == failing % rank_count ? failing : -1);
        start_with_gpus(1, "cluster.transport=nccl");
        for (int i = 0; i < rank_count; i++)
            values[i] = shared_handle(i, ROWS, NULL);
        pass_round(values);
        assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_DEVICE,
                        "failed: the transport is broken");
        uint64_t direct = stats().bytes_nccl;
        pass_round(values);
        WAIT();
        assert_int_equal(stats().bytes_nccl, direct);
        for (int i = 0; i < rank_count; i++)
            assert_int_equal(value_on(0, values[i]), i + ROUNDS);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "cuda.devices=1") == 0) {
        driver = &cuda_driver;
        sound = &nccl_transport;
    }
    const struct CMUnitTest tests[] = {
        CASE(a_member_that_cannot_join_fails_the_open_on_all),
        CASE(a_failed_move_is_reported_and_later_values_go_by_the_host)};
    return RUN_TESTS(tests);
}
