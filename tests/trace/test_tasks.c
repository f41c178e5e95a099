/* What a trace says of the tasks of one rank. */
#include "base/trace_load.h"
#include "trace/traced.h"

#include <math.h>
#include <string.h>

static covey_queue *queue;

static void expect_after(const char *name, const char *const *others)
{
    const json_t *task = task_named(&trace, name);
    size_t count = 0;
    for (; others[count]; count++)
        assert_true(is_after(task, task_named(&trace, others[count])));
    assert_int_equal(json_array_size(field(task, "after")), count);
}

#define EXPECT_AFTER(name, ...) expect_after(name, (const char *[]){__VA_ARGS__, NULL})

TEST(a_task_is_after_exactly_those_that_it_depends_on)
{
    start_traced(0, "");
    covey_handle *x = HANDLE(.rows = 1);
    covey_handle *y = HANDLE(.rows = 1);
    covey_event *event;
    NAMED("make", COVEY_USES(COVEY_WRITE(x), COVEY_WRITE(y)));
    NAMED("read", COVEY_USES(COVEY_READ(x)));
    NAMED("read both", COVEY_USES(COVEY_READ(x), COVEY_READ(y), COVEY_READ(x)));
    /* Neither a wait nor the program's own reading hides a dependency. */
    WAIT();
    value_of(x);
    NAMED("update", COVEY_USES(COVEY_UPDATE(x)));
    NAMED("overwrite", COVEY_USES(COVEY_WRITE(y)), .event = &event);
    NAMED("follow", COVEY_AFTER(event));
    NAMED("alone", .priority = 0);
    finish_traced();
    EXPECT_AFTER("make", NULL);
    EXPECT_AFTER("read", "make");
    EXPECT_AFTER("read both", "make");
    EXPECT_AFTER("update", "make", "read", "read both");
    EXPECT_AFTER("overwrite", "read both");
    EXPECT_AFTER("follow", "overwrite");
    EXPECT_AFTER("alone", NULL);
}

TEST(commutative_updates_are_in_the_order_that_they_took)
{
    start_traced(0, "");
    covey_handle *x = HANDLE(.rows = 1);
    covey_handle *gate = HANDLE(.rows = 1);
    SUBMIT(stall, COVEY_USES(COVEY_WRITE(gate)));
    NAMED("late", COVEY_USES(COVEY_READ(gate), COVEY_COMMUTE(x)));
    SUBMIT(note, COVEY_USES(COVEY_COMMUTE(x)));
    AWAIT(seen.note_count == 1);
    seen.gate_is_open = true;
    finish_traced();
    EXPECT_AFTER("note", NULL);
    EXPECT_AFTER("late", "stall", "note");
}

TEST(a_failed_task_is_marked_and_a_skipped_one_is_absent)
{
    start_traced(0, "");
    covey_handle *x = HANDLE(.rows = 1);
    NAMED("sound", COVEY_USES(COVEY_WRITE(x)));
    SUBMIT(refuse, COVEY_USES(COVEY_UPDATE(x)), NUMBER(3));
    NAMED("skipped", COVEY_USES(COVEY_READ(x)));
    assert_fails(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_TASK, "returned 3");
    finish_traced();
    assert_true(json_is_true(field(task_named(&trace, "refuse"), "failed")));
    assert_null(field(task_named(&trace, "sound"), "failed"));
    assert_int_equal(count_spans(&trace, "task", NULL, -1), 2);
}

static int sleep_briefly(const covey_call *call)
{
    (void)call;
    nap(2);
    return 0;
}

/* The integral of one of the load's values, in its unit times microseconds. */
static double integrate(const char *key)
{
    double sum = 0;
    json_t *load;
    JSON_EACH (load, trace.loads) {
        const json_t *next = json_array_get(trace.loads, load_index + 1);
        double length = (next ? number_of(next, "ts") : trace.duration) - number_of(load, "ts");
        assert_true(length > 0);
        sum += length * number_of(load, key);
    }
    return sum;
}

TEST(times_predictions_and_load_agree_with_the_run)
{
    enum { TASKS = 12, WORKERS = 2 };
    start_traced(0, "node.window=4 node.policy=auto");
    for (int i = 0; i < TASKS; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(MOVABLE(sleep_briefly))));
    finish_traced();
    assert_int_equal(count_spans(&trace, "task", "sleep_briefly", 0), TASKS);
    assert_true(number_of(json_array_get(trace.spans, TASKS - 1), "predicted") >= 2000);
    int unpredicted = 0;
    double tasks = 0;
    double milliseconds = 0;
    json_t *task;
    JSON_EACH (task, trace.spans) {
        assert_true(number_of(task, "dur") >= 2000 && json_is_true(field(task, "movable")));
        assert_string_equal(text_of(row_of(&trace, task), "kind"), "cpu");
        unpredicted += !field(task, "predicted");
        double stay = end_of(task) - number_of(task, "ready");
        tasks += stay;
        milliseconds += stay * 1e-3 * number_of(task, "dur") / WORKERS;
    }
    assert_true(unpredicted > 0);
    /* Each value is rounded to a thousandth. */
    assert_true(fabs(integrate("tasks") - tasks) < 1e-3 * trace.duration);
    assert_true(fabs(integrate("ms") - milliseconds) < 1e-3 * trace.duration);

    const json_t *own = json_array_get(trace.ranks, 0);
    assert_string_equal(text_of(field(own, "settings"), "node.window"), "4");
    assert_string_equal(text_of(field(own, "settings"), "node.policy"), "auto");
    assert_string_equal(text_of(own, "policy"), "steal");
    assert_int_equal(number_of(own, "cpu_workers"), WORKERS);
    assert_true(number_of(own, "window_full") > 0);
}

static int stop_halfway(const covey_call *call)
{
    if (call->resume_at == 0)
        covey_queue_suspend(queue);
    covey_call_should_stop(call, 1);
    return 0;
}

static bool has_been_interrupted(void)
{
    covey_queue_info info = COVEY_QUEUE_INFO();
    assert_ok(covey_queue_query(queue, &info));
    return info.interruptions > 0;
}

TEST(an_interrupted_task_has_a_span_for_each_part)
{
    start_traced(0, "");
    assert_ok(covey_queue_create(runtime, &COVEY_QUEUE(.level = COVEY_LEVEL_INTERRUPT), &queue));
    SUBMIT(stop_halfway, .queue = queue);
    AWAIT(has_been_interrupted());
    assert_ok(covey_queue_resume(queue));
    finish_traced();
    assert_int_equal(count_spans(&trace, "part", "stop_halfway", 0), 1);
    assert_true(end_of(json_array_get(trace.spans, 1)) <=
                number_of(task_named(&trace, "stop_halfway"), "ts"));
}

TEST(names_stay_text)
{
    const char *names[] = {"\"},\n{\"ph\":\"X\"", "back\\slash\\", "\x01\t\r\x7f", "%s%n",
                           "n\xc3\xa4me \xf0\x9f\x90\xa6"};
    start_traced(0, "models.dir=caf\xe9");
    for (size_t i = 0; i < COUNT(names); i++)
        NAMED(names[i], .priority = 0);
    covey_kernel *kernel;
    assert_refused(
        covey_kernel_create(runtime, &COVEY_KERNEL(.name = "caf\xe9", .cpu = note), &kernel),
        "not UTF-8");
    finish_traced();
    for (size_t i = 0; i < COUNT(names); i++)
        assert_int_equal(count_spans(&trace, "task", names[i], 0), 1);
    assert_string_equal(text_of(field(json_array_get(trace.ranks, 0), "settings"), "models.dir"),
                        "caf?");
}

TEST(a_task_that_left_without_a_prediction_counts_as_those_that_stayed)
{
    static const char name[] = "step";
    const struct span spans[] = {
        {.kind = SPAN_TASK, .kernel = name, .ready = 4, .start = 4, .end = 6},
        {.kind = SPAN_TASK, .kernel = "other", .ready = 6, .start = 6, .end = 10},
        {.kind = SPAN_MIGRATION, .kernel = name, .start = 1, .end = 1, .predicted = -1},
        {.kind = SPAN_RETURN, .kernel = name, .ready = 1, .start = 2, .end = 2, .predicted = -1},
        {.kind = SPAN_RETURN, .kernel = "new", .ready = 2, .start = 3, .end = 3, .predicted = -1},
        {.kind = SPAN_MIGRATION, .kernel = name, .ready = 3, .start = 4, .end = 4, .predicted = 7}};
    struct trace *made = trace_create();
    for (size_t i = 0; i < COUNT(spans); i++)
        assert_true(trace_add(made, spans[i]));
    struct load_step steps[LOAD_STEPS];
    assert_true(trace_load(made, 0, 10, steps));
    trace_destroy(made);
    const double expected[] = {2, 2, 3, 7};
    for (size_t second = 0; second < COUNT(expected); second++)
        assert_true(fabs(steps[(2 * second + 1) * LOAD_STEPS / 20].seconds - expected[second]) <
                    1e-9);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_task_is_after_exactly_those_that_it_depends_on),
        CASE(commutative_updates_are_in_the_order_that_they_took),
        CASE(a_failed_task_is_marked_and_a_skipped_one_is_absent),
        cmocka_unit_test(a_task_that_left_without_a_prediction_counts_as_those_that_stayed),
        CASE(times_predictions_and_load_agree_with_the_run),
        CASE(an_interrupted_task_has_a_span_for_each_part),
        CASE(names_stay_text),
    };
    return RUN_TESTS(tests);
}
