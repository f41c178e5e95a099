/* The steps of a random program: tasks, acquires, waits, and handles that come, move and go. */
#include "random_graph/backend.h"
#include "random_graph/graph.h"

#include <stdlib.h>

/* The smallest pool that main.c sets holds this many of the largest values. */
enum { MOST_USES_ON_A_GPU = 3 };

struct plan {
    int home;
    size_t count;
    struct value *values[WIDE_TASK];
    word arguments[1 + WIDE_TASK];
};

int compute_on_cpu(const covey_call *call)
{
    const word *modes = (const word *)call->args + 1;
    word digest = modes[-1];
    for (size_t use = 0; use < call->data_count; use++)
        for (size_t i = 0; (modes[use] & COVEY_MODE_READ) && i < word_count(call->data[use]); i++)
            digest += digest_term(call->data[use], use, i);
    for (size_t use = 0; use < call->data_count; use++)
        for (size_t i = 0; (modes[use] & COVEY_MODE_WRITE) && i < word_count(call->data[use]); i++)
            write_word(call->data[use], modes[use], digest, i);
    return 0;
}

static bool is_home_of(const struct value *value, int rank)
{
    return value->homes >> rank & 1;
}

static word draw_mode(struct graph *graph)
{
    static const word modes[] = {COVEY_MODE_READ,   COVEY_MODE_READ,   COVEY_MODE_READ,
                                 COVEY_MODE_UPDATE, COVEY_MODE_UPDATE, COVEY_MODE_WRITE};
    return modes[draw(graph, sizeof modes / sizeof *modes)];
}

static void add_use(struct graph *graph, struct plan *plan, struct value *value)
{
    plan->values[plan->count] = value;
    plan->arguments[1 + plan->count++] = draw_mode(graph);
}

/* The home that Covey would choose, or -1 where each rank would take it for its own task. */
static int default_home(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->arguments[1 + i] & COVEY_MODE_WRITE)
            return plan->values[i]->owner;
    return plan->count ? plan->values[0]->owner : -1;
}

static bool concerns(const struct plan *plan, int rank)
{
    bool does = plan->home == rank;
    for (size_t i = 0; i < plan->count; i++)
        does |= plan->values[i]->owner == rank ||
                ((plan->arguments[1 + i] & COVEY_MODE_WRITE) && is_home_of(plan->values[i], rank));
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
        task->device = COVEY_GPU((int)draw(graph, gpus));
}

static void submit(struct graph *graph, struct plan *plan)
{
    static covey_use uses[WIDE_TASK];
    static covey_data models[WIDE_TASK];
    plan->arguments[0] = (word)draw(graph, UINT32_MAX);
    for (size_t i = 0; i < plan->count; i++) {
        const struct value *value = plan->values[i];
        uses[i] = (covey_use){value->handle ? value->handle
                                            : covey_placeholder(graph->runtime, value->owner),
                              (covey_mode)plan->arguments[1 + i]};
        models[i] = value->model;
    }
    compute_on_cpu(
        &(covey_call){.data = models, .data_count = plan->count, .args = plan->arguments});
    covey_task task =
        COVEY_TASK(graph->kernel, .uses = uses, .use_count = plan->count, .args = plan->arguments,
                   .args_size = (1 + plan->count) * sizeof(word));
    task.priority = (int)draw(graph, 3) - 1;
    if (draw(graph, 4) == 0 || default_home(plan) != plan->home)
        task.home = COVEY_RANK(plan->home);
    restrict_task(graph, plan, &task);
    if (draw(graph, 2) || concerns(plan, graph->rank))
        graph_check(graph, covey_submit(graph->runtime, &task));
    else
        graph->tasks_left_out++;
}

static void step_task(struct graph *graph)
{
    static struct plan plan;
    plan.home = (int)draw(graph, (size_t)graph->rank_count);
    plan.count = 0;
    for (size_t tries = draw(graph, 7); tries > 0; tries--) {
        struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
        if (is_home_of(value, plan.home))
            add_use(graph, &plan, value);
    }
    submit(graph, &plan);
}

static void step_wide_task(struct graph *graph)
{
    static struct plan plan;
    plan.home = (int)draw(graph, (size_t)graph->rank_count);
    plan.count = 0;
    for (size_t i = BUSY_VALUES; i < graph->value_count; i++) {
        struct value *busy = &graph->values[draw(graph, BUSY_VALUES)];
        add_use(graph, &plan,
                i % 200 == 0 && is_home_of(busy, plan.home) ? busy : &graph->values[i]);
    }
    submit(graph, &plan);
}

static covey_access draw_access(struct graph *graph, const struct value *value, int *home)
{
    *home = (int)draw(graph, (size_t)graph->rank_count);
    *home = is_home_of(value, *home) ? *home : value->owner;
    covey_access access = COVEY_ACCESS(.mode = (covey_mode)draw_mode(graph));
    access.memory = (covey_memory)draw(graph, (size_t)graph->gpus[*home] + 1);
    if (draw(graph, 2) || *home != value->owner)
        access.home = COVEY_RANK(*home);
    return access;
}

/* A read that names no home is the owner's alone. */
static bool takes_part(const struct graph *graph, const struct value *value, covey_access access)
{
    bool is_local = access.mode == COVEY_MODE_READ && !access.home;
    return is_local ? value->owner == graph->rank : value->handle != NULL;
}

/* Tasks are submitted behind the hold before it is waited for. */
static void step_acquire(struct graph *graph)
{
    struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    int home;
    covey_access access = draw_access(graph, value, &home);
    covey_data before = value_copy_model(value);
    if (access.mode & COVEY_MODE_WRITE)
        value_scramble(graph, value->model);
    covey_data after = value_copy_model(value);
    covey_hold *hold = NULL;
    if (takes_part(graph, value, access))
        graph_check(graph, covey_acquire_start(value->handle, &access, &hold));
    for (size_t tasks = draw(graph, 12); tasks > 0; tasks--)
        step_task(graph);
    if (hold)
        graph_check(graph, covey_hold_wait(hold));
    const covey_data *data = covey_hold_data(hold);
    graph_expect(graph, (data != NULL) == (home == graph->rank), "only the home has a hold's data");
    if (data && (access.mode & COVEY_MODE_READ))
        value_compare(graph, before, *data);
    if (data && (access.mode & COVEY_MODE_WRITE))
        value_store(graph, after, *data);
    graph_check(graph, covey_release(hold));
    free(before.ptr);
    free(after.ptr);
}

static void step_prefetch(struct graph *graph)
{
    const struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    int home;
    covey_access access = draw_access(graph, value, &home);
    access.mode = COVEY_MODE_READ;
    if (takes_part(graph, value, access))
        graph_check(graph, covey_prefetch(value->handle, &access));
}

static void step_replace(struct graph *graph)
{
    struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    if (graph->retired_count == BUSY_VALUES)
        return;
    graph_check(graph, covey_handle_destroy(value->handle));
    graph->retired[graph->retired_count++] = *value;
    value_create(graph, value, false);
}

/* The new owner may have left out every task on the value so far. */
static void step_move(struct graph *graph)
{
    struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    int owner = (int)draw(graph, (size_t)graph->rank_count);
    if (!value->is_shared || owner == value->owner || graph->retired_count == BUSY_VALUES)
        return;
    graph_check(graph, covey_handle_move(value->handle, owner));
    graph->retired[graph->retired_count++] = *value;
    *value = (struct value){.handle = value->handle,
                            .is_shared = true,
                            .owner = owner,
                            .homes = value->homes | 1U << owner,
                            .model = value_copy_model(value)};
}

static void step_drop_copies(struct graph *graph)
{
    covey_handle *handle = graph->values[draw(graph, BUSY_VALUES)].handle;
    if (handle)
        graph_check(graph, covey_handle_drop_copies(handle));
}

/* The user's buffers must be up to date, and what the user then writes must be seen. */
static void step_wait(struct graph *graph)
{
    graph_check(graph, covey_wait(graph->runtime, COVEY_WAIT_DEFAULT));
    for (; graph->retired_count > 0; graph->retired_count--) {
        struct value *value = &graph->retired[graph->retired_count - 1];
        if (value->buffer.ptr)
            value_compare(graph, value->model, value->buffer);
        value_free(graph, value);
    }
    for (size_t i = 0; i < BUSY_VALUES; i++) {
        const struct value *value = &graph->values[i];
        if (value->buffer.ptr)
            value_compare(graph, value->model, value->buffer);
        if (!value->is_in_user_memory || draw(graph, 2))
            continue;
        value_scramble(graph, value->model);
        if (value->buffer.ptr)
            value_store(graph, value->model, value->buffer);
    }
}

static void step(struct graph *graph)
{
    size_t choice = draw(graph, 200);
    if (choice < 2)
        step_wait(graph);
    else if (choice < 3)
        graph_check(graph, covey_wait(graph->runtime, COVEY_WAIT_COMPLETION));
    else if (choice < 4)
        step_wide_task(graph);
    else if (choice < 8)
        step_replace(graph);
    else if (choice < 14)
        step_acquire(graph);
    else if (choice < 20)
        step_prefetch(graph);
    else if (choice < 24)
        step_move(graph);
    else if (choice < 27)
        step_drop_copies(graph);
    else
        step_task(graph);
}

static void check_by_acquire(const struct graph *graph, const struct value *value)
{
    covey_hold *hold;
    graph_check(graph, covey_acquire(value->handle, NULL, &hold));
    value_compare(graph, value->model, *covey_hold_data(hold));
    graph_check(graph, covey_release(hold));
}

void graph_run(struct graph *graph, int steps)
{
    graph->value_count = graph->seed % 3 == 0 ? VALUES : BUSY_VALUES;
    for (size_t i = 0; i < graph->value_count; i++)
        value_create(graph, &graph->values[i], i >= BUSY_VALUES);
    step_wide_task(graph);
    for (int i = 0; i < steps; i++)
        step(graph);
    step_wait(graph);
    for (size_t i = 0; i < graph->value_count; i++) {
        if (graph->values[i].owner == graph->rank)
            check_by_acquire(graph, &graph->values[i]);
        graph_check(graph, covey_handle_destroy(graph->values[i].handle));
    }
    graph_check(graph, covey_wait(graph->runtime, COVEY_WAIT_DEFAULT));
    for (size_t i = 0; i < graph->value_count; i++)
        value_free(graph, &graph->values[i]);
}
