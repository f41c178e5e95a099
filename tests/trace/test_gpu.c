/* A GPU's streams and copies in a trace. */
#include "trace/backend.h"
#include "trace/traced.h"

#include <string.h>

enum { SKIPPED = 77, HANDLES = 4, STEPS = 3, ROWS = 1 << 14, BYTES = ROWS * sizeof(int64_t) };

static const json_t *find_row(const char *name)
{
    const char *key;
    json_t *row;
    json_object_foreach (trace.rows, key, row)
        if (strcmp(text_of(row, "name"), name) == 0)
            return row;
    return NULL;
}

static void run_chains(void)
{
    static int64_t memory[HANDLES][ROWS];
    covey_kernel *kernel;
    start_traced(1, "cuda.devices=1 cuda.streams=3");
    assert_ok(covey_kernel_create(runtime, &COVEY_KERNEL(.name = "step", .cuda = backend_launch),
                                  &kernel));
    covey_kernel *before = idle_kernel("before");
    covey_kernel *after = idle_kernel("after");
    for (size_t i = 0; i < HANDLES; i++) {
        covey_use use = COVEY_UPDATE(HANDLE(.rows = ROWS, .ptr = memory[i]));
        for (int step = -1; step <= STEPS; step++)
            assert_ok(covey_submit(runtime, &COVEY_TASK(step < 0       ? before
                                                        : step < STEPS ? kernel
                                                                       : after,
                                                        COVEY_USES(use))));
    }
    finish_traced();
}

/* Whether a whole copy of this name lies between the two tasks. */
static bool has_copy_between(const char *name, const json_t *first, const json_t *second)
{
    json_t *span;
    JSON_EACH (span, trace.spans)
        if (strcmp(text_of(span, "name"), name) == 0 &&
            number_of(span, "ts") >= end_of(first) - GPU_CLOCK_ERROR &&
            end_of(span) <= number_of(second, "ts") + GPU_CLOCK_ERROR)
            return true;
    return false;
}

static void check_chain(const json_t *last)
{
    const json_t *task = earlier(&trace, last, "task");
    assert_true(has_copy_between("copy out", task, last));
    for (int step = STEPS; step > 0; step--) {
        const json_t *previous = earlier(&trace, task, "task");
        assert_string_equal(text_of(row_of(&trace, task), "kind"), "stream");
        assert_int_equal(number_of(row_of(&trace, task), "gpu"), 0);
        assert_true(end_of(previous) <= number_of(task, "ts") + GPU_CLOCK_ERROR);
        assert_true(step > 1 || has_copy_between("copy in", previous, task));
        task = previous;
    }
    assert_string_equal(text_of(task, "name"), "before");
}

TEST(kernels_and_copies_are_on_their_streams_and_on_the_clock_of_the_host)
{
    run_chains();
    assert_int_equal(number_of(json_array_get(trace.ranks, 0), "gpus"), 1);
    assert_true(find_row("GPU 0 stream 2") && !find_row("GPU 0 stream 3"));
    assert_int_equal(count_spans(&trace, "task", "step", 0), HANDLES * STEPS);
    assert_int_equal(count_spans(&trace, "copy", "copy in", 0), HANDLES);
    assert_int_equal(count_spans(&trace, "copy", "copy out", 0), HANDLES);
    double copying = 0;
    json_t *span;
    JSON_EACH (span, trace.spans) {
        const char *name = text_of(span, "name");
        if (strcmp(name, "after") == 0)
            check_chain(span);
        if (!is_a(span, "copy"))
            continue;
        assert_int_equal(number_of(span, "bytes"), BYTES);
        assert_ptr_equal(row_of(&trace, span),
                         find_row(strcmp(name, "copy in") == 0 ? "GPU 0 in" : "GPU 0 out"));
        copying += number_of(span, "dur");
    }
    assert_true(copying > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(kernels_and_copies_are_on_their_streams_and_on_the_clock_of_the_host)};
    return backend_choose() ? RUN_TESTS(tests) : SKIPPED;
}
