/* Reductions, counted handles and events across ranks. */
#include "runtime/harness.h"

enum { ROWS = 1 << 14, BYTES = ROWS * sizeof(int64_t) };

static int add(const covey_call *call)
{
    for (size_t i = 0; i < call->data[0].rows; i++)
        *element(&call->data[0], i) += *element(&call->data[1], i);
    return 0;
}

static covey_handle *shared_sum(int owner)
{
    return HANDLE(.rows = ROWS, .is_shared = true, .key = 1000, .owner = owner,
                  .combine = KERNEL(add));
}

/* The owner adds one value for each level of the tree. */
TEST(each_rank_sends_one_partial_value_up_a_tree)
{
    start("cpu.workers=1 cluster.balancer=none");
    int owner = rank_count - 1;
    covey_handle *x = shared_sum(owner);
    for (int home = 0; home < rank_count; home++)
        SUBMIT(increment, COVEY_USES(COVEY_REDUCE(x)), .home = COVEY_RANK(home));
    WAIT();
    assert_in_range(stats().bytes_mpi, rank == owner ? 0 : BYTES, rank == owner ? 0 : BYTES + 999);
    enum { TASK_CLEAR_AND_SUM = 3 };
    if (rank == owner)
        assert_int_equal(1 << (stats().tasks - TASK_CLEAR_AND_SUM), rank_count);
    assert_int_equal(value_on(0, x), rank_count);
}

TEST(the_owner_cannot_read_a_spread_sum_unknown_to_the_others)
{
    start("");
    covey_handle *x = shared_sum(0);
    SUBMIT(increment, COVEY_USES(COVEY_REDUCE(x)), .home = COVEY_RANK(1));
    covey_hold *hold;
    if (rank == 0)
        assert_fails(covey_acquire(x, NULL, &hold), COVEY_ERROR_STATE, "home");
    assert_int_equal(value_on(0, x), 1);
}

static int use_ten_rows(const covey_call *call)
{
    *call->data[0].used = 10;
    *element(&call->data[0], 9) = 42;
    return 0;
}

static int copy_last_used(const covey_call *call)
{
    *element(&call->data[1], 0) = *element(&call->data[0], *call->data[0].used - 1);
    return 0;
}

TEST(only_the_used_rows_cross_ranks)
{
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = 1 << 16, .is_shared = true, .key = 1000, .is_counted = true);
    covey_handle *last = shared_handle(1, 1, NULL);
    SUBMIT(use_ten_rows, COVEY_USES(COVEY_WRITE(x)), ON_GPU);
    SUBMIT(copy_last_used, COVEY_USES(COVEY_READ(x), COVEY_WRITE(last)), ON_GPU);
    assert_int_equal(value_on(1, last), 42);
    assert_in_range(sum_over_ranks(stats().bytes_mpi + stats().bytes_nccl), 80, 999);
}

TEST(an_event_carries_a_failure_to_another_rank)
{
    start("");
    covey_event *event;
    SUBMIT(refuse, COVEY_USES(COVEY_READ(shared_handle(0, 1, NULL))), NUMBER(3), .event = &event);
    SUBMIT(note, COVEY_AFTER(event), .home = COVEY_RANK(1));
    if (rank)
        assert_fails(covey_event_wait(event), COVEY_ERROR_STATE, "only rank 0");
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "it returned 3");
    assert_int_equal(seen.note_count, 0);
}

TEST(ranks_must_agree_on_being_reproducible)
{
    covey_runtime *other;
    assert_all_fail(try_open(MPI_COMM_WORLD, rank ? "node.reproducible=true" : "", &other),
                    COVEY_ERROR_SETTING, "node.reproducible");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_rank_sends_one_partial_value_up_a_tree),
        CASE(the_owner_cannot_read_a_spread_sum_unknown_to_the_others),
        CASE(only_the_used_rows_cross_ranks),
        CASE(an_event_carries_a_failure_to_another_rank),
        CASE(ranks_must_agree_on_being_reproducible),
    };
    return RUN_TESTS(tests);
}
