/* Which values go to and from test devices, and when. */
#include "runtime/harness.h"

enum { ROWS = 1024, BYTES = ROWS * sizeof(int64_t), HANDLES = 24 };

static void assert_copied(size_t in, size_t out, size_t between)
{
    assert_int_equal(stats().bytes_to_device, in * BYTES);
    assert_int_equal(stats().bytes_from_device, out * BYTES);
    assert_int_equal(stats().bytes_between_devices, between * BYTES);
}

static covey_handle *made_on(covey_kind kind, int64_t value)
{
    covey_handle *x = HANDLE(.rows = ROWS);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(value), .kind = kind);
    return x;
}

TEST(nothing_is_copied_twice)
{
    start_with_gpus(1, "");
    covey_handle *from_cpu = made_on(COVEY_KIND_CPU, 1);
    covey_handle *from_gpu = made_on(COVEY_KIND_GPU, 2);
    for (int i = 0; i < 20; i++)
        SUBMIT(note, COVEY_USES(COVEY_READ(from_cpu), COVEY_READ(from_gpu)),
               .kind = i % 2 ? COVEY_KIND_CPU : COVEY_KIND_GPU);
    WAIT();
    assert_copied(1, 1, 0);
}

TEST(a_value_in_covey_memory_stays_on_the_gpu_until_acquired)
{
    start_with_gpus(1, "");
    covey_handle *x = made_on(COVEY_KIND_CPU, 1);
    for (int i = 0; i < 3; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
        WAIT();
    }
    assert_copied(1, 0, 0);
    assert_int_equal(value_of(x), 4);
    assert_copied(1, 1, 0);
}

TEST(user_memory_comes_home_only_at_a_default_wait)
{
    int64_t buffer[ROWS] = {0};
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = ROWS, .ptr = buffer);
    for (int i = 0; i < 2; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
        WAIT_FOR_COMPLETION();
    }
    assert_copied(1, 0, 0);
    WAIT();
    assert_int_equal(buffer[0], 2);
    buffer[0] = 50;
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
    WAIT();
    assert_int_equal(buffer[0], 51);
    assert_copied(2, 2, 0);
}

TEST(the_users_gpu_memory_is_used_in_place_and_kept_current)
{
    start_with_gpus(2, "");
    void *ptr;
    assert_ok(covey_allocate(runtime, COVEY_GPU(1), BYTES, &ptr));
    int64_t *buffer = ptr;
    covey_handle *x = HANDLE(.rows = ROWS, .ptr = buffer, .memory = COVEY_GPU(1));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(3), .gpu = COVEY_GPU(1));
    WAIT();
    assert_int_equal(buffer[0], 3);
    assert_copied(0, 0, 0);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_CPU);
    WAIT();
    assert_int_equal(buffer[0], 4);
    buffer[0] = 50;
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(0));
    WAIT();
    assert_int_equal(buffer[0], 51);
}

TEST(a_value_can_be_held_in_gpu_memory)
{
    start_with_gpus(2, "");
    covey_handle *x = HANDLE(.rows = 1);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(4), ON_CPU);
    for (int gpu = 0; gpu < 2; gpu++) {
        covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE, .memory = COVEY_GPU(gpu));
        assert_int_equal(test_device_of(held(hold)), gpu);
        *held(hold) *= 10;
        assert_ok(covey_release(hold));
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(1));
    }
    assert_int_equal(value_of(x), 411);
}

TEST(a_prefetch_makes_the_copy_that_a_task_then_uses)
{
    start_with_gpus(1, "");
    covey_handle *x = made_on(COVEY_KIND_CPU, 1);
    assert_ok(covey_prefetch(x, &COVEY_ACCESS(.memory = COVEY_GPU(0))));
    WAIT();
    assert_copied(1, 0, 0);
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), ON_GPU);
    WAIT();
    assert_copied(1, 0, 0);
}

TEST(two_gpus_copy_peer_to_peer)
{
    start_with_gpus(2, "");
    covey_handle *x = HANDLE(.rows = ROWS);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(0), .gpu = COVEY_GPU(0));
    for (int i = 1; i <= 6; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(i % 2));
    WAIT();
    assert_copied(0, 0, 6);
    assert_int_equal(value_of(x), 6);
}

TEST(eviction_writes_back_and_keeps_to_the_limit)
{
    covey_handle *handles[HANDLES];
    start_with_gpus(1, "cuda.memory=32KiB");
    for (size_t i = 0; i < HANDLES; i++)
        handles[i] = HANDLE(.rows = ROWS - 300 * (i % 3));
    for (int i = 0; i < 5 * HANDLES; i++)
        SUBMIT(increment,
               COVEY_USES(COVEY_READ(handles[i * 7 % HANDLES]), COVEY_UPDATE(handles[i % HANDLES])),
               ON_GPU);
    WAIT();
    assert_true(stats().bytes_from_device > 0);
    assert_in_range(test_devices_peak(), BYTES, 32768);
    for (size_t i = 0; i < HANDLES; i++)
        assert_int_equal(value_of(handles[i]), 5);
}

TEST(a_held_value_is_not_evicted)
{
    start_with_gpus(1, "cuda.memory=16KiB");
    covey_hold *hold = ACQUIRE(made_on(COVEY_KIND_GPU, 7), .memory = COVEY_GPU(0));
    for (int i = 0; i < 5; i++)
        assert_int_equal(value_of(made_on(COVEY_KIND_GPU, i)), i);
    assert_int_equal(*held(hold), 7);
}

TEST(a_task_that_can_never_fit_runs_on_a_cpu_or_fails_by_name)
{
    start_with_gpus(1, "cuda.memory=4KiB");
    covey_handle *x = made_on(COVEY_KIND_ANY, 3);
    covey_hold *hold;
    assert_int_equal(value_of(x), 3);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(HANDLE(.name = "big", .rows = ROWS))), ON_GPU);
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_MEMORY,
                 "\"increment\" that writes handle \"big\" failed on rank 0: it needs 8192 bytes");
    assert_fails(covey_acquire(x, &COVEY_ACCESS(.memory = COVEY_GPU(0)), &hold), COVEY_ERROR_MEMORY,
                 "cuda.memory");
    assert_int_equal(value_of(x), 3);
    assert_int_equal(seen.launches, 0);
    /* The API leaves open whether the next wait reports a failed acquire again. */
    try_stop();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_copied_twice),
        CASE(a_value_in_covey_memory_stays_on_the_gpu_until_acquired),
        CASE(user_memory_comes_home_only_at_a_default_wait),
        CASE(the_users_gpu_memory_is_used_in_place_and_kept_current),
        CASE(a_value_can_be_held_in_gpu_memory),
        CASE(a_prefetch_makes_the_copy_that_a_task_then_uses),
        CASE(two_gpus_copy_peer_to_peer),
        CASE(eviction_writes_back_and_keeps_to_the_limit),
        CASE(a_held_value_is_not_evicted),
        CASE(a_task_that_can_never_fit_runs_on_a_cpu_or_fails_by_name),
    };
    return RUN_TESTS(tests);
}
