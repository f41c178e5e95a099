/* Changing owners, dropping copies, and finding values. */
#include "runtime/harness.h"

enum { ROWS = 1000, BYTES = ROWS * sizeof(int64_t) };

static uint64_t bytes_sent(void)
{
    WAIT_FOR_COMPLETION();
    return sum_over_ranks(stats().bytes_mpi);
}

TEST(a_move_takes_its_turn_and_changes_the_default_home)
{
    int64_t buffer[ROWS] = {0};
    start("");
    covey_handle *x = shared_handle(0, ROWS, buffer);
    /* The new owner has not counted these versions. */
    for (int i = 0; rank == 0 && i < 3; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    assert_ok(covey_handle_move(x, 1));
    assert_int_equal(covey_handle_owner(x), 1);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    WAIT();
    assert_int_equal(stats().tasks, rank == 0 ? 3 : rank == 1);
    assert_int_equal(buffer[ROWS - 1], rank == 0 ? 3 : 0);
    assert_int_equal(locate(x).rank, 1);
    assert_int_equal(bytes_sent(), BYTES);
    assert_int_equal(value_on(0, x), 4);
}

TEST(a_move_to_a_rank_with_a_copy_sends_nothing)
{
    start("");
    covey_handle *x = shared_handle(0, ROWS, NULL);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(8));
    assert_int_equal(value_on(1, x), 8);
    assert_int_equal(locate(x).rank, rank == 1);
    assert_ok(covey_handle_move(x, 1));
    assert_int_equal(bytes_sent(), BYTES);
    assert_int_equal(value_on(0, x), 8);
}

TEST(dropped_copies_are_fetched_again)
{
    start("");
    covey_handle *x = shared_handle(0, ROWS, NULL);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(8));
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
    assert_ok(covey_handle_drop_copies(x));
    assert_int_equal(bytes_sent(), BYTES);
    assert_int_equal(locate(x).rank, 0);
    assert_int_equal(value_on(1, x), 8);
    assert_int_equal(bytes_sent(), 2 * BYTES);
}

TEST(dropping_copies_does_not_conflict_with_a_reader)
{
    start("");
    covey_handle *x = HANDLE(.rows = ROWS);
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_READ);
    assert_ok(covey_handle_drop_copies(x));
    assert_int_equal(value_of(x), 0);
    assert_ok(covey_release(hold));
}

TEST(a_value_is_found_on_its_gpu)
{
    start_with_gpus(2, "");
    covey_handle *x = HANDLE(.rows = ROWS);
    assert_int_equal(locate(x).memory, COVEY_HOST);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .gpu = COVEY_GPU(1));
    WAIT();
    assert_int_equal(locate(x).rank, rank);
    assert_int_equal(locate(x).memory, COVEY_GPU(1));
}

static int by_column(size_t row, size_t column, void *shift)
{
    (void)row;
    return (int)column % rank_count + *(int *)shift;
}

TEST(an_array_keeps_its_values_under_a_new_layout)
{
    int shift = 0;
    start("");
    covey_array *array;
    assert_ok(covey_array_create(runtime,
                                 &COVEY_ARRAY(.rows = 50, .columns = 70, .tile_rows = 20,
                                              .tile_columns = 20, .element_size = sizeof(int64_t),
                                              .grid_columns = 1),
                                 &array));
    for (size_t i = 0; i < 12; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(covey_tile(array, i % 3, i / 3))), NUMBER((int64_t)i));
    assert_ok(covey_array_redistribute(array, &COVEY_ARRAY(.owner = by_column, .user = &shift)));
    for (size_t i = 0; i < 12; i++) {
        covey_handle *tile = covey_tile(array, i % 3, i / 3);
        assert_int_equal(covey_handle_owner(tile), (int)(i / 3) % rank_count);
        if (covey_handle_owner(tile) == rank)
            assert_int_equal(value_of(tile), i);
    }

    shift = rank == 1 ? rank_count : 0;
    assert_all_fail(
        covey_array_redistribute(array, &COVEY_ARRAY(.owner = by_column, .user = &shift)),
        COVEY_ERROR_ARGUMENT, "cannot move to rank");
    assert_all_fail(covey_array_redistribute(array, &COVEY_ARRAY(.grid_rows = 1 + (rank == 0))),
                    COVEY_ERROR_DISAGREEMENT, "covey_array_redistribute");
    assert_refused(covey_array_redistribute(array, &COVEY_ARRAY(.tile_rows = 5)), "only a grid");
    assert_int_equal(covey_handle_owner(covey_tile(array, 2, 1)), 1);
}

TEST(misuse_is_refused)
{
    start("");
    covey_array *array;
    assert_ok(covey_array_create(
        runtime, &COVEY_ARRAY(.element_size = 1, .rows = 1, .is_private = true), &array));
    assert_refused(covey_array_redistribute(array, NULL), "private");
    assert_refused(covey_handle_move(HANDLE(.rows = 1), (rank + 1) % rank_count), "private");
    assert_refused(covey_handle_move(shared_handle(0, 1, NULL), rank_count), "there are");
    assert_refused(covey_handle_move(NULL, 0), "NULL");
    assert_refused(covey_handle_drop_copies(covey_placeholder(runtime, 0)), "placeholder");
    assert_refused(covey_handle_query(HANDLE(.rows = 1), &(covey_handle_info){0}), "size");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(a_move_takes_its_turn_and_changes_the_default_home),
                                       CASE(a_move_to_a_rank_with_a_copy_sends_nothing),
                                       CASE(dropped_copies_are_fetched_again),
                                       CASE(dropping_copies_does_not_conflict_with_a_reader),
                                       CASE(a_value_is_found_on_its_gpu),
                                       CASE(an_array_keeps_its_values_under_a_new_layout),
                                       CASE(misuse_is_refused)};
    return RUN_TESTS(tests);
}
