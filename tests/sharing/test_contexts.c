/* Contexts: where their tasks run, how they nest and change, and how settings describe them. */
#include "models/sandbox.h"
#include "sharing/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { TASKS = 200 };

/* A bit for each worker that has run a `note` without a number. It forgets them. */
static unsigned workers_seen(void)
{
    WAIT();
    unsigned workers = 0;
    for (int i = 0; i < seen.note_count; i++)
        workers |= 1U << seen.notes[i];
    seen.note_count = 0;
    return workers;
}

static void submit_notes(covey_context *context)
{
    for (int i = 0; i < TASKS; i++)
        SUBMIT(note, .context = context);
}

static void tasks_stay_in_their_context_or_the_default(void **state)
{
    (void)state;
    start_with_gpus(2, "cpu.workers=4");
    covey_context *first = CONTEXT(.name = "first", COVEY_CPUS(0));
    covey_context *odd = CONTEXT(.name = "odd", COVEY_CPUS(3, 1));
    covey_context *stream = CONTEXT(.name = "stream", COVEY_GPUS(1), .streams = 1);
    submit_notes(first);
    /* The stand-in must be called, though other workers are idle. */
    AWAIT(seen.note_count == TASKS);
    assert_int_equal(workers_seen(), 1);
    submit_notes(stream);
    assert_int_equal(workers_seen(), 1 << 5);
    assert_ok(covey_context_set_default(runtime, odd));
    submit_notes(NULL);
    assert_int_equal(workers_seen() & ~(1U << 1 | 1U << 3), 0);
    SUBMIT(note, .queue = QUEUE(.context = first));
    assert_int_equal(workers_seen(), 1);
    SUBMIT(note, .gpu = COVEY_GPU(0));
    assert_int_equal(workers_seen(), 1 << 4);
    assert_refused(TRY(note, ON_GPU, .context = odd),
                   "context \"odd\" has no worker that can run it");
    assert_ptr_equal(covey_context_find(runtime, "odd"), odd);
    assert_int_equal(context_info(odd).tasks, TASKS);
}

static void contexts_share_data_and_dependencies(void **state)
{
    (void)state;
    start_with_gpus(1, "cpu.workers=3");
    covey_context *contexts[] = {NULL, CONTEXT(.name = "a", COVEY_CPUS(2)),
                                 CONTEXT(.name = "b", COVEY_GPUS(0), .sms = 8),
                                 CONTEXT(.name = "c", COVEY_GPUS(0))};
    covey_handle *handle = HANDLE(.rows = 3);
    for (int i = 0; i < TASKS; i++)
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handle)), .context = contexts[i % 4]);
    assert_int_equal(value_of(handle), TASKS);
    for (int i = 0; i < 20; i++) {
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handle)), .context = contexts[2]);
        SUBMIT(note, COVEY_USES(COVEY_READ(handle)), .context = contexts[1]);
    }
    assert_int_equal(workers_seen(), 1 << 2);
}

/* Gives every job to its last worker, and keeps count by its number of workers. */
struct last {
    int workers;
    pthread_mutex_t lock;
    covey_job *jobs;
};

static atomic_int pushes[8];
static atomic_int ends[8];

static covey_status last_open(covey_scheduler *scheduler, void **state)
{
    struct last *last = malloc(sizeof *last);
    assert_non_null(last);
    *last = (struct last){covey_scheduler_worker_count(scheduler), PTHREAD_MUTEX_INITIALIZER, NULL};
    if (last->workers > covey_scheduler_number(scheduler, "custom.most")) {
        free(last);
        return covey_scheduler_refuse(scheduler, "too many workers");
    }
    *state = last;
    return COVEY_OK;
}

static int last_push(void *state, covey_job *job, int worker)
{
    (void)worker;
    struct last *last = state;
    pushes[last->workers]++;
    job->note = last->workers;
    pthread_mutex_lock(&last->lock);
    job->links[0] = last->jobs;
    last->jobs = job;
    pthread_mutex_unlock(&last->lock);
    return last->workers - 1;
}

static covey_job *last_pop(void *state, int worker)
{
    struct last *last = state;
    pthread_mutex_lock(&last->lock);
    covey_job *job = worker == last->workers - 1 ? last->jobs : NULL;
    last->jobs = job ? job->links[0] : last->jobs;
    pthread_mutex_unlock(&last->lock);
    return job;
}

static void last_done(void *state, covey_job *job, int worker)
{
    const struct last *last = state;
    ends[last->workers] += job->note == last->workers && worker == last->workers - 1;
}

static const covey_policy last_policy = {.size = sizeof(covey_policy),
                                         .name = "last",
                                         .open = last_open,
                                         .close = free,
                                         .push = last_push,
                                         .pop = last_pop,
                                         .done = last_done,
                                         .settings = (const char *const[]){"custom.most=7", NULL}};

static void a_task_passes_through_the_policy_of_each_level(void **state)
{
    (void)state;
    start("cpu.workers=4 custom.most=4");
    covey_context *top = CONTEXT(.name = "top", .policy = "last", COVEY_CPUS(0));
    covey_context *middle =
        CONTEXT(.name = "middle", .policy = "last", .parent = top, COVEY_CPUS(1));
    covey_context *leaf =
        CONTEXT(.name = "leaf", .policy = "last", .parent = middle, COVEY_CPUS(3, 2));
    submit_notes(top);
    assert_int_equal(workers_seen(), 1 << 2);
    for (int workers = 2; workers <= 4; workers++) {
        assert_int_equal(pushes[workers], TASKS);
        assert_int_equal(ends[workers], TASKS);
    }
    assert_int_equal(context_info(top).cpus, 4);
    assert_fails(covey_context_update(leaf, &COVEY_CONTEXT(COVEY_CPUS(0, 1, 3))),
                 COVEY_ERROR_SETTING, "too many workers");
    submit_notes(top);
    assert_int_equal(workers_seen(), 1 << 2);
}

static void every_policy_serves_children_of_each_kind(void **state)
{
    (void)state;
    const char *policies[] = {"eager", "priority", "steal", "dmda", "dmdap", "dmdas", "affinity"};
    for (size_t i = 0; i < COUNT(policies); i++) {
        start_with_gpus(2, "cpu.workers=3");
        covey_context *top = CONTEXT(.name = "top", .policy = policies[i], COVEY_GPUS(1));
        CONTEXT(.name = "empty", .parent = top);
        CONTEXT(.name = "cpu", .parent = top, .policy = policies[i], COVEY_CPUS(1));
        CONTEXT(.name = "both", .parent = top, .policy = policies[(i + 3) % COUNT(policies)],
                COVEY_CPUS(2), COVEY_GPUS(0), .sms = 8);
        for (int j = 0; j < TASKS; j++)
            SUBMIT(note, .context = top, .kind = j % 4 == 3 ? COVEY_KIND_ANY : (covey_kind)(j % 4),
                   .gpu = j % 4 == 3 ? COVEY_GPU(j / 4 % 2) : COVEY_HOST);
        AWAIT(seen.note_count == TASKS);
        unsigned workers = workers_seen();
        assert_int_equal(workers & (1 | 1 << 3 | 1 << 4), 1 << 3 | 1 << 4);
    }
}

static void *keep_resizing(void *context)
{
    for (int i = 0; !seen.gate_is_open; i++, nap(1)) {
        covey_context_spec spec = COVEY_CONTEXT(COVEY_CPUS(i % 3), COVEY_GPUS(0), .sms = i % 2 * 8);
        spec.cpu_count = i % 5 > 0;
        spec.gpu_count = spec.sms || i % 7 > 3;
        assert_ok(covey_context_update(context, &spec));
    }
    return NULL;
}

static void resizing_loses_no_task(void **state)
{
    (void)state;
    start_with_gpus(1, "cpu.workers=3 node.window=64");
    covey_context *top = CONTEXT(.name = "top", .policy = "dmdas");
    assert_ok(covey_context_set_default(runtime, top));
    pthread_t thread;
    assert_int_equal(
        pthread_create(&thread, NULL, keep_resizing, CONTEXT(.name = "child", .parent = top)), 0);
    covey_handle *handles[10];
    for (int i = 0; i < 30000; i++) {
        if (i < 10)
            handles[i] = HANDLE(.rows = 1);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(handles[i % 10])), .kind = (covey_kind)(i % 3));
    }
    for (int i = 0; i < 10; i++)
        assert_int_equal(value_of(handles[i]), 3000);
    seen.gate_is_open = true;
    pthread_join(thread, NULL);
}

static void waiting_tasks_follow_a_resize_and_outlive_their_context(void **state)
{
    (void)state;
    start("cpu.workers=3");
    covey_context *context = CONTEXT(.name = "c", COVEY_CPUS(1));
    SUBMIT(stall, .context = context);
    AWAIT(context_info(context).tasks == 1);
    submit_notes(context);
    assert_refused(covey_context_update(context, &COVEY_CONTEXT(COVEY_CPUS(2), .policy = "eager")),
                   "can change");
    assert_ok(covey_context_update(context, &COVEY_CONTEXT(COVEY_CPUS(2))));
    AWAIT(seen.note_count == TASKS);
    assert_ok(covey_context_update(context, &COVEY_CONTEXT(COVEY_CPUS(1))));
    submit_notes(context);
    assert_ok(covey_context_destroy(context));
    AWAIT(seen.note_count == 2 * TASKS);
    assert_null(covey_context_find(runtime, "c"));
    seen.gate_is_open = true;
}

static void a_count_of_sms_is_rounded_and_the_user_is_told(void **state)
{
    (void)state;
    start_with_gpus(1, "");
    sandbox_create();
    warnings_begin();
    covey_context *context = CONTEXT(.name = "nine", COVEY_GPUS(0), .sms = 9);
    CONTEXT(.name = "exact", COVEY_GPUS(0), .sms = 8);
    expect_warning("context \"nine\" has 16 SMs on GPU 0");
    sandbox_remove();
    assert_int_equal(context_info(context).sms, 16);
}

static int take_long(const covey_call *call)
{
    /* Less than in proportion, which only a partition's own timings can show. */
    test_device_spend(__builtin_popcountll(test_device_sms(call->stream)) == 8 ? 0.4 : 0.3);
    return 0;
}

static double predictions[3];

static int predict_and_push(void *state, covey_job *job, int worker)
{
    for (int i = 0; i < 3; i++)
        predictions[i] = covey_job_seconds(job, i);
    return last_push(state, job, worker);
}

static void models_keep_each_size_apart_and_save_it(void **state)
{
    (void)state;
    covey_policy predicting = last_policy;
    predicting.push = predict_and_push;
    own_policy = &predicting;
    sandbox_create();
    for (int run = 0; run < 2; run++) {
        start_with_gpus(1,
                        "models.dir=models models.load=true models.save=true cuda.clusters=false");
        covey_context *top = CONTEXT(.name = "top", .policy = "last");
        covey_context *parts[] = {CONTEXT(.name = "a", .parent = top, COVEY_GPUS(0), .sms = 8),
                                  CONTEXT(.name = "b", .parent = top, COVEY_GPUS(0), .sms = 16)};
        CONTEXT(.name = "c", .parent = top, COVEY_GPUS(0), .sms = 4);
        for (int i = 0; run == 0 && i < 8; i++) {
            SUBMIT(take_long, .context = parts[i % 2], ON_GPU);
            WAIT();
        }
        SUBMIT(take_long, .context = top, ON_GPU);
        const double expected[] = {0.4, 0.3, 0.8};
        for (int i = 0; i < 3 - run; i++)
            assert_float_equal(predictions[i], expected[i], 0.04);
        stop(NULL);
    }
    sandbox_remove();
    own_policy = &last_policy;
}

static void settings_describe_contexts(void **state)
{
    (void)state;
    sandbox_create();
    write_text("covey.yaml", "node: {context: top}\n"
                             "contexts:\n"
                             "  small_part: {parent: top, gpus: all, sms: 8, policy: Eager}\n"
                             "  top: {cpus: [1, 2-3], policy: dmdas}\n"
                             "ranks:\n"
                             "  7: {contexts: {far: {gpus: 5}}}\n");
    setenv("COVEY_CONFIG", "covey.yaml", 1);
    setenv("COVEY_CONTEXTS_SMALL_PART_SMS", "16", 1);
    start_with_gpus(1, "cpu.workers=4 contexts.extra.cpus=0");
    unsetenv("COVEY_CONFIG");
    unsetenv("COVEY_CONTEXTS_SMALL_PART_SMS");
    sandbox_remove();
    covey_context_info info = context_info(covey_context_find(runtime, "top"));
    assert_true(info.cpus == 3 && info.gpus == 1 && info.sms == 16);
    assert_int_equal(context_info(covey_context_find(runtime, "extra")).cpus, 1);
    assert_null(covey_context_find(runtime, "far"));
    submit_notes(NULL);
    assert_int_equal(workers_seen() & 1, 0);
}

static void wrong_settings_are_refused(void **state)
{
    (void)state;
    const char *cases[][2] = {{"contexts.a.cpu=0", "did you mean cpus?"},
                              {"contexts.a=0", "as contexts.NAME.key"},
                              {"contexts.A.cpus=0", "lower-case"},
                              {"contexts.a.sms=many", "contexts.a.sms must be a whole number"},
                              {"contexts.a.cpus=0-9", "names CPU worker 2, but the rank has 2"},
                              {"contexts.a.cpus=1-", "a list such as 0-3,6"},
                              {"contexts.a.cpus=0,1-0", "a list such as 0-3,6"},
                              {"contexts.a.gpus=0", "names GPU 0, but the rank has 0"},
                              {"contexts.a.sms=8", "has `sms`, but no GPU (from program)"},
                              {"contexts.a.policy=best", "must be one of auto, last, eager"},
                              {"contexts.a.parent=b", "parent \"b\" is not a context"},
                              {"contexts.a.parent=b contexts.b.parent=a", "circle"},
                              {"node.context=b", "the settings have no contexts"},
                              {"contexts.a.cpus=0 node.context=b", "must be one of \"\", a"}};
    start("");
    stop(NULL);
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(try_open(MPI_COMM_WORLD, cases[i][0], &runtime), COVEY_ERROR_SETTING,
                     cases[i][1]);
}

#define TRY_CONTEXT(...) covey_context_create(runtime, &COVEY_CONTEXT(__VA_ARGS__), &context)

static void misuse_is_refused(void **state)
{
    (void)state;
    start("");
    covey_context *context = NULL;
    assert_refused(TRY_CONTEXT(), "needs a name");
    assert_refused(TRY_CONTEXT(.name = "a", COVEY_CPUS(0, 0)), "CPU worker 0 twice");
    assert_refused(TRY_CONTEXT(.name = "a", .cpu_count = 1), "is NULL");
    const char *names[] = {"1", "2", "3", "4"};
    for (int i = 0; i < COVEY_MAX_NESTING; i++)
        assert_ok(TRY_CONTEXT(.name = names[i], .parent = context));
    assert_refused(TRY_CONTEXT(.name = "5", .parent = context), "at most 4 deep");
    assert_refused(TRY_CONTEXT(.name = "1"), "another has that name");
    assert_fails(covey_context_destroy(covey_context_find(runtime, "3")), COVEY_ERROR_STATE,
                 "parent of \"4\"");
    covey_queue *queue = QUEUE(.context = context);
    assert_fails(covey_context_destroy(context), COVEY_ERROR_STATE, "of a queue");
    assert_ok(covey_queue_destroy(queue));
    assert_ok(covey_context_destroy(context));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(tasks_stay_in_their_context_or_the_default),
        CASE(contexts_share_data_and_dependencies),
        CASE(a_task_passes_through_the_policy_of_each_level),
        CASE(every_policy_serves_children_of_each_kind),
        CASE(resizing_loses_no_task),
        CASE(waiting_tasks_follow_a_resize_and_outlive_their_context),
        CASE(a_count_of_sms_is_rounded_and_the_user_is_told),
        CASE(models_keep_each_size_apart_and_save_it),
        CASE(settings_describe_contexts),
        CASE(wrong_settings_are_refused),
        CASE(misuse_is_refused)};
    own_policy = &last_policy;
    return RUN_TESTS(tests);
}
