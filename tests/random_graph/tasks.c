/* Random tasks, each run on the model and submitted by the ranks that must, or that choose to. */
#include "random_graph/backend.h"
#include "random_graph/graph.h"

#include <stdlib.h>

/* The smallest pool that main.c sets holds this many of the largest values. */
enum { MOST_USES_ON_A_GPU = 3, MOST_AFTER = 2 };

struct plan {
    int home;
    bool is_shared;
    bool has_events;
    bool is_doomed;
    bool fails; /* By that, or because it is skipped. */
    size_t count;
    struct value *values[WIDE_TASK];
    word arguments[1 + WIDE_TASK];
    covey_event *after[MOST_AFTER];
};

static word mode_of(const struct plan *plan, size_t use)
{
    return plan->arguments[1 + use];
}

/* Runs of commutative updates and reductions must be common enough to overlap. */
static word draw_mode(struct graph *graph, const struct value *value)
{
    static const word modes[] = {COVEY_MODE_READ,   COVEY_MODE_READ,    COVEY_MODE_READ,
                                 COVEY_MODE_READ,   COVEY_MODE_UPDATE,  COVEY_MODE_UPDATE,
                                 COVEY_MODE_WRITE,  COVEY_MODE_COMMUTE, COVEY_MODE_COMMUTE,
                                 COVEY_MODE_SCRATCH};
    if (value->is_reducible && draw(graph, 5))
        return draw(graph, 4) ? COVEY_MODE_REDUCE : COVEY_MODE_COMMUTE;
    return modes[draw(graph, sizeof modes / sizeof *modes)];
}

static void add_use(struct graph *graph, struct plan *plan, struct value *value)
{
    if (value == graph->whole)
        value = &graph->pieces[draw(graph, graph->piece_count)];
    word mode = draw_mode(graph, value);
    /* Among tasks that may run in any order, which are skipped would depend on timing. */
    if (graph->failures == FAILURES_SPREADING && mode_adds(mode))
        mode = COVEY_MODE_UPDATE;
    for (size_t i = 0; value->is_reducible && i < plan->count; i++)
        if (plan->values[i] == value &&
            (mode == COVEY_MODE_REDUCE || mode_of(plan, i) == COVEY_MODE_REDUCE))
            return;
    plan->is_shared |= value->is_shared && mode != COVEY_MODE_SCRATCH;
    plan->values[plan->count] = value;
    plan->arguments[1 + plan->count++] = mode;
}

/* The home that Covey would choose by the uses, or -1. */
static int default_home(const struct plan *plan)
{
    const unsigned modes[] = {COVEY_MODE_WRITE, COVEY_MODE_READ, COVEY_MODE_REDUCE};
    for (size_t m = 0; m < sizeof modes / sizeof *modes; m++)
        for (size_t i = 0; i < plan->count; i++)
            if (mode_of(plan, i) & modes[m])
                return plan->values[i]->owner;
    return -1;
}

static bool concerns(const struct plan *plan, int rank)
{
    bool does = plan->home == rank || plan->has_events;
    for (size_t i = 0; i < plan->count; i++) {
        const struct value *value = plan->values[i];
        bool concerns_homes = mode_writes(mode_of(plan, i)) || value->is_reducible;
        does |= mode_of(plan, i) != COVEY_MODE_SCRATCH &&
                (value->owner == rank || (concerns_homes && is_home_of(value, rank)));
    }
    return does;
}

static void restrict_task(struct graph *graph, const struct plan *plan, covey_task *task)
{
    size_t gpus = (size_t)graph->gpus[plan->home];
    size_t choice = draw(graph, 4);
    if (choice == 0)
        task->kind = COVEY_KIND_CPU;
    else if (choice == 1 && gpus && plan->count <= MOST_USES_ON_A_GPU)
        task->kind = COVEY_KIND_GPU;
    else if (choice == 2 && gpus && plan->count <= MOST_USES_ON_A_GPU)
        task->gpu = COVEY_GPU((int)draw(graph, gpus));
}

static void count_callback(void *context, covey_status status)
{
    struct graph *graph = context;
    graph_expect(graph, status == COVEY_OK, "a callback was told of a failure");
    graph->callbacks_made++;
}

static void count_failed_callback(void *context, covey_status status)
{
    graph_expect(context, status == COVEY_ERROR_TASK, "a callback was not told of a failure");
    count_callback(context, COVEY_OK);
}

/* Returns where the task's own event belongs, if it has one. */
static struct event *add_events(struct graph *graph, struct plan *plan, covey_task *task)
{
    task->after = plan->after;
    while (task->after_count < MOST_AFTER && draw(graph, 6) == 0) {
        const struct event *event = &graph->events[draw(graph, EVENTS)];
        plan->after[task->after_count++] =
            event->is_shared || event->home == plan->home ? event->event : NULL;
        plan->is_shared |= event->is_shared;
    }
    if (draw(graph, 6) == 0) {
        task->callback = plan->fails ? count_failed_callback : count_callback;
        task->callback_user = graph;
        graph->callbacks_due += plan->home == graph->rank;
    }
    struct event *own =
        draw(graph, 6) == 0 && !plan->fails ? &graph->events[draw(graph, EVENTS)] : NULL;
    plan->has_events = own || task->after_count;
    return own;
}

static void run_on_model(const struct plan *plan)
{
    static covey_data models[WIDE_TASK];
    for (size_t i = 0; i < plan->count; i++)
        models[i] = mode_of(plan, i) == COVEY_MODE_SCRATCH
                        ? model_create(plan->values[i]->model, false)
                        : plan->values[i]->model;
    compute_on_cpu(
        &(covey_call){.data = models, .data_count = plan->count, .args = plan->arguments});
    for (size_t i = 0; i < plan->count; i++)
        if (mode_of(plan, i) == COVEY_MODE_SCRATCH)
            free(models[i].ptr);
}

static void spread_failure(struct graph *graph, struct plan *plan)
{
    bool is_skipped = false;
    for (size_t i = 0; i < plan->count; i++)
        is_skipped |= (mode_of(plan, i) & COVEY_MODE_READ) && plan->values[i]->has_failed;
    plan->fails = plan->is_doomed || is_skipped;
    for (size_t i = 0; i < plan->count; i++)
        if (mode_writes(mode_of(plan, i)))
            plan->values[i]->has_failed = plan->fails;
    graph->owes_failure |= plan->fails;
    graph->tasks_skipped += is_skipped;
}

static void submit(struct graph *graph, struct plan *plan)
{
    static covey_use uses[WIDE_TASK];
    plan->arguments[0] = plan->is_doomed ? DOOMED_SALT : (word)draw(graph, DOOMED_SALT);
    for (size_t i = 0; i < plan->count; i++) {
        const struct value *value = plan->values[i];
        uses[i] = (covey_use){value->handle ? value->handle
                                            : covey_placeholder(graph->runtime, value->owner),
                              (covey_mode)mode_of(plan, i)};
    }
    run_on_model(plan);
    spread_failure(graph, plan);
    covey_task task =
        COVEY_TASK(graph->kernel, .uses = uses, .use_count = plan->count, .args = plan->arguments,
                   .args_size = (1 + plan->count) * sizeof(word));
    task.priority = (int)draw(graph, 3) - 1;
    if (draw(graph, 4) == 0 || default_home(plan) != plan->home)
        task.home = COVEY_RANK(plan->home);
    restrict_task(graph, plan, &task);
    sharing_assign(graph, &task);
    covey_event *event = NULL;
    struct event *slot = add_events(graph, plan, &task);
    task.event = slot ? &event : NULL;
    if (draw(graph, 2) || concerns(plan, graph->rank))
        graph_check(graph, covey_submit(graph->runtime, &task));
    else
        graph->tasks_left_out++;
    if (!slot)
        return;
    graph_check(graph, covey_event_destroy(slot->event));
    *slot = (struct event){event, plan->is_shared, plan->home};
}

static struct plan *begin_plan(struct graph *graph)
{
    static struct plan plan;
    plan.home = (int)draw(graph, (size_t)graph->rank_count);
    plan.is_shared = false;
    plan.is_doomed = false;
    plan.count = 0;
    return &plan;
}

static struct plan *draw_plan(struct graph *graph)
{
    struct plan *plan = begin_plan(graph);
    for (size_t tries = draw(graph, 7); tries > 0; tries--) {
        struct value *value = graph->whole && draw(graph, 2)
                                  ? graph->whole
                                  : &graph->values[draw(graph, BUSY_VALUES)];
        if (is_home_of(value, plan->home))
            add_use(graph, plan, value);
    }
    return plan;
}

void step_task(struct graph *graph)
{
    submit(graph, draw_plan(graph));
}

void step_doomed_task(struct graph *graph)
{
    struct plan *plan = draw_plan(graph);
    plan->is_doomed = true;
    submit(graph, plan);
}

void step_overwrite(struct graph *graph, struct value *value)
{
    struct plan *plan = begin_plan(graph);
    plan->home = is_home_of(value, plan->home) ? plan->home : value->owner;
    plan->is_shared = value->is_shared;
    plan->values[plan->count++] = value;
    plan->arguments[1] = COVEY_MODE_WRITE;
    submit(graph, plan);
}

void step_wide_task(struct graph *graph)
{
    struct plan *plan = begin_plan(graph);
    for (size_t i = BUSY_VALUES; i < graph->value_count; i++) {
        struct value *busy = &graph->values[draw(graph, BUSY_VALUES)];
        add_use(graph, plan,
                i % 200 == 0 && is_home_of(busy, plan->home) ? busy : &graph->values[i]);
    }
    submit(graph, plan);
}

void step_wait_for_event(struct graph *graph)
{
    const struct event *event = &graph->events[draw(graph, EVENTS)];
    if (event->event && event->home == graph->rank)
        graph_check(graph, covey_event_wait(event->event));
}
