/* A partial value, a scratch buffer and a callback's event each get a stand-in: a private handle of
 * the home that lasts for one submission. */
#include "expansion.h"
#include "cluster/reduction.h"
#include "cluster/route.h"
#include "event.h"
#include "node/chore.h"

static bool counts(const covey_use *use)
{
    return use->mode != COVEY_MODE_SCRATCH && use->handle->scope != SCOPE_PLACEHOLDER;
}

const covey_handle *expansion_find_repeat(const covey_task *task)
{
    const covey_handle *repeated = NULL;
    const covey_use *end = task->uses + task->use_count;
    for (const covey_use *use = task->uses; use != end; use++)
        use->handle->mode += counts(use);
    for (const covey_use *use = task->uses; use != end; use++)
        if (use->mode == COVEY_MODE_REDUCE && use->handle->mode > 1)
            repeated = use->handle;
    for (const covey_use *use = task->uses; use != end; use++)
        use->handle->mode = 0;
    return repeated;
}

static bool makes_partial(const struct expansion *expansion, const covey_use *use)
{
    return use->mode == COVEY_MODE_REDUCE && counts(use) &&
           !expansion->runtime->settings.node.reproducible;
}

static bool settle_reductions(const struct expansion *expansion)
{
    for (size_t i = 0; i < expansion->task.use_count; i++) {
        const covey_use *use = &expansion->task.uses[i];
        if (counts(use) && !(makes_partial(expansion, use) ? reduction_open(use->handle)
                                                           : reduction_close(use->handle)))
            return false;
    }
    return true;
}

static covey_handle *stand_in(struct expansion *expansion, struct data *data, enum form form)
{
    covey_handle *handle = &expansion->stand_ins[expansion->stand_in_count++];
    *handle = (covey_handle){.cluster = &expansion->runtime->cluster,
                             .data = data,
                             .scope = SCOPE_PRIVATE,
                             .owner = expansion->home,
                             .shape.form = form};
    return handle;
}

static covey_use write_new(struct expansion *expansion, struct shape shape, struct label label)
{
    covey_runtime *runtime = expansion->runtime;
    struct data *data = expansion->home == runtime->cluster.rank
                            ? data_create_empty(&runtime->node, shape, label)
                            : NULL;
    return (covey_use){stand_in(expansion, data, (enum form)shape.form), COVEY_MODE_WRITE};
}

static covey_use expand(struct expansion *expansion, covey_use use)
{
    if (use.mode == COVEY_MODE_SCRATCH) {
        struct shape shape = use.handle->shape;
        shape.form = FORM_SCRATCH;
        return write_new(expansion, shape, use.handle->label);
    }
    if (makes_partial(expansion, &use)) {
        struct data *partial =
            reduction_add(use.handle, signature_of_task(&expansion->task), expansion->home);
        return (covey_use){stand_in(expansion, partial, FORM_PLAIN), COVEY_MODE_COMMUTE};
    }
    return use.mode == COVEY_MODE_REDUCE ? (covey_use){use.handle, COVEY_MODE_UPDATE} : use;
}

static bool make_room(struct expansion *expansion)
{
    struct node *node = &expansion->runtime->node;
    const covey_task *task = &expansion->task;
    size_t stand_ins = 1;
    for (size_t i = 0; i < task->use_count; i++)
        stand_ins += !mode_is_plain(task->uses[i].mode);
    size_t uses = task->use_count + task->after_count + 2;
    expansion->size = uses * sizeof(covey_use) + stand_ins * sizeof(covey_handle);
    expansion->uses = pool_take(&node->pool, expansion->size);
    if (!expansion->uses)
        return false;
    expansion->stand_ins = (covey_handle *)(expansion->uses + uses);
    return pool_reserve(&node->pool, route_footprint(node, uses) + data_footprint(node) +
                                         stand_ins * reduction_add_footprint(node));
}

bool expansion_begin(struct expansion *expansion)
{
    covey_task *task = &expansion->task;
    if (!settle_reductions(expansion) || !make_room(expansion))
        return false;
    if (task->event)
        expansion->event =
            event_create(expansion->runtime, task->kernel, expansion->home, expansion->is_shared);
    if (task->event && !expansion->event)
        return false;
    covey_use *next = expansion->uses;
    for (size_t i = 0; i < task->use_count; i++)
        *next++ = expand(expansion, task->uses[i]);
    for (size_t i = 0; i < task->after_count; i++)
        if (task->after[i])
            *next++ = (covey_use){&task->after[i]->handle, COVEY_MODE_READ};
    if (expansion->event)
        *next++ = (covey_use){&expansion->event->handle, COVEY_MODE_WRITE};
    if (task->callback)
        *next++ = write_new(expansion, EVENT_SHAPE, label_of_event());
    task->uses = expansion->uses;
    task->use_count = (size_t)(next - expansion->uses);
    return true;
}

void expansion_end(struct expansion *expansion, bool is_routed)
{
    const covey_task *task = &expansion->task;
    for (size_t i = 0; i < expansion->stand_in_count; i++) {
        const covey_handle *handle = &expansion->stand_ins[i];
        if (!handle->data || handle->shape.form == FORM_PLAIN)
            continue;
        if (is_routed && handle->shape.form == FORM_EVENT)
            chore_call_back(handle->data, task->callback, task->callback_user);
        data_drop(handle->data);
    }
    if (expansion->event && is_routed)
        *task->event = expansion->event;
    else if (expansion->event)
        event_free(expansion->event);
    if (expansion->uses)
        pool_give(&expansion->runtime->node.pool, expansion->uses, expansion->size);
}
