/* Which rank runs a task. */
#include "runtime/harness.h"

#define assert_home(home, ...) (SUBMIT(note, __VA_ARGS__), check_home(home))

static void check_home(int home)
{
    WAIT();
    assert_int_equal(atomic_exchange(&seen.note_count, 0), rank == home);
}

TEST(the_home_is_named_or_owns_the_first_output_or_the_first_handle)
{
    start("");
    covey_handle *x = shared_handle(0, 1, NULL);
    covey_handle *y = shared_handle(1, 1, NULL);
    int last = rank_count - 1;
    assert_home(last, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(last));
    assert_home(1, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(y)));
    assert_home(0, COVEY_USES(COVEY_READ(y), COVEY_UPDATE(x), COVEY_UPDATE(y)));
    assert_home(1, COVEY_USES(COVEY_READ(y), COVEY_READ(x)));
    covey_handle *sum = HANDLE(.rows = 1, .is_shared = true, .key = 99, .combine = KERNEL(fold));
    assert_home(1, COVEY_USES(COVEY_REDUCE(sum), COVEY_READ(y)));
    assert_home(1, COVEY_USES(COVEY_READ(y), COVEY_REDUCE(sum)));
    assert_home(0, COVEY_USES(COVEY_SCRATCH(y), COVEY_REDUCE(sum)));
    assert_home(1, .home = COVEY_RANK(1));
    assert_home(rank, .priority = 0);
}

TEST(placeholders_stand_for_the_homes_private_handles)
{
    start("");
    covey_handle *x = shared_handle(0, 1, NULL);
    covey_handle *own = rank == 1 ? HANDLE(.rows = 1) : covey_placeholder(runtime, 1);
    assert_int_equal(covey_handle_owner(own), 1);
    assert_null(covey_placeholder(runtime, rank_count));
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(2));
    SUBMIT(fold, COVEY_USES(COVEY_READ(x), COVEY_UPDATE(own)));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(own)));
    SUBMIT(fold, COVEY_USES(COVEY_READ(own), COVEY_UPDATE(x)), .home = COVEY_RANK(1));
    assert_refused(TRY(fold, COVEY_USES(COVEY_READ(own), COVEY_UPDATE(x))),
                   "private handle of rank 1, but its home is rank 0");
    assert_int_equal(value_on(0, x), 23);
}

TEST(ranks_may_leave_out_tasks_that_do_not_concern_them)
{
    start("");
    covey_handle *input = shared_handle(0, 1, NULL);
    covey_handle *output = shared_handle(1, 1, NULL);
    covey_handle *aside = shared_handle(0, 1, NULL);
    for (int i = 0; i < 3; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(input)));
        if (rank == 0)
            SUBMIT(fold, COVEY_USES(COVEY_READ(input), COVEY_UPDATE(aside)));
        if (rank <= 1)
            SUBMIT(fold, COVEY_USES(COVEY_READ(input), COVEY_UPDATE(output)));
    }
    assert_int_equal(value_on(rank_count - 1, input), 3);
    if (rank <= 1)
        assert_int_equal(value_of(rank == 0 ? aside : output), 123);
}

TEST(a_write_under_another_home_reaches_the_owner)
{
    int64_t buffer = 0;
    start("");
    covey_handle *x = shared_handle(0, 1, &buffer);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(10), .home = COVEY_RANK(1));
    for (int home = 0; home < rank_count; home++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(home));
    assert_ok(covey_handle_destroy(x));
    WAIT();
    assert_int_equal(buffer, rank == 0 ? 10 + rank_count : 0);
}

TEST(a_writing_acquire_gives_data_to_its_home_alone)
{
    start("");
    covey_handle *x = shared_handle(0, 1, NULL);
    SUBMIT(set, COVEY_USES(COVEY_WRITE(x)), NUMBER(4));
    covey_hold *hold = ACQUIRE(x, .mode = COVEY_MODE_UPDATE, .home = COVEY_RANK(1));
    if (rank == 1)
        *held(hold) *= 10;
    else
        assert_null(covey_hold_data(hold));
    assert_ok(covey_release(hold));
    assert_int_equal(value_on(0, x), 40);
}

TEST(runtimes_on_parts_of_the_job_are_independent)
{
    MPI_Comm half;
    int size;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Comm_size(half, &size);
    assert_ok(try_open(half, "", &runtime));
    MPI_Comm_free(&half);
    assert_int_equal(covey_rank_count(runtime), size);
    assert_int_equal(covey_rank(runtime), size - 1 - rank / 2);
    covey_handle *x = shared_handle(0, 1, NULL);
    int rounds = 1 + rank % 2;
    for (int i = 0; i < rounds * size; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(i % size));
        WAIT();
    }
    assert_int_equal(stats().tasks, rounds);
    if (covey_rank(runtime) == 0)
        assert_int_equal(value_of(x), rounds * size);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(the_home_is_named_or_owns_the_first_output_or_the_first_handle),
        CASE(placeholders_stand_for_the_homes_private_handles),
        CASE(ranks_may_leave_out_tasks_that_do_not_concern_them),
        CASE(a_write_under_another_home_reaches_the_owner),
        CASE(a_writing_acquire_gives_data_to_its_home_alone),
        CASE(runtimes_on_parts_of_the_job_are_independent),
    };
    return RUN_TESTS(tests);
}
