/* A policy's workers are fixed while it is open, so a change opens the policies of the whole tree
 * anew. Those that are replaced go only once all the new ones are open. */
#include "node/sharing/membership.h"

#include <stdlib.h>

enum { MOST_GROUPS = 32 };

/* By a context's index. Those of other trees stay zero. */
struct draft {
    covey_scheduler *schedulers[COVEY_MAX_CONTEXTS];
    int offsets[COVEY_MAX_CONTEXTS];
};

void context_close_policy(covey_scheduler *scheduler)
{
    if (scheduler)
        scheduler_close(scheduler);
    free(scheduler);
}

static const covey_context *root_of(const covey_context *context)
{
    while (context->parent)
        context = context->parent;
    return context;
}

static bool append(struct roster *all, const struct roster *part)
{
    if (part->count <= 0)
        return true;
    struct place *places =
        realloc(all->places, (size_t)(all->count + part->count) * sizeof *places);
    if (!places)
        return false;
    all->places = places;
    int first_group = all->count ? places[all->count - 1].view.group + 1 : 0;
    for (int i = 0; i < part->count; i++) {
        places[all->count] = part->places[i];
        places[all->count++].view.group += first_group;
    }
    return true;
}

static bool gather(const struct contexts *contexts, int index, struct draft *draft,
                   struct roster *roster)
{
    const covey_context *context = contexts->all[index];
    bool has_memory = append(roster, &context->own);
    for (int child = index + 1; has_memory && child < contexts->count; child++) {
        if (contexts->all[child]->parent != context || !draft->schedulers[child])
            continue;
        draft->offsets[child] = roster->count;
        has_memory = append(roster, &draft->schedulers[child]->roster);
    }
    return has_memory;
}

/* Its children are in the draft. */
static covey_status open_policy(struct node *node, int index, struct draft *draft)
{
    const covey_context *context = node->contexts.all[index];
    struct roster roster = {0};
    bool has_memory = gather(&node->contexts, index, draft, &roster);
    if (has_memory && roster.count == 0) {
        free(roster.places);
        return COVEY_OK;
    }
    covey_scheduler *scheduler = has_memory ? calloc(1, sizeof *scheduler) : NULL;
    if (!scheduler) {
        free(roster.places);
        return FAIL(COVEY_ERROR_MEMORY, "there is no memory for it");
    }
    scheduler->roster = roster;
    draft->schedulers[index] = scheduler;
    if (roster.places[roster.count - 1].view.group >= MOST_GROUPS)
        return FAIL(COVEY_ERROR_ARGUMENT, "\"%.64s\" would have over %d GPUs and sets of CPUs",
                    context->name, MOST_GROUPS);
    return scheduler_open(scheduler, node, context->policy);
}

static void evict(covey_context *context, struct fifo *evicted)
{
    LIST_EACH (link, &context->queued) {
        list_remove(link);
        atomic_fetch_sub(&context->node->contexts.queued, 1);
        fifo_push(evicted, &CONTAINER(link, struct membership, in_context)->job->link);
    }
}

static void install(covey_context *context, covey_scheduler *scheduler, int offset)
{
    uint32_t memories = 0;
    for (int i = 0; scheduler && i < scheduler->roster.count; i++)
        memories |= memory_bit(scheduler->roster.places[i].view.memory);
    context_close_policy(context->scheduler);
    context->scheduler = scheduler;
    context->offset = offset;
    context->generation++;
    atomic_store(&context->memories, memories);
}

covey_status context_reopen_tree(covey_context *member, struct fifo *evicted)
{
    struct contexts *contexts = &member->node->contexts;
    const covey_context *root = root_of(member);
    struct draft draft = {0};
    covey_status status = COVEY_OK;
    for (int i = contexts->count - 1; !status && i >= 0; i--)
        if (root_of(contexts->all[i]) == root)
            status = open_policy(member->node, i, &draft);
    for (int i = 0; i < contexts->count; i++) {
        if (status || root_of(contexts->all[i]) != root) {
            context_close_policy(draft.schedulers[i]);
        } else {
            install(contexts->all[i], draft.schedulers[i], draft.offsets[i]);
            evict(contexts->all[i], evicted);
        }
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it thinks that the count may change. */
    return status;
}
