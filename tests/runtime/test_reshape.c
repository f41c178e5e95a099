/* Handles that are split, resized, rebound or counted, and tasks for each tile. */
#include "runtime/harness.h"

static int64_t *numbered(int64_t *buffer, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer[i] = (int64_t)i;
    return buffer;
}

TEST(splitting_and_joining_wait_for_nothing)
{
    start_with_gpus(1, "");
    int64_t buffer[5 * 3];
    covey_handle *x = HANDLE(.rows = 5, .columns = 3, .ptr = numbered(buffer, COUNT(buffer)));
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE);
    covey_array *pieces;
    assert_ok(covey_handle_split(x, 2, 2, &pieces));
    assert_int_equal(covey_array_tiles_down(pieces), 3);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(covey_tile(pieces, 2, 0))), NUMBER(100), ON_GPU);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(covey_tile(pieces, 0, 1))), ON_CPU);
    assert_ok(covey_array_join(pieces));
    SUBMIT(increment, COVEY_USES(COVEY_COMMUTE(x)));
    assert_ok(covey_release(hold));
    WAIT();
    const int64_t expected[] = {1, 2, 3, 4, 101, 6, 7, 8, 9, 101, 12, 13, 13, 14, 15};
    assert_memory_equal(buffer, expected, sizeof expected);
}

TEST(a_commutative_update_does_not_pass_a_join)
{
    start("");
    covey_handle *x = HANDLE(.rows = 1);
    covey_array *pieces;
    assert_ok(covey_handle_split(x, 0, 0, &pieces));
    covey_hold *hold = ACQUIRE(covey_tile(pieces, 0, 0), .mode = COVEY_MODE_WRITE);
    *held(hold) = 10;
    assert_ok(covey_array_join(pieces));
    SUBMIT(increment, COVEY_USES(COVEY_COMMUTE(x)));
    linger();
    assert_ok(covey_release(hold));
    assert_int_equal(value_of(x), 11);
}

TEST(a_value_on_a_gpu_is_split_and_joined_there)
{
    start_with_gpus(1, "");
    covey_handle *x = HANDLE(.rows = 64, .columns = 8);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(1), ON_GPU);
    covey_array *pieces;
    assert_ok(covey_handle_split(x, 32, 4, &pieces));
    assert_ok(covey_submit_each(
        runtime,
        &COVEY_TASK(KERNEL(increment), COVEY_USES(COVEY_UPDATE(covey_each(pieces))), ON_GPU),
        NULL));
    assert_ok(covey_array_join(pieces));
    WAIT();
    assert_int_equal(stats().bytes_to_device + stats().bytes_from_device, 0);
    assert_int_equal(value_of(x), 2);
}

TEST(a_split_handle_is_refused_until_its_pieces_are_gone)
{
    start("");
    covey_handle *x = HANDLE(.name = "x", .rows = 4);
    covey_array *pieces;
    covey_hold *hold;
    assert_ok(covey_handle_split(x, 2, 0, &pieces));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(covey_tile(pieces, 0, 0))));
    WAIT();
    assert_fails(TRY(note, COVEY_USES(COVEY_READ(x))), COVEY_ERROR_STATE, "split");
    assert_fails(covey_acquire(x, NULL, &hold), COVEY_ERROR_STATE, "split");
    assert_fails(covey_handle_destroy(x), COVEY_ERROR_STATE, "split");
    assert_ok(covey_handle_resize(covey_tile(pieces, 1, 0), &COVEY_HANDLE(.rows = 3)));
    assert_fails(covey_array_join(pieces), COVEY_ERROR_STATE, "it is 3 by 1, and its place is 2");
    assert_ok(covey_array_destroy(pieces));
    assert_int_equal(value_of(x), 0);
}

TEST(pieces_can_be_split_again_and_left_for_close)
{
    start("");
    covey_array *halves;
    covey_array *quarters;
    assert_ok(covey_handle_split(HANDLE(.rows = 4), 2, 0, &halves));
    assert_ok(covey_handle_split(covey_tile(halves, 1, 0), 1, 0, &quarters));
    assert_fails(covey_array_join(halves), COVEY_ERROR_STATE, "split");
}

TEST(a_resize_within_one_buffer_shifts_the_columns)
{
    start("");
    int64_t buffer[9];
    covey_handle *x = HANDLE(.rows = 2, .columns = 2, .ptr = numbered(buffer, COUNT(buffer)));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    assert_ok(covey_handle_resize(x, &COVEY_HANDLE(.rows = 3, .columns = 3, .ptr = buffer)));
    covey_handle_info info = locate(x);
    assert_true(info.rows == 3 && info.columns == 3 && info.element_size == sizeof *buffer);
    WAIT();
    const int64_t expected[] = {1, 2, 0, 3, 4, 0, 0, 0, 0};
    assert_memory_equal(buffer, expected, sizeof expected);
}

TEST(a_rebind_leaves_the_last_value_in_the_old_buffer)
{
    start_with_gpus(1, "");
    int64_t first = 1;
    int64_t second[] = {20, 30};
    covey_handle *x = HANDLE(.rows = 1, .ptr = &first);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
    assert_ok(covey_handle_rebind(x, &COVEY_HANDLE(.rows = 2, .ptr = second)));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU);
    WAIT();
    assert_int_equal(first, 2);
    assert_int_equal(second[0], 21);
    assert_int_equal(second[1], 31);
    assert_refused(covey_handle_rebind(x, &COVEY_HANDLE(.rows = 1, .element_size = 2)),
                   "changes only the rows");
}

static int fill_used(const covey_call *call)
{
    *call->data[0].used = (uint64_t) * (const int64_t *)call->args;
    for (size_t i = 0; i < *call->data[0].used; i++)
        *element(&call->data[0], i) = 1;
    return 0;
}

static int sum_used(const covey_call *call)
{
    for (size_t i = 0; i < *call->data[0].used; i++)
        *element(&call->data[1], 0) += *element(&call->data[0], i);
    return 0;
}

/* The count is not known on the host before the copy, so a first part comes with it in any case. */
TEST(only_the_used_rows_cross_to_and_from_a_gpu)
{
    enum { ROWS = 1 << 18, SLACK = 17 << 10 };
    static const int64_t counts[] = {0, 10, 2040, 2041, 50000, ROWS};
    for (size_t i = 0; i < 2 * COUNT(counts); i++) {
        start_with_gpus(1, "");
        int64_t used = counts[i / 2];
        covey_handle *x = HANDLE(.rows = ROWS, .is_counted = true);
        covey_handle *sum = HANDLE(.rows = 1);
        SUBMIT(fill_used, COVEY_USES(COVEY_WRITE(x)), NUMBER(used),
               .kind = i % 2 ? COVEY_KIND_GPU : COVEY_KIND_CPU);
        SUBMIT(sum_used, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(sum)),
               .kind = i % 2 ? COVEY_KIND_CPU : COVEY_KIND_GPU);
        assert_int_equal(value_of(sum), used);
        assert_in_range(stats().bytes_to_device + stats().bytes_from_device, 8 * used,
                        8 * used + SLACK);
    }
}

TEST(a_counted_handle_is_one_column_of_coveys_memory)
{
    start("");
    covey_handle *x;
    int64_t own;
    covey_array *pieces;
    assert_refused(covey_handle_create(runtime,
                                       &COVEY_HANDLE(.element_size = 1, .rows = 1, .columns = 2,
                                                     .is_counted = true),
                                       &x),
                   "counted");
    assert_refused(covey_handle_create(
                       runtime,
                       &COVEY_HANDLE(.element_size = 1, .rows = 1, .ptr = &own, .is_counted = true),
                       &x),
                   "counted");
    assert_refused(covey_handle_split(HANDLE(.rows = 2, .is_counted = true), 1, 1, &pieces),
                   "counted");
}

static int write_position(const covey_call *call)
{
    const covey_position *at = call->args;
    const covey_data *tile = &call->data[0];
    for (size_t i = 0; i < tile->rows * tile->columns; i++)
        *element(tile, i) =
            (int64_t)(10 * (at->row + i % tile->rows) + at->column + i / tile->rows);
    return 0;
}

static covey_array *grid(size_t rows, int64_t *buffer)
{
    covey_array *array = NULL;
    assert_ok(covey_array_create(runtime,
                                 &COVEY_ARRAY(.rows = rows, .columns = 3, .tile_rows = 2,
                                              .tile_columns = 2, .element_size = 8, .ptr = buffer),
                                 &array));
    return array;
}

TEST(each_tile_gets_a_task_that_knows_its_place)
{
    start("");
    int64_t buffer[3 * 3];
    covey_handle *each = covey_each(grid(3, buffer));
    covey_position at;
    assert_ok(covey_submit_each(
        runtime, &COVEY_TASK(KERNEL(write_position), COVEY_USES(COVEY_WRITE(each)), COVEY_ARGS(at)),
        &at));
    assert_refused(
        covey_submit_each(runtime,
                          &COVEY_TASK(KERNEL(note), COVEY_USES(COVEY_READ(each)), NUMBER(1)), &at),
        "no part of `args`");
    WAIT();
    const int64_t expected[] = {0, 10, 20, 1, 11, 21, 2, 12, 22};
    assert_memory_equal(buffer, expected, sizeof expected);
}

#define TRY_EACH(...) covey_submit_each(runtime, &COVEY_TASK(KERNEL(note), __VA_ARGS__), NULL)

TEST(tasks_for_each_tile_need_arrays_that_match)
{
    start("");
    covey_use small = COVEY_READ(covey_each(grid(2, NULL)));
    covey_use large = COVEY_READ(covey_each(grid(4, NULL)));
    assert_refused(TRY_EACH(COVEY_USES(small, large)),
                   "has 2 by 2 tiles, and the first has 1 by 2");
    assert_refused(TRY_EACH(COVEY_USES(COVEY_READ(HANDLE(.rows = 1)))), "no use is a covey_each");
    assert_refused(TRY(note, COVEY_USES(small)), "only covey_submit_each");
    covey_hold *hold;
    assert_refused(covey_acquire(small.handle, NULL, &hold), "covey_each");
    assert_refused(covey_handle_resize(small.handle, &COVEY_HANDLE(.rows = 1)), "covey_each");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(splitting_and_joining_wait_for_nothing),
        CASE(a_commutative_update_does_not_pass_a_join),
        CASE(a_value_on_a_gpu_is_split_and_joined_there),
        CASE(a_split_handle_is_refused_until_its_pieces_are_gone),
        CASE(pieces_can_be_split_again_and_left_for_close),
        CASE(a_resize_within_one_buffer_shifts_the_columns),
        CASE(a_rebind_leaves_the_last_value_in_the_old_buffer),
        CASE(only_the_used_rows_cross_to_and_from_a_gpu),
        CASE(a_counted_handle_is_one_column_of_coveys_memory),
        CASE(each_tile_gets_a_task_that_knows_its_place),
        CASE(tasks_for_each_tile_need_arrays_that_match),
    };
    return RUN_TESTS(tests);
}
