/* Values that go from one rank's device to another's: through a transport that blocks, or in chunks
 * by MPI. */
#include "runtime/harness.h"

enum { ROWS = 5000, BYTES = ROWS * sizeof(int64_t), MOST_RANKS = 8, ROUNDS = 12 };

/* Each rank's tasks read the values of the `reach` ranks before it, so all send at once. */
static void exchange(int reach, covey_kind writer)
{
    covey_handle *values[MOST_RANKS];
    covey_handle *sums[MOST_RANKS];
    assert_true(rank_count <= MOST_RANKS);
    for (int i = 0; i < rank_count; i++) {
        values[i] = shared_handle(i, ROWS, NULL);
        sums[i] = shared_handle(i, ROWS, NULL);
    }
    for (int64_t round = 1; round <= ROUNDS; round++) {
        int64_t expected = 0;
        for (int i = 0; i < rank_count; i++) {
            SUBMIT(set, COVEY_USES(COVEY_WRITE(values[i])), NUMBER(round + i), .kind = writer);
            SUBMIT(set, COVEY_USES(COVEY_WRITE(sums[i])), NUMBER(0));
        }
        for (int hop = 1; hop <= reach; hop++) {
            expected = 10 * expected + round + (rank + rank_count - hop) % rank_count;
            for (int i = 0; i < rank_count; i++)
                SUBMIT(fold, COVEY_USES(COVEY_READ(values[(i + rank_count - hop) % rank_count]),
                                        COVEY_UPDATE(sums[i])));
        }
        if (round % 4 == 0)
            assert_int_equal(value_of(sums[rank]), expected);
    }
    WAIT();
}

static void expect_bytes(int direct, int by_host)
{
    assert_int_equal(stats().bytes_nccl, (size_t)direct * ROUNDS * BYTES);
    assert_int_equal(stats().bytes_mpi, (size_t)by_host * ROUNDS * BYTES);
}

static const char *direct(void)
{
    return thread_level == MPI_THREAD_MULTIPLE ? "" : "cluster.transport=nccl";
}

TEST(a_ring_does_not_deadlock)
{
    start_with_gpus(1, "");
    exchange(1, COVEY_KIND_GPU);
    expect_bytes(thread_level == MPI_THREAD_MULTIPLE, thread_level != MPI_THREAD_MULTIPLE);
    start_with_gpus(1, "cluster.transport=nccl");
    exchange(1, COVEY_KIND_GPU);
    expect_bytes(1, 0);
}

TEST(nor_does_all_to_all_from_several_gpus)
{
    start_with_gpus(2, direct());
    exchange(rank_count - 1, COVEY_KIND_GPU);
    expect_bytes(rank_count - 1, 0);
}

TEST(a_value_on_the_host_goes_directly_only_on_request)
{
    start_with_gpus(1, "");
    exchange(1, COVEY_KIND_CPU);
    expect_bytes(0, 1);
    start_with_gpus(1, "cluster.transport=nccl");
    exchange(1, COVEY_KIND_CPU);
    expect_bytes(1, 0);
    start_with_gpus(1, "cluster.transport=host");
    exchange(1, COVEY_KIND_GPU);
    expect_bytes(0, 1);
}

TEST(an_end_without_room_or_a_gpu_has_it_staged)
{
    start_with_gpus(1, "cluster.transport=nccl cuda.memory=16KiB");
    exchange(1, COVEY_KIND_CPU);
    expect_bytes(0, 1);
    start_with_gpus(1, rank == 0 ? "cluster.transport=nccl cuda.memory=16KiB"
                                 : "cluster.transport=nccl");
    exchange(1, COVEY_KIND_CPU);
    bool meets_rank0 = rank == 0 || rank == rank_count - 1;
    expect_bytes(!meets_rank0, meets_rank0);
    start_with_gpus(rank != 0, "");
    exchange(1, COVEY_KIND_ANY);
    assert_true(!meets_rank0 || stats().bytes_nccl == 0);
}

TEST(chunks_cross_in_any_direction_and_with_any_room)
{
    start_with_gpus(2, "cluster.transport=host cluster.chunk=3001");
    exchange(rank_count - 1, COVEY_KIND_GPU);
    expect_bytes(0, rank_count - 1);
    start_with_gpus(1, "cluster.transport=host cluster.chunk=3001 cuda.memory=96KiB");
    exchange(rank_count - 1, COVEY_KIND_GPU);
    expect_bytes(0, rank_count - 1);
    start_with_gpus(rank % 2, "cluster.chunk=3001");
    exchange(1, COVEY_KIND_ANY);
    expect_bytes(0, 1);
}

/* No task reads the value on rank 1 at first, so only the transfer can have put it on that GPU. */
TEST(chunks_go_from_gpu_to_gpu_as_they_come)
{
    start_with_gpus(1, "cluster.transport=host cluster.chunk=4000 cluster.balancer=none");
    covey_handle *value = shared_handle(0, ROWS, NULL);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(value)), NUMBER(7), ON_GPU);
    assert_ok(covey_handle_move(value, 1));
    WAIT();
    assert_int_equal(stats().bytes_from_device, rank == 0 ? BYTES : 0);
    assert_int_equal(stats().bytes_to_device, rank == 1 ? BYTES : 0);
    if (rank == 1) {
        assert_int_equal(locate(value).memory, COVEY_HOST);
        assert_int_equal(value_of(value), 7);
    }
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(value)), ON_GPU);
    assert_int_equal(value_on(1, value), 8);
    assert_int_equal(stats().bytes_to_device, rank == 1 ? BYTES : 0);
}

/* The other ranks read it first, all at once or each after a wait, and then its owner's CPU. */
static void check_one_copy_out(covey_handle *value, bool takes_turns)
{
    uint64_t before = stats().bytes_from_device;
    SUBMIT(set, COVEY_USES(COVEY_WRITE(value)), NUMBER(7 + takes_turns), ON_GPU);
    for (int home = 1; home < rank_count; home++) {
        assert_ok(covey_prefetch(value, &COVEY_ACCESS(.home = COVEY_RANK(home))));
        if (takes_turns)
            WAIT_FOR_COMPLETION();
    }
    WAIT_FOR_COMPLETION();
    assert_int_equal(value_of(value), 7 + takes_turns);
    assert_int_equal(stats().bytes_from_device - before, rank == 0 ? BYTES : 0);
}

TEST(a_value_leaves_its_gpu_once_for_all_its_readers)
{
    static int64_t packed[ROWS];
    static int64_t strided[2 * ROWS];
    start_with_gpus(1, "cluster.transport=host cluster.chunk=3001");
    covey_handle *values[] = {shared_handle(0, ROWS, NULL), shared_handle(0, ROWS, packed),
                              HANDLE(.rows = ROWS / 2, .columns = 2, .stride = rank == 0 ? ROWS : 0,
                                     .ptr = rank == 0 ? strided : NULL, .is_shared = true,
                                     .key = 99)};
    for (size_t i = 0; i < COUNT(values); i++) {
        check_one_copy_out(values[i], false);
        check_one_copy_out(values[i], true);
    }
}

TEST(a_gpu_that_breaks_under_the_chunks_fails_the_value)
{
    for (int broken = 0; broken < 2; broken++) {
        start_with_gpus(1, "cluster.transport=host cluster.chunk=4000");
        covey_handle *value = shared_handle(0, ROWS, NULL);
        SUBMIT(set, COVEY_USES(COVEY_WRITE(value)), NUMBER(7), ON_GPU);
        WAIT();
        if (rank == broken)
            test_devices_break();
        assert_ok(covey_handle_move(value, 1));
        SUBMIT(note, COVEY_USES(COVEY_READ(value)), ON_CPU);
        assert_all_fail(try_stop(), COVEY_ERROR_DEVICE, broken ? "to GPU 0" : "from GPU 0");
        assert_int_equal(seen.note_count, 0);
    }
}

static void expect_refusal(struct test_devices devices, const char *reason)
{
    covey_runtime *other = NULL;
    test_devices_set(devices);
    assert_all_fail(try_open(MPI_COMM_WORLD, "cluster.transport=nccl", &other), COVEY_ERROR_SETTING,
                    reason);
    assert_ok(try_open(MPI_COMM_WORLD, "", &other));
    assert_ok(covey_close(other));
}

TEST(asking_for_it_where_it_cannot_serve_is_an_error)
{
    const struct test_devices own = {1, rank, 1 << 20, 1};
    expect_refusal((struct test_devices){rank != 1, rank, 1 << 20, 1},
                   "rank 1 cannot use it: it has no GPU");
    expect_refusal((struct test_devices){1, 0, 1 << 20, 1},
                   "rank 1 cannot use it: it shares its GPU with rank 0");
    start_with_gpus(1, direct());
    expect_refusal(own, "another runtime");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(a_ring_does_not_deadlock),
                                       CASE(nor_does_all_to_all_from_several_gpus),
                                       CASE(a_value_on_the_host_goes_directly_only_on_request),
                                       CASE(an_end_without_room_or_a_gpu_has_it_staged),
                                       CASE(chunks_cross_in_any_direction_and_with_any_room),
                                       CASE(chunks_go_from_gpu_to_gpu_as_they_come),
                                       CASE(a_value_leaves_its_gpu_once_for_all_its_readers),
                                       CASE(a_gpu_that_breaks_under_the_chunks_fails_the_value),
                                       CASE(asking_for_it_where_it_cannot_serve_is_an_error)};
    return RUN_TESTS(tests);
}
