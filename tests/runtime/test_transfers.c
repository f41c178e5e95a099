/* Which values cross between ranks, and how long their copies live. */
#include "runtime.h"

#include "runtime/harness.h"

enum { SMALL = 4, LARGE = 1001 };

static void assert_elements_sent(size_t count)
{
    assert_int_equal(sum_over_ranks(stats().bytes_mpi), count * sizeof(int64_t));
}

static void read_everywhere(covey_handle *handle)
{
    for (int home = 0; home < rank_count; home++)
        SUBMIT(note, COVEY_USES(COVEY_READ(handle)), .home = COVEY_RANK(home));
}

TEST(a_version_crosses_once_to_each_reader)
{
    start("");
    covey_handle *handles[] = {shared_handle(0, SMALL, NULL), shared_handle(1, LARGE, NULL)};
    for (int i = 0; i < 3 * 2; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handles[i % 2])));
        read_everywhere(handles[i % 2]);
        WAIT();
        read_everywhere(handles[i % 2]);
    }
    WAIT();
    assert_elements_sent((size_t)(rank_count - 1) * 3 * (SMALL + LARGE));
}

TEST(a_value_that_is_only_written_is_not_fetched)
{
    start("");
    covey_handle *x = shared_handle(0, LARGE, NULL);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(1), .home = COVEY_RANK(1));
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
    assert_int_equal(value_on(0, x), 1);
    assert_elements_sent(LARGE);
}

static void check_digits_cross(size_t rows, covey_kind kind)
{
    covey_handle *x = shared_handle(0, rows, NULL);
    covey_handle *digits = shared_handle(rank_count - 1, rows, NULL);
    for (int i = 0; i < 9; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .kind = kind);
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(digits)), .kind = kind,
               .home = COVEY_RANK(i % rank_count));
    }
    assert_int_equal(value_on(0, digits), 123456789);
}

TEST(values_cross_under_the_tightest_limits)
{
    const char *settings[] = {
        "cluster.credit=0", "cluster.lookahead=0", "cluster.chunk=100",
        "cluster.eager=0 cluster.credit=0 cluster.lookahead=0 cluster.chunk=64 node.window=1"};
    for (size_t i = 0; i < COUNT(settings); i++) {
        start_with_gpus(1, settings[i]);
        check_digits_cross(SMALL, COVEY_KIND_CPU);
        check_digits_cross(LARGE, COVEY_KIND_CPU);
        check_digits_cross(LARGE, COVEY_KIND_GPU);
    }
}

TEST(values_cross_between_ranks_with_different_limits)
{
    start(rank == 0 ? "cluster.eager=0 cluster.chunk=64 cluster.credit=100" : "cluster.eager=1MiB");
    check_digits_cross(SMALL, COVEY_KIND_CPU);
    check_digits_cross(LARGE, COVEY_KIND_CPU);
}

/* Each poll looks at every request. Their table never shrinks, so it tells the most there were. */
static void check_requests_stay_few(size_t value_count, covey_kind writer)
{
    enum { CHUNKS = 4096, CHUNK_ROWS = 8, MOST_REQUESTS = 1024 };
    start_with_gpus(1, "cluster.transport=host cluster.eager=0 cluster.chunk=64");
    covey_handle *values[CHUNKS];
    for (size_t i = 0; i < value_count; i++) {
        values[i] = shared_handle(0, CHUNKS / value_count * CHUNK_ROWS, NULL);
        SUBMIT(set, COVEY_USES(COVEY_WRITE(values[i])), NUMBER((int64_t)i + 1), .kind = writer);
        assert_ok(covey_prefetch(values[i], &COVEY_ACCESS(.home = COVEY_RANK(1))));
    }
    WAIT();
    for (size_t i = 0; rank == 1 && i < value_count; i++)
        assert_int_equal(value_of(values[i]), i + 1);
    assert_elements_sent((size_t)CHUNKS * CHUNK_ROWS);
    spin_lock(&runtime->cluster.lock);
    int most_requests = runtime->cluster.post.request_capacity;
    spin_unlock(&runtime->cluster.lock);
    assert_in_range(most_requests, 0, MOST_REQUESTS);
}

TEST(few_chunks_are_in_flight_however_many_are_due)
{
    check_requests_stay_few(1, COVEY_KIND_CPU);
    check_requests_stay_few(1, COVEY_KIND_GPU);
    check_requests_stay_few(16, COVEY_KIND_CPU);
}

static int number_half(const covey_call *call)
{
    *call->data[0].used = call->data[0].rows / 2;
    for (size_t i = 0; i < *call->data[0].used; i++)
        *element(&call->data[0], i) = (int64_t)i;
    return 0;
}

static int check_half(const covey_call *call)
{
    size_t right = 0;
    for (size_t i = 0; i < *call->data[0].used; i++)
        right += *element(&call->data[0], i) == (int64_t)i;
    return right != call->data[0].rows / 2;
}

TEST(only_the_used_chunks_of_a_counted_value_cross)
{
    enum { USED = 5000 };
    start_with_gpus(1, "cluster.chunk=100");
    covey_handle *x = HANDLE(.rows = (size_t)2 * USED, .is_shared = true, .is_counted = true);
    SUBMIT(number_half, COVEY_USES(COVEY_WRITE(x)), ON_GPU);
    SUBMIT(check_half, COVEY_USES(COVEY_READ(x)), ON_CPU, .home = COVEY_RANK(1));
    WAIT();
    assert_elements_sent(USED + COUNT_BYTES / sizeof(int64_t));
}

TEST(only_a_default_wait_forgets_copies_of_user_memory)
{
    int64_t buffer = 1;
    start("");
    covey_handle *x = shared_handle(0, 1, &buffer);
    assert_int_equal(value_on(1, x), 1);
    WAIT_FOR_COMPLETION();
    assert_int_equal(value_on(1, x), 1);
    assert_elements_sent(1);
    WAIT();
    buffer = 2;
    assert_int_equal(value_on(1, x), 2);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(3), .home = COVEY_RANK(1));
    WAIT();
    buffer = 4;
    assert_int_equal(value_on(1, x), 4);
}

static void assert_no_copy(covey_handle *handle)
{
    covey_hold *hold;
    if (rank != covey_handle_owner(handle))
        assert_fails(covey_acquire(handle, NULL, &hold), COVEY_ERROR_STATE, "no current copy");
}

TEST(a_local_read_needs_a_copy_which_a_prefetch_gives)
{
    start("");
    covey_handle *x = shared_handle(0, LARGE, NULL);
    for (int version = 1; version <= 2; version++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
        assert_no_copy(x);
        for (int home = 0; home < rank_count; home++)
            assert_ok(covey_prefetch(x, &COVEY_ACCESS(.home = COVEY_RANK(home))));
        assert_int_equal(value_of(x), version);
    }
}

TEST(progress_calls_move_values_outside_a_wait)
{
    start("cpu.workers=1");
    covey_handle *x = shared_handle(0, LARGE, NULL);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(1));
    SUBMIT(note, COVEY_USES(COVEY_READ(x)));
    if (rank == 0)
        AWAIT(covey_progress(runtime) == COVEY_OK && seen.note_count == 1);
}

/* The first handle's value is held up, so that the second's is sent before it. */
static void check_key_used_again(size_t rows)
{
    covey_handle *gate = shared_handle(0, 1, NULL);
    covey_handle *digits = shared_handle(1, rows, NULL);
    covey_hold *hold = ACQUIRE(gate, .mode = COVEY_MODE_UPDATE);
    for (int i = 1; i <= 2; i++) {
        covey_handle *x = HANDLE(.rows = rows, .is_shared = true, .key = 99);
        covey_handle *before = i == 1 ? gate : x;
        SUBMIT(set, COVEY_USES(COVEY_READ(before), COVEY_WRITE(x)), NUMBER(i));
        SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(digits)));
        if (rank == 0 && i == 2)
            assert_int_equal(value_of(x), 2);
        assert_ok(covey_handle_destroy(x));
    }
    linger();
    assert_ok(covey_progress(runtime));
    assert_ok(covey_release(hold));
    assert_int_equal(value_on(1, digits), 12);
}

TEST(a_key_used_again_names_a_new_handle)
{
    start("");
    check_key_used_again(SMALL);
    check_key_used_again(LARGE);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_version_crosses_once_to_each_reader),
        CASE(a_value_that_is_only_written_is_not_fetched),
        CASE(values_cross_under_the_tightest_limits),
        CASE(values_cross_between_ranks_with_different_limits),
        CASE(few_chunks_are_in_flight_however_many_are_due),
        CASE(only_the_used_chunks_of_a_counted_value_cross),
        CASE(only_a_default_wait_forgets_copies_of_user_memory),
        CASE(a_local_read_needs_a_copy_which_a_prefetch_gives),
        CASE(progress_calls_move_values_outside_a_wait),
        CASE(a_key_used_again_names_a_new_handle),
    };
    return RUN_TESTS(tests);
}
