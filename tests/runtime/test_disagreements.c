/* Ranks that disagree on their tasks or calls get an error that names the first difference. */
#include "cluster/journal.h"
#include "runtime/stalls.h"

#define TRY_WAIT() covey_wait(runtime, COVEY_WAIT_DEFAULT)

/* The verdict stands for every later call that involves other ranks. */
static void expect_verdict(covey_status status, const char *words)
{
    assert_all_fail(status, COVEY_ERROR_DISAGREEMENT, words);
    covey_handle *handle = named("later", 99, 0, 1);
    covey_hold *hold;
    assert_fails(TRY(increment, COVEY_USES(COVEY_UPDATE(handle))), COVEY_ERROR_DISAGREEMENT, words);
    assert_fails(covey_acquire(handle, NULL, &hold), COVEY_ERROR_DISAGREEMENT, words);
    assert_fails(TRY_WAIT(), COVEY_ERROR_DISAGREEMENT, words);
    covey_handle *own = HANDLE(.rows = 1);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(own)));
    assert_int_equal(value_of(own), 1);
    assert_fails(try_stop(), COVEY_ERROR_DISAGREEMENT, words);
}

TEST(a_task_that_one_rank_skips_is_named)
{
    const char *verdicts[] = {
        "rank 1 has \"increment\" update handle \"x\" (version 0, ",
        "rank 1 has no such task before covey_wait, but rank 0 has \"increment\""};
    for (int skipper = 0; skipper < 2; skipper++) {
        for (size_t rows = 1; rows <= 1000; rows *= 1000) {
            start(EAGER);
            covey_handle *x = named("x", 0, 0, rows);
            if (rank != skipper)
                SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), AT(1));
            expect_verdict(TRY_WAIT(), verdicts[skipper]);
        }
    }
}

TEST(an_extra_read_that_stalls_nothing_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    for (int i = 0; i < 3 + (rank == 1); i++)
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
    expect_verdict(TRY_WAIT(), "at use 4 on rank 1 of rank 0's handles, rank 1 has \"note\" read");
}

TEST(tasks_in_another_order_are_named)
{
    start(EAGER);
    covey_handle *handles[] = {named("x", 0, 0, 1), named("y", 1, 0, 1)};
    for (int i = 0; i < 100; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handles[(i + (i >= 50 && rank == 1)) % 2])),
               AT(1));
    expect_verdict(
        TRY_WAIT(),
        "at use 51 on rank 1 of rank 0's handles, rank 1 has \"increment\" update "
        "handle \"y\" (version 25 from \"increment\", copied already, 1 by 1 of 8 bytes), "
        "but rank 0 has "
        "\"increment\" update handle \"x\"");
}

TEST(another_kernel_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    covey_kernel *kernel = rank == 1 ? KERNEL(increment) : KERNEL(note);
    assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)), AT(1))));
    expect_verdict(TRY_WAIT(), "but rank 0 has \"note\" update handle \"x\"");
}

TEST(another_shape_is_named)
{
    const size_t rows[][2] = {{3, 2}, {3, 1000}, {1000, 3}, {1000, 1001}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        start(EAGER);
        SUBMIT(note, COVEY_USES(COVEY_READ(named("x", 0, 0, rows[i][rank == 1]))), AT(1));
        char words[64];
        snprintf(words, sizeof words, "\"x\" (version 0, %zu by 1 of 8 bytes), but", rows[i][1]);
        expect_verdict(TRY_WAIT(), words);
        assert_int_equal(seen.note_count, 0);
    }
}

TEST(another_owner_is_named)
{
    start(EAGER);
    SUBMIT(note, COVEY_USES(COVEY_READ(named("x", 0, rank == 0, 1))), AT(1));
    expect_verdict(TRY_WAIT(), "rank 1 has \"note\" read handle \"x\"");
}

TEST(a_skipped_reduction_is_named)
{
    start(EAGER);
    covey_handle *sum =
        HANDLE(.name = "sum", .rows = 1, .is_shared = true, .combine = KERNEL(fold));
    if (rank != 1)
        SUBMIT(increment, COVEY_USES(COVEY_REDUCE(sum)), AT(1));
    expect_verdict(TRY_WAIT(), "rank 0 has \"increment\" reduce into handle \"sum\"");
}

/* No value crosses ranks in these, so only the other ranks' list of tasks shows the mistake. */
TEST(a_home_that_strays_on_its_own_handles_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    WAIT();
    if (rank != 0)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    expect_verdict(TRY_WAIT(),
                   "at rank 0's task 1 since the last wait, rank 1 has \"increment\" "
                   "update handle \"x\", but rank 0 has no such task before covey_wait");

    start(EAGER);
    x = named("x", 0, 1, 1);
    covey_kernel *kernels[] = {KERNEL(increment), KERNEL(note)};
    for (int i = 0; i < 10; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernels[(i + (i >= 4 && rank == 1)) % 2],
                                                    COVEY_USES(COVEY_UPDATE(x)))));
    expect_verdict(TRY_WAIT(), "at rank 1's task 5 since the last wait, rank 0 has \"increment\" "
                               "update handle \"x\", but rank 1 has \"note\" update");

    start(EAGER);
    covey_handle *inputs[] = {named("a", 1, 0, 1), named("b", 2, 0, 1)};
    SUBMIT(fold, COVEY_USES(COVEY_READ(inputs[rank == 0]), COVEY_UPDATE(named("x", 0, 0, 1))));
    expect_verdict(TRY_WAIT(), "update handle \"x\", but rank 0 has it with other handles");

    start(EAGER);
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(named(NULL, 7, rank == 0, 1))));
    expect_verdict(TRY_WAIT(), "rank 0 has \"increment\" update the handle with key 7, but rank 1");
}

/* Every rank leaves out the others' tasks, as it may, so that no rank has them all. */
static void submit_own_task(void)
{
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(named("own", 50 + (uint64_t)rank, rank, 1))));
}

TEST(writers_in_another_order_are_named_by_a_reader)
{
    start(EAGER);
    submit_own_task();
    covey_handle *x = named("x", 0, 0, 1);
    covey_kernel *kernels[] = {KERNEL(increment), KERNEL(note)};
    for (int i = 0; i < 2; i++)
        assert_ok(covey_submit(
            runtime, &COVEY_TASK(kernels[(i + (rank == 1)) % 2], COVEY_USES(COVEY_UPDATE(x)))));
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
    expect_verdict(TRY_WAIT(), "(version 2 from \"increment\", 1 by 1 of 8 bytes), but rank 0 has "
                               "\"note\" read handle \"x\" (version 2 from \"note\"");
}

TEST(a_copy_that_a_rank_keeps_or_drops_by_itself_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
    if (rank != 1)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)));
    expect_verdict(TRY_WAIT(), "but rank 0 has \"increment\" outdate a copy of handle \"x\"");

    for (int dropper = 0; dropper < 2; dropper++) {
        start(EAGER);
        x = named("x", 0, 0, 1);
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
        if (rank == dropper)
            assert_ok(covey_handle_drop_copies(x));
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
        expect_verdict(TRY_WAIT(), "\"note\" read handle \"x\" (version 0, copied already, ");
    }
}

static int clear(const covey_call *call)
{
    *element(&call->data[0], 0) = 0;
    return 0;
}

TEST(another_reduction_is_named)
{
    const char *verdicts[] = {
        "(version 0, combined by \"clear\", ",
        "but rank 0 has it with other earlier writers, another key or `identity`"};
    for (size_t i = 0; i < COUNT(verdicts); i++) {
        start(EAGER);
        covey_kernel *odd = rank == 1 ? KERNEL(clear) : NULL;
        covey_handle *sum = HANDLE(.rows = 1, .is_shared = true, .identity = i ? odd : NULL,
                                   .combine = odd && !i ? odd : KERNEL(fold));
        SUBMIT(increment, COVEY_USES(COVEY_REDUCE(sum)), AT(1));
        expect_verdict(TRY_WAIT(), verdicts[i]);
    }
}

TEST(a_full_window_returns_the_verdict_from_a_submission)
{
    start(EAGER "node.window=8");
    covey_handle *x = named("x", 0, 0, 1);
    covey_status status = COVEY_OK;
    for (int i = 0; rank == 1 && !status; i++) {
        assert_true(i < 100);
        status = TRY(increment, COVEY_USES(COVEY_UPDATE(x)), AT(1));
    }
    /* The other ranks get it though rank 1 never joins their wait. */
    expect_verdict(rank == 1 ? status : TRY_WAIT(), "rank 0 has no such task before covey_wait");
}

TEST(a_wait_for_a_queue_returns_the_verdict)
{
    covey_status (*const calls[])(covey_queue *) = {covey_queue_wait, covey_queue_destroy};
    for (size_t i = 0; i < COUNT(calls); i++) {
        start(EAGER);
        covey_handle *x = named("x", 0, 0, 1);
        covey_queue *queue;
        assert_ok(covey_queue_create(runtime, &COVEY_QUEUE(.name = "q"), &queue));
        if (rank == 1)
            SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), AT(1), .queue = queue);
        expect_verdict(rank == 1 ? calls[i](queue) : TRY_WAIT(), "rank 0 has no such task");
    }
}

TEST(a_missing_collective_call_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    covey_array *array;
    covey_hold *hold;
    covey_status status =
        rank == 1
            ? covey_acquire(x, &COVEY_ACCESS(AT(1)), &hold)
            : covey_array_create(
                  runtime, &COVEY_ARRAY(.name = "A", .element_size = 1, .rows = 4, .tile_rows = 1),
                  &array);
    assert_fails(status, COVEY_ERROR_DISAGREEMENT, "no such task before covey_array_create(\"A\")");
    expect_verdict(TRY_WAIT(), "rank 1 has \"covey_acquire\" read handle \"x\"");
}

TEST(closing_early_is_named)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    if (rank == 1) {
        SUBMIT(note, COVEY_USES(COVEY_READ(x)), AT(1));
        assert_fails(TRY_WAIT(), COVEY_ERROR_DISAGREEMENT, "before covey_close");
    }
    assert_all_fail(try_stop(), COVEY_ERROR_DISAGREEMENT, "before covey_close");
}

TEST(a_difference_that_has_left_the_journal_is_still_found)
{
    start(EAGER);
    covey_handle *x = named("x", 0, 0, 1);
    covey_kernel *kernels[] = {KERNEL(note), KERNEL(refuse)};
    for (int i = 0; i < JOURNAL_ENTRIES + 10; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernels[i == 0 && rank == 1],
                                                    COVEY_USES(COVEY_READ(x)), NUMBER(0), AT(1))));
    expect_verdict(TRY_WAIT(), "some time before use 11 on rank 1");
}

const struct CMUnitTest disagreement_cases[] = {
    CASE(a_task_that_one_rank_skips_is_named),
    CASE(an_extra_read_that_stalls_nothing_is_named),
    CASE(tasks_in_another_order_are_named),
    CASE(another_kernel_is_named),
    CASE(another_shape_is_named),
    CASE(another_owner_is_named),
    CASE(a_skipped_reduction_is_named),
    CASE(a_home_that_strays_on_its_own_handles_is_named),
    CASE(writers_in_another_order_are_named_by_a_reader),
    CASE(a_copy_that_a_rank_keeps_or_drops_by_itself_is_named),
    CASE(another_reduction_is_named),
    CASE(a_full_window_returns_the_verdict_from_a_submission),
    CASE(a_wait_for_a_queue_returns_the_verdict),
    CASE(a_missing_collective_call_is_named),
    CASE(closing_early_is_named),
    CASE(a_difference_that_has_left_the_journal_is_still_found)};
