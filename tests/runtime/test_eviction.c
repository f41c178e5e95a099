/* Which values leave a test device whose pool is too small, by the bytes that cross. */
#include "base/arena.h"
#include "runtime/harness.h"

#include <stdio.h>

enum { ROWS = 128, BYTES = ROWS * sizeof(int64_t), POOL = 128, ROUNDS = 8 };

/* With a pool of POOL values. Nothing ends until `finish`, so the tasks can be foreseen. */
static void start_paused(const char *more)
{
    char settings[128];
    snprintf(settings, sizeof settings, "cuda.memory=%d %s", POOL * BYTES, more);
    start_with_gpus(1, settings);
    test_devices_pause(true);
}

static void finish(void)
{
    test_devices_pause(false);
    WAIT();
    assert_in_range(test_devices_peak(), 1, POOL * BYTES);
}

static void create(covey_handle **handles, size_t count)
{
    for (size_t i = 0; i < count; i++)
        handles[i] = HANDLE(.rows = ROWS);
}

static size_t copies_in(void)
{
    return stats().bytes_to_device / BYTES;
}

static size_t copies_out(void)
{
    return stats().bytes_from_device / BYTES;
}

/* In these two, evicting the least recently used would copy every value in every round. */
enum { CYCLE = POOL * 5 / 4, MOST_IN_CYCLES = CYCLE + (ROUNDS - 1) * CYCLE / 2 };

TEST(rounds_of_updates_keep_most_of_the_pool)
{
    covey_handle *x[CYCLE];
    start_paused("");
    create(x, CYCLE);
    for (int i = 0; i < ROUNDS * CYCLE; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x[i % CYCLE])), ON_GPU);
    finish();
    assert_in_range(copies_in(), CYCLE, MOST_IN_CYCLES);
    for (int i = 0; i < CYCLE; i++)
        assert_int_equal(value_of(x[i]), ROUNDS);
}

TEST(so_do_rounds_of_reads_in_one_chain_and_they_write_nothing_back)
{
    covey_handle *x[CYCLE];
    start_paused("");
    create(x, CYCLE);
    covey_handle *sum = HANDLE(.rows = ROWS);
    for (int i = 0; i < ROUNDS * CYCLE; i++)
        SUBMIT(increment, COVEY_USES(COVEY_READ(x[i % CYCLE]), COVEY_UPDATE(sum)), ON_GPU);
    finish();
    assert_in_range(copies_in(), CYCLE, MOST_IN_CYCLES);
    assert_int_equal(copies_out(), 0);
    assert_int_equal(value_of(sum), ROUNDS * CYCLE);
}

/* The second reads are ready from the start, so they are in no data's queue. */
TEST(values_that_no_task_wants_leave_before_older_ones)
{
    enum { KEPT = POOL / 2, PASSING = 3 * POOL };
    covey_handle *kept[KEPT];
    start_paused("");
    create(kept, KEPT);
    for (int i = 0; i < 2 * KEPT + PASSING; i++) {
        bool is_passing = i >= KEPT && i < KEPT + PASSING;
        SUBMIT(note, COVEY_USES(COVEY_READ(is_passing ? HANDLE(.rows = ROWS) : kept[i % KEPT])),
               ON_GPU);
    }
    finish();
    assert_int_equal(copies_in(), KEPT + PASSING);
}

static void fill_pool_with_results(covey_handle *results[POOL])
{
    create(results, POOL);
    for (int i = 0; i < POOL; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(results[i])), NUMBER(i), ON_GPU);
    finish();
    assert_int_equal(copies_out(), 0);
}

/* No kernel ends while the copies are counted. */
TEST(a_full_pool_writes_back_and_copies_ahead_behind_a_running_kernel)
{
    enum { AHEAD = 6 };
    covey_handle *results[POOL];
    start_paused("cuda.pipeline=1");
    fill_pool_with_results(results);
    test_devices_pause(true);
    for (int i = 0; i < 1 + AHEAD; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = ROWS))), ON_GPU);
    AWAIT(copies_in() == 1 + AHEAD && copies_out() > 1 + AHEAD);
    assert_int_equal(seen.launches, POOL + 1);
    finish();
    assert_in_range(copies_out(), 0, POOL / 8);
    for (int i = 0; i < POOL; i++)
        assert_int_equal(value_of(results[i]), i);
}

TEST(tiny_values_count_as_the_room_that_they_take)
{
    const size_t count = (size_t)POOL * BYTES / arena_footprint(sizeof(int64_t));
    start_paused("");
    for (size_t i = 0; i <= count; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(HANDLE(.rows = 1))), NUMBER(1), ON_GPU);
    finish();
    assert_in_range(stats().bytes_from_device / sizeof(int64_t), 1, count / 8);
}

TEST(an_outdated_copy_leaves_first_and_for_nothing)
{
    enum { OUTDATED = POOL / 2 };
    covey_handle *results[POOL];
    start_paused("");
    fill_pool_with_results(results);
    for (int i = POOL - OUTDATED; i < POOL; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(results[i])), NUMBER(i), ON_CPU);
    WAIT();
    for (int i = 0; i < OUTDATED / 2; i++)
        SUBMIT(note, COVEY_USES(COVEY_READ(HANDLE(.rows = ROWS))), ON_GPU);
    finish();
    assert_int_equal(copies_out(), 0);
}

TEST(a_task_as_large_as_the_pool_runs_among_small_values)
{
    covey_handle *results[POOL];
    start_paused("");
    fill_pool_with_results(results);
    covey_handle *large = HANDLE(.rows = (size_t)(POOL - 1) * ROWS);
    for (int i = 0; i < POOL; i += POOL / 4)
        SUBMIT(increment, COVEY_USES(COVEY_READ(results[i]), COVEY_UPDATE(large)), ON_GPU);
    finish();
    assert_int_equal(value_of(large), 4);
    for (int i = 0; i < POOL; i++)
        assert_int_equal(value_of(results[i]), i);
}

TEST(tasks_of_many_handles_share_what_they_have_in_common)
{
    enum { WIDTH = POOL * 3 / 4, SHIFT = POOL / 8, ALL = WIDTH + (ROUNDS - 1) * SHIFT };
    covey_handle *x[ALL];
    covey_use uses[ALL];
    start_paused("");
    create(x, ALL);
    for (int i = 0; i < ALL; i++)
        uses[i] = (covey_use){x[i], COVEY_MODE_UPDATE};
    for (int first = 0; first + WIDTH <= ALL; first += SHIFT)
        SUBMIT(increment, .uses = &uses[first], .use_count = WIDTH, ON_GPU);
    finish();
    assert_int_equal(copies_in(), ALL);
    for (int last = WIDTH - 1; last < ALL; last += SHIFT)
        assert_int_equal(value_of(x[last]), 1);
}

TEST(handles_that_fit_only_one_by_one_keep_their_task_off_the_gpu)
{
    enum { LARGE = (POOL / 2 + 1) * ROWS };
    start_paused("");
    covey_handle *x = HANDLE(.rows = LARGE);
    covey_handle *y = HANDLE(.name = "y", .rows = LARGE);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(1), ON_GPU);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(y)), NUMBER(2), ON_GPU);
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)));
    /* A handle that is named twice needs one buffer. */
    SUBMIT(fold, COVEY_USES(COVEY_READ(y), COVEY_UPDATE(y)), ON_GPU);
    finish();
    assert_int_equal(value_of(y), 231);
    assert_int_equal(stats().tasks_cpu, 1);
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)), ON_GPU);
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_MEMORY,
                 "\"fold\" that writes handle \"y\" failed on rank 0: it needs 133120 bytes on the "
                 "GPU, and cuda.memory allows 131072");
}

static void leave_free_on_the_device(size_t bytes)
{
    void *spared;
    void *ptr;
    assert_ok(covey_allocate(runtime, COVEY_GPU(0), bytes, &spared));
    for (size_t size = (size_t)1 << 30; size >= BYTES; size /= 2)
        while (covey_allocate(runtime, COVEY_GPU(0), size, &ptr) == COVEY_OK)
            continue;
    assert_ok(covey_free(runtime, spared));
}

TEST(a_pool_makes_do_with_what_others_leave_of_the_device)
{
    covey_handle *x[CYCLE];
    start_with_gpus(1, "");
    leave_free_on_the_device((size_t)POOL * BYTES);
    create(x, CYCLE);
    test_devices_pause(true);
    for (int i = 0; i < ROUNDS * CYCLE; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x[i % CYCLE])), ON_GPU);
    test_devices_pause(false);
    WAIT();
    assert_in_range(copies_in(), CYCLE, MOST_IN_CYCLES);
    covey_handle *large = HANDLE(.name = "large", .rows = (size_t)(POOL + 1) * ROWS);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(large)), ON_GPU);
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_MEMORY,
                 "handle \"large\" failed on rank 0: GPU 0 has no room for 132096 bytes");
    for (int i = 0; i < CYCLE; i++)
        assert_int_equal(value_of(x[i]), ROUNDS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(rounds_of_updates_keep_most_of_the_pool),
        CASE(so_do_rounds_of_reads_in_one_chain_and_they_write_nothing_back),
        CASE(values_that_no_task_wants_leave_before_older_ones),
        CASE(a_full_pool_writes_back_and_copies_ahead_behind_a_running_kernel),
        CASE(tiny_values_count_as_the_room_that_they_take),
        CASE(an_outdated_copy_leaves_first_and_for_nothing),
        CASE(a_task_as_large_as_the_pool_runs_among_small_values),
        CASE(tasks_of_many_handles_share_what_they_have_in_common),
        CASE(handles_that_fit_only_one_by_one_keep_their_task_off_the_gpu),
        CASE(a_pool_makes_do_with_what_others_leave_of_the_device),
    };
    return RUN_TESTS(tests);
}
