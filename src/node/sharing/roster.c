/* Turns the workers that a spec names into places, with bays for those that need them. */
#include "node/gpu.h"
#include "node/sharing/bay.h"

#include <stdlib.h>

enum { MOST_STREAMS = 32 };

static covey_status check_list(const int *numbers, size_t count, int existing, const char *kind)
{
    if (count && !numbers)
        return FAIL(COVEY_ERROR_ARGUMENT, "its list of %zu %ss is NULL", count, kind);
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] < 0 || numbers[i] >= existing)
            return FAIL(COVEY_ERROR_ARGUMENT, "it names %s %d, but the rank has %d %ss", kind,
                        numbers[i], existing, kind);
        for (size_t j = 0; j < i; j++)
            if (numbers[j] == numbers[i])
                return FAIL(COVEY_ERROR_ARGUMENT, "it names %s %d twice", kind, numbers[i]);
    }
    return COVEY_OK;
}

static covey_status check(const struct node *node, const covey_context_spec *spec)
{
    if (spec->streams < 0 || spec->streams > MOST_STREAMS)
        return FAIL(COVEY_ERROR_ARGUMENT, "`streams` must be from 0 to %d", MOST_STREAMS);
    if (spec->sms < 0)
        return FAIL(COVEY_ERROR_ARGUMENT, "`sms` is negative");
    if ((spec->streams || spec->sms) && !spec->gpu_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "it has `%s`, but no GPU", spec->sms ? "sms" : "streams");
    covey_status status = check_list(spec->cpus, spec->cpu_count, node->cpu_count, "CPU worker");
    return status ? status : check_list(spec->gpus, spec->gpu_count, node->gpu_count, "GPU");
}

static covey_status add_gpu(struct node *node, const covey_context *owner,
                            const covey_context_spec *spec, covey_memory memory,
                            struct roster *roster)
{
    struct worker *worker = node_gpu_worker(node, memory);
    struct place place = {worker->view, worker, NULL};
    if (spec->streams || spec->sms) {
        covey_status status = bay_create(node, memory, owner, spec->streams, spec->sms, &place.bay);
        if (status)
            return status;
        place.view.sms = spec->sms ? place.bay->sms : place.view.sms;
    }
    place.view.group = roster->count ? roster->places[roster->count - 1].view.group + 1 : 0;
    roster->places[roster->count++] = place;
    return COVEY_OK;
}

covey_status roster_create(struct node *node, const covey_context *owner,
                           const covey_context_spec *spec, struct roster *roster)
{
    covey_status status = check(node, spec);
    if (status)
        return status;
    *roster =
        (struct roster){calloc(spec->cpu_count + spec->gpu_count + 1, sizeof(struct place)), 0};
    if (!roster->places)
        return FAIL(COVEY_ERROR_MEMORY, "there is no memory for it");
    for (size_t i = 0; i < spec->cpu_count; i++) {
        struct worker *worker = node->workers[spec->cpus[i]];
        roster->places[roster->count++] = (struct place){worker->view, worker, NULL};
    }
    for (size_t i = 0; !status && i < spec->gpu_count; i++)
        status = add_gpu(node, owner, spec, COVEY_GPU(spec->gpus[i]), roster);
    if (status)
        roster_free(node, roster);
    return status;
}

void roster_free(const struct node *node, struct roster *roster)
{
    for (int i = 0; i < roster->count; i++)
        bay_free(node, roster->places[i].bay);
    free(roster->places);
}

static void note_size(struct node *node, int sms)
{
    struct contexts *contexts = &node->contexts;
    spin_lock(&node->submission);
    int index = 0;
    while (index < contexts->size_count && contexts->sizes[index] != sms)
        index++;
    if (index == contexts->size_count && index < MAX_SM_GROUPS)
        contexts->sizes[contexts->size_count++] = sms;
    spin_unlock(&node->submission);
}

void roster_commit(struct node *node, const struct roster *roster, struct roster *old)
{
    for (const struct place *place = roster->places; place != roster->places + roster->count;
         place++) {
        if (place_partition_sms(place))
            note_size(node, place->bay->sms);
        if (place->bay)
            gpu_post_bay(node_gpu(node, place->view.memory), place->bay);
    }
    for (int i = 0; i < old->count; i++)
        if (old->places[i].bay)
            gpu_retire_bay(node_gpu(node, old->places[i].view.memory), old->places[i].bay);
    free(old->places);
}
