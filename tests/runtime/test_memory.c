/* Where values live: Covey's memory, the user's, and covey_allocate's. */
#include "runtime/harness.h"

TEST(covey_memory_starts_as_zeros_even_when_reused)
{
    start_with_gpus(1, "");
    for (int round = 0; round < 4; round++) {
        for (size_t rows = 1; rows <= 100000; rows *= 10) {
            covey_handle *x = HANDLE(.rows = rows);
            SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)),
                   .kind = round % 2 ? COVEY_KIND_GPU : COVEY_KIND_CPU);
            assert_int_equal(value_of(x), 1);
            assert_ok(covey_handle_destroy(x));
            WAIT();
        }
    }
}

TEST(the_gaps_of_strided_user_memory_are_left_alone)
{
    int64_t buffer[] = {1, 2, -1, 3, 4, -1, 5, 6};
    const int64_t expected[] = {3, 4, -1, 5, 6, -1, 7, 8};
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = 2, .columns = 3, .stride = 3, .ptr = buffer);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_CPU);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
    WAIT();
    assert_memory_equal(buffer, expected, sizeof buffer);
}

TEST(a_private_array_tiles_the_users_matrix)
{
    int64_t matrix[] = {0, 0, 0, -1, 0, 0, 0, -1, 0, 0, 0};
    const int64_t expected[] = {1, 1, 2, -1, 1, 1, 2, -1, 3, 3, 4};
    start("");
    covey_array *array;
    assert_ok(covey_array_create(runtime,
                                 &COVEY_ARRAY(.rows = 3, .columns = 3, .tile_rows = 2,
                                              .tile_columns = 2, .element_size = sizeof(int64_t),
                                              .is_private = true, .ptr = matrix, .stride = 4),
                                 &array));
    assert_null(covey_tile(array, 2, 0));
    assert_null(covey_tile(array, 0, 2));
    for (size_t i = 0; i < 4; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(covey_tile(array, i % 2, i / 2))), NUMBER((int)i + 1));
    assert_ok(covey_array_destroy(array));
    WAIT();
    assert_memory_equal(matrix, expected, sizeof matrix);
}

TEST(allocations_are_aligned_and_in_the_memory_named)
{
    start_with_gpus(2, "");
    for (covey_memory memory = COVEY_HOST; memory <= COVEY_GPU(1); memory++) {
        void *ptr;
        assert_ok(covey_allocate(runtime, memory, 1000, &ptr));
        assert_int_equal((uintptr_t)ptr % 256, 0);
        assert_int_equal(test_device_of(ptr), memory - 1);
        assert_int_equal(test_driver.is_pinned(ptr), memory == COVEY_HOST);
        assert_ok(covey_free(runtime, ptr));
        assert_refused(covey_free(runtime, ptr), "covey_allocate");
    }
    assert_int_equal(test_devices_allocated(), 0);
}

TEST(an_allocation_that_cannot_be_met_is_an_error)
{
    start_with_gpus(1, "");
    void *ptr = NULL;
    assert_fails(covey_allocate(runtime, COVEY_GPU(0), 1 << 30, &ptr), COVEY_ERROR_MEMORY, "GPU 0");
    assert_fails(covey_allocate(runtime, COVEY_HOST, SIZE_MAX, &ptr), COVEY_ERROR_MEMORY, "bytes");
    assert_refused(covey_allocate(runtime, COVEY_GPU(1), 1, &ptr), "GPU 1");
    assert_null(ptr);
}

TEST(close_frees_all_device_memory)
{
    start_with_gpus(1, "");
    void *ptr;
    assert_ok(covey_allocate(runtime, COVEY_GPU(0), 1000, &ptr));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(HANDLE(.rows = 1))), ON_GPU);
    ACQUIRE(HANDLE(.rows = 1), .memory = COVEY_GPU(0));
    assert_true(test_devices_allocated() > 1000);
    assert_ok(try_stop());
    assert_int_equal(test_devices_allocated(), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(covey_memory_starts_as_zeros_even_when_reused),
        CASE(the_gaps_of_strided_user_memory_are_left_alone),
        CASE(a_private_array_tiles_the_users_matrix),
        CASE(allocations_are_aligned_and_in_the_memory_named),
        CASE(an_allocation_that_cannot_be_met_is_an_error),
        CASE(close_frees_all_device_memory),
    };
    return RUN_TESTS(tests);
}
