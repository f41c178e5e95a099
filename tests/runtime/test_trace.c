/* The trace file, on any number of ranks. */
#include "runtime/harness.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Enough that a rank sends its part in several pieces. */
enum { TASKS = 1500 };

static const char awkward_name[] = "a \"quoted\\\" n\xc3\xa4me\n";

static int count_spans(const json_t *trace, int of_rank)
{
    int count = 0;
    size_t index;
    json_t *event;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, event) {
        const char *name = "";
        int process = -1;
        double duration = -1;
        if (json_unpack(event, "{ss si sF}", "name", &name, "pid", &process, "dur", &duration))
            continue;
        assert_true(duration >= 0);
        count += process == of_rank && strcmp(name, awkward_name) == 0;
    }
    return count;
}

static void check_trace(int gpus)
{
    char settings[64];
    snprintf(settings, sizeof settings, "trace.file=trace-%d.json", getpid());
    const char *path = strchr(settings, '=') + 1;
    start_with_gpus(gpus, settings);
    covey_kernel *kernel = kernel_of(awkward_name, increment, false);
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < TASKS + rank; i++)
        assert_ok(covey_submit(
            runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)),
                                 .kind = gpus && i % 100 ? COVEY_KIND_GPU : COVEY_KIND_CPU)));
    assert_ok(try_stop());
    json_t *trace = json_load_file(path, 0, NULL);
    assert_int_equal(unlink(path) == 0, rank == 0);
    for (int i = 0; rank == 0 && i < rank_count; i++)
        assert_int_equal(count_spans(trace, i), TASKS + i);
    json_decref(trace);
}

TEST(each_task_has_one_span)
{
    check_trace(0);
    check_trace(2);
}

TEST(a_path_that_cannot_be_written_fails_the_open)
{
    assert_all_fail(try_open(MPI_COMM_WORLD, "trace.file=absent/trace.json", &runtime),
                    COVEY_ERROR_SETTING, "absent/trace.json");
    assert_all_fail(try_open(MPI_COMM_WORLD, "trace.file=.", &runtime), COVEY_ERROR_SETTING,
                    "not a regular file");
}

TEST(only_a_trace_or_an_empty_file_is_replaced)
{
    char settings[64];
    snprintf(settings, sizeof settings, "trace.file=kept-%d.json", getpid());
    const char *path = strchr(settings, '=') + 1;
    assert_int_equal(fclose(fopen(path, "w")), 0);
    for (int i = 0; i < 2; i++) {
        start_with_gpus(0, settings);
        assert_ok(try_stop());
    }
    json_t *other = json_pack("[s]", "a user's file, longer than a trace's first key");
    assert_int_equal(json_dump_file(other, path, 0), 0);
    json_decref(other);
    assert_all_fail(try_open(MPI_COMM_WORLD, settings, &runtime), COVEY_ERROR_SETTING,
                    "is not a trace");
    unlink(path);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(each_task_has_one_span),
        CASE(only_a_trace_or_an_empty_file_is_replaced),
        CASE(a_path_that_cannot_be_written_fails_the_open),
    };
    return RUN_TESTS(tests);
}
