/* What goes wrong on one rank is reported on all. */
#include "runtime/harness.h"

#define TRY_WAIT() covey_wait(runtime, COVEY_WAIT_DEFAULT)
#define TRY_ARRAY(...)                                                                             \
    covey_array_create(runtime, &COVEY_ARRAY(.name = "A", .tile_rows = 2, __VA_ARGS__), &array)

TEST(a_failure_crosses_ranks_in_place_of_the_value)
{
    start("");
    for (size_t rows = 1; rows <= 1000; rows *= 1000) {
        covey_handle *x = shared_handle(0, rows, NULL);
        covey_handle *y = shared_handle(rank_count - 1, rows, NULL);
        SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(x)), NUMBER(42), .home = COVEY_RANK(1));
        SUBMIT(note, COVEY_USES(COVEY_READ(x), COVEY_WRITE(y)));
        SUBMIT(note, COVEY_USES(COVEY_READ(y)), .home = COVEY_RANK(0));
        assert_all_fail(TRY_WAIT(), COVEY_ERROR_TASK, "failed on rank 1: it returned 42");
        assert_int_equal(seen.note_count, 0);
        SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(5), .home = COVEY_RANK(1));
        assert_int_equal(value_on(rank_count - 1, x), 5);
    }
}

TEST(failures_of_private_tasks_give_one_message)
{
    start("");
    if (rank > 0)
        SUBMIT(refuse, NUMBER(rank));
    assert_all_fail(try_stop(), COVEY_ERROR_TASK, "\"refuse\" failed on rank 1");
}

TEST(a_task_that_its_home_cannot_run_fails_the_wait)
{
    start("");
    covey_handle *x = shared_handle(0, 1000, NULL);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), ON_GPU, .home = COVEY_RANK(1));
    assert_all_fail(TRY_WAIT(), COVEY_ERROR_ARGUMENT, "on rank 1: it is restricted to GPUs");
}

TEST(an_open_that_fails_on_one_rank_fails_on_all)
{
    const char *mistakes[][2] = {{"node.window=none", "node.window"},
                                 {"cuda.devices=1", "rank 1"},
                                 {"node.policy=unheard", "unheard"}};
    for (size_t i = 0; i < COUNT(mistakes); i++)
        assert_all_fail(try_open(MPI_COMM_WORLD, rank == 1 ? mistakes[i][0] : "", &runtime),
                        COVEY_ERROR_SETTING, mistakes[i][1]);
    assert_all_fail(try_open(MPI_COMM_WORLD, "", rank == 1 ? NULL : &runtime), COVEY_ERROR_ARGUMENT,
                    "NULL");
    assert_null(runtime);
}

TEST(ranks_in_different_calls_disagree)
{
    start("");
    covey_array *array;
    assert_all_fail(rank == 1 ? TRY_ARRAY(.rows = 4, .element_size = 1) : TRY_WAIT(),
                    COVEY_ERROR_DISAGREEMENT,
                    "rank 0 is in covey_wait, but rank 1 is in covey_array_create");
    assert_all_fail(covey_wait(runtime, rank == 1 ? COVEY_WAIT_COMPLETION : COVEY_WAIT_DEFAULT),
                    COVEY_ERROR_DISAGREEMENT, "different arguments to covey_wait");
    WAIT();
    assert_fails(rank == 1 ? try_stop() : TRY_WAIT(), COVEY_ERROR_DISAGREEMENT, "covey_close");
}

TEST(ranks_with_different_arrays_disagree)
{
    start("");
    covey_array *array = NULL;
    size_t odd = rank == 1;
    assert_all_fail(TRY_ARRAY(.rows = 7 + odd, .element_size = 1), COVEY_ERROR_DISAGREEMENT,
                    "\"A\"");
    assert_all_fail(TRY_ARRAY(.rows = 8, .element_size = 4 + odd), COVEY_ERROR_DISAGREEMENT,
                    "\"A\"");
    assert_all_fail(TRY_ARRAY(.rows = 8, .element_size = 1, .grid_columns = 1 + (int)odd),
                    COVEY_ERROR_DISAGREEMENT, "\"A\"");
    assert_all_fail(TRY_ARRAY(.rows = 8, .element_size = 1, .grid_rows = 99 * (int)odd),
                    COVEY_ERROR_ARGUMENT, "grid");
    assert_null(array);
    assert_ok(TRY_ARRAY(.rows = 8, .element_size = sizeof(int64_t)));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(covey_tile(array, 1, 0))));
    assert_int_equal(value_on(0, covey_tile(array, 1, 0)), 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(an_open_that_fails_on_one_rank_fails_on_all),
        CASE(a_failure_crosses_ranks_in_place_of_the_value),
        CASE(failures_of_private_tasks_give_one_message),
        CASE(a_task_that_its_home_cannot_run_fails_the_wait),
        CASE(ranks_in_different_calls_disagree),
        CASE(ranks_with_different_arrays_disagree),
    };
    return RUN_TESTS(tests);
}
