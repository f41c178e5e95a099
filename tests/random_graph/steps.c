/* The steps of a random program: acquires, waits, and handles that come, change and go. */
#include "random_graph/graph.h"

#include <stdlib.h>
#include <string.h>

static covey_access draw_access(struct graph *graph, const struct value *value, int *home)
{
    *home = (int)draw(graph, (size_t)graph->rank_count);
    *home = is_home_of(value, *home) ? *home : value->owner;
    covey_access access = COVEY_ACCESS(.mode = (covey_mode)(COVEY_MODE_READ + draw(graph, 3)));
    access.memory = (covey_memory)draw(graph, (size_t)graph->gpus[*home] + 1);
    bool may_be_spread = value->is_reducible && value->homes != 1U << value->owner;
    if (draw(graph, 2) || *home != value->owner || may_be_spread)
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
                            .is_reducible = value->is_reducible,
                            .model = value_copy_model(value)};
}

static void step_reshape(struct graph *graph)
{
    struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    if (graph->retired_count == BUSY_VALUES)
        return;
    graph->retired[graph->retired_count++] = *value;
    value_reshape(graph, value, draw(graph, 3));
}

static void step_drop_copies(struct graph *graph)
{
    covey_handle *handle = graph->values[draw(graph, BUSY_VALUES)].handle;
    if (handle)
        graph_check(graph, covey_handle_drop_copies(handle));
}

static void wait_for_tasks(struct graph *graph, covey_wait_mode mode)
{
    covey_status status = covey_wait(graph->runtime, mode);
    if (graph->owes_failure)
        graph_expect(graph, status == COVEY_ERROR_TASK && strstr(covey_error(), "it returned 7"),
                     status ? covey_error() : "a failure was not reported");
    else
        graph_check(graph, status);
    graph->owes_failure = false;
}

/* The user's buffers must be up to date, and what the user then writes must be seen. */
static void step_wait(struct graph *graph)
{
    wait_for_tasks(graph, COVEY_WAIT_DEFAULT);
    graph_expect(graph, graph->callbacks_made == graph->callbacks_due,
                 "a callback was lost or repeated");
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

static void check_by_acquire(const struct graph *graph, const struct value *value)
{
    covey_hold *hold;
    covey_status status = covey_acquire(value->handle, NULL, &hold);
    if (value->has_failed) {
        graph_expect(graph, status == COVEY_ERROR_TASK, "a value that has failed was acquired");
        return;
    }
    graph_check(graph, status);
    value_compare(graph, value->model, *covey_hold_data(hold));
    graph_check(graph, covey_release(hold));
}

/* Kernels fail among other tasks. Exactly what depends on them is lost, until it is written. */
static void step_failures(struct graph *graph)
{
    graph->failures = FAILURES_SPREADING;
    step_doomed_task(graph);
    for (size_t tasks = draw(graph, 40); tasks > 0; tasks--)
        (draw(graph, 12) ? step_task : step_doomed_task)(graph);
    bool is_examined = draw(graph, 2);
    if (is_examined)
        wait_for_tasks(graph, COVEY_WAIT_COMPLETION);
    for (size_t i = 0; is_examined && i < BUSY_VALUES; i++)
        if (graph->values[i].owner == graph->rank)
            check_by_acquire(graph, &graph->values[i]);
    for (size_t i = 0; i < BUSY_VALUES; i++)
        if (graph->values[i].has_failed)
            step_overwrite(graph, &graph->values[i]);
    graph->failures = FAILURES_OVER;
}

static void step(struct graph *graph)
{
    size_t choice = draw(graph, 200);
    if (choice < 2)
        step_wait(graph);
    else if (choice < 3)
        wait_for_tasks(graph, COVEY_WAIT_COMPLETION);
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
    else if (choice < 31)
        step_reshape(graph);
    else if (choice < 34)
        step_split(graph);
    else if (choice < 35)
        step_wait_for_event(graph);
    else if (choice < 37)
        step_wait_for_queue(graph);
    else if (choice < 39 && graph->seed % 5 < 3)
        step_failures(graph);
    else
        step_task(graph);
}

void graph_run(struct graph *graph, int steps)
{
    graph->value_count = graph->seed % 3 == 0 ? VALUES : BUSY_VALUES;
    for (size_t i = 0; i < graph->value_count; i++)
        value_create(graph, &graph->values[i], i >= BUSY_VALUES);
    sharing_open(graph);
    step_wide_task(graph);
    for (int i = 0; i < steps; i++) {
        if (i == steps - steps / 4)
            sharing_calm_down(graph);
        step(graph);
    }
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
