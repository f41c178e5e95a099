/* Registers kernels by name, and keeps their resources. */
#include "node/kernel.h"
#include "base/graveyard.h"
#include "base/hash.h"
#include "base/trace_json.h"
#include "node/kernel_file.h"
#include "node/model_saved.h"
#include "node/node.h"
#include "spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct resource {
    struct resource *next;
    void *value;
    void (*destroy)(void *value);
    char name[];
};

static covey_status check(const covey_kernel_spec *spec)
{
    if (!spec->name || !spec->name[0])
        return FAIL(COVEY_ERROR_ARGUMENT, "a kernel needs a name");
    if (!trace_accepts_name(spec->name))
        return FAIL(COVEY_ERROR_ARGUMENT, "the name of kernel \"%s\" is not UTF-8", spec->name);
    if (!spec->cpu && !spec->cuda && !spec->implementation_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "kernel \"%s\" has neither a cpu nor a cuda function",
                    spec->name);
    return COVEY_OK;
}

static covey_status check_implementation(const covey_implementation *spec)
{
    if ((spec->cpu != NULL) + (spec->cuda != NULL) + (spec->file != NULL) != 1)
        return FAIL(COVEY_ERROR_ARGUMENT, "it needs exactly one of cpu, cuda and file");
    if (spec->file && (!spec->symbol || !spec->symbol[0]))
        return FAIL(COVEY_ERROR_ARGUMENT, "it has a file, but names no function in it");
    if (!spec->file && (spec->symbol || spec->configure ||
                        memcmp(&spec->geometry, &(covey_geometry){0}, sizeof spec->geometry) != 0))
        return FAIL(COVEY_ERROR_ARGUMENT, "function, geometry and configure go only with a file");
    if (spec->name && (!spec->name[0] || strlen(spec->name) >= IMPLEMENTATION_NAME_CAPACITY ||
                       !trace_accepts_name(spec->name)))
        return FAIL(COVEY_ERROR_ARGUMENT, "its name must be 1 to %d bytes of UTF-8",
                    IMPLEMENTATION_NAME_CAPACITY - 1);
    return COVEY_OK;
}

static covey_status name_implementation(covey_kernel *kernel, enum side side, const char *given)
{
    int index = kernel->counts[side];
    if (index == COVEY_MAX_IMPLEMENTATIONS)
        return FAIL(COVEY_ERROR_ARGUMENT, "a kind of worker can have at most %d implementations",
                    COVEY_MAX_IMPLEMENTATIONS);
    char *name = kernel->implementation_names[side][index];
    if (given)
        snprintf(name, IMPLEMENTATION_NAME_CAPACITY, "%s", given);
    else
        snprintf(name, IMPLEMENTATION_NAME_CAPACITY, "%d", index + 1);
    for (int i = 0; i < index; i++)
        if (spelling_compare(kernel->implementation_names[side][i], name) == 0)
            return FAIL(COVEY_ERROR_ARGUMENT, "another of its kind is named \"%s\" too", name);
    return COVEY_OK;
}

static covey_status add_implementation(covey_kernel *kernel, const covey_implementation *given)
{
    covey_implementation spec;
    covey_status status = given ? read_options(&spec, sizeof spec, given, "covey_implementation")
                                : (covey_status)FAIL(COVEY_ERROR_ARGUMENT, "it is NULL");
    if (!status)
        status = check_implementation(&spec);
    if (status)
        return status;
    enum side side = spec.cpu ? SIDE_CPU : SIDE_GPU;
    status = name_implementation(kernel, side, spec.name);
    if (status)
        return status;
    int index = kernel->counts[side]++;
    if (spec.file) {
        atomic_fetch_add(&kernel->node->queues.blocked_calls, 1);
        status = kernel_file_open(kernel->node, &spec, &kernel->gpu[index].file);
        atomic_fetch_sub(&kernel->node->queues.blocked_calls, 1);
    } else if (spec.cpu) {
        kernel->cpu[index] = spec.cpu;
    } else {
        kernel->gpu[index].function = spec.cuda;
    }
    return status;
}

static covey_status add_implementations(covey_kernel *kernel, const covey_kernel_spec *spec)
{
    /* These two come first, so nothing can be wrong with them. */
    if (spec->cpu)
        add_implementation(kernel, &COVEY_IMPLEMENTATION(.cpu = spec->cpu));
    if (spec->cuda)
        add_implementation(kernel, &COVEY_IMPLEMENTATION(.cuda = spec->cuda));
    for (size_t i = 0; i < spec->implementation_count; i++) {
        covey_status status =
            add_implementation(kernel, spec->implementations ? spec->implementations[i] : NULL);
        if (status)
            return FAIL(status, "implementations[%zu] of kernel \"%.100s\" on rank %d: %s", i,
                        kernel->name, kernel->node->config.rank, covey_error());
    }
    return COVEY_OK;
}

/* In a reproducible run the models know only the first implementations, and so choose no other. */
static covey_status open_models(covey_kernel *kernel)
{
    bool is_reproducible = kernel->node->config.settings->node.reproducible;
    int counts[SIDES];
    for (int side = 0; side < SIDES; side++)
        counts[side] = is_reproducible ? kernel->counts[side] > 0 : kernel->counts[side];
    if (!model_set_open(&kernel->models, counts, kernel->spec.work != NULL))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for kernel \"%s\"", kernel->name);
    saved_models_load(kernel);
    return COVEY_OK;
}

static covey_status enlist(struct node *node, covey_kernel *kernel)
{
    covey_status status = COVEY_OK;
    spin_lock(&node->submission);
    if (map_find(&node->kernels, kernel->hash))
        status = FAIL(COVEY_ERROR_ARGUMENT, "there is already a kernel \"%s\"", kernel->name);
    else if (!map_add(&node->kernels, kernel->hash, kernel))
        status = FAIL(COVEY_ERROR_MEMORY, "no memory for kernel \"%s\"", kernel->name);
    spin_unlock(&node->submission);
    return status;
}

covey_status kernel_create(struct node *node, const covey_kernel_spec *spec, covey_kernel **result)
{
    covey_status status = check(spec);
    if (status)
        return status;
    size_t size = strlen(spec->name) + 1;
    covey_kernel *kernel = malloc(sizeof *kernel + size);
    if (!kernel)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for kernel \"%s\"", spec->name);
    *kernel = (covey_kernel){.node = node, .spec = *spec, .hash = hash_text(spec->name)};
    kernel->spec.name = memcpy(kernel->name, spec->name, size);
    kernel->spec.implementations = NULL;
    status = add_implementations(kernel, spec);
    if (!status)
        status = open_models(kernel);
    if (!status)
        status = enlist(node, kernel);
    if (status)
        kernel_free(kernel);
    else
        *result = kernel;
    return status;
}

void kernel_free(void *pointer)
{
    covey_kernel *kernel = pointer;
    for (int i = 0; i < kernel->counts[SIDE_GPU]; i++)
        kernel_file_close(kernel->gpu[i].file);
    model_set_free(&kernel->models);
    kernel->node = NULL;
    graveyard_bury(kernel, sizeof *kernel);
}

static void *create_resource(const struct invocation *invocation, const covey_resource *spec)
{
    size_t size = strlen(spec->name) + 1;
    struct resource *resource = malloc(sizeof *resource + size);
    void *value = resource ? spec->create(&invocation->call) : NULL;
    if (!value) {
        free(resource);
        return NULL;
    }
    *resource = (struct resource){invocation->resources->first, value, spec->destroy};
    memcpy(resource->name, spec->name, size);
    invocation->resources->first = resource;
    return value;
}

void *covey_call_resource(const covey_call *call, const covey_resource *resource)
{
    const struct invocation *invocation = (const struct invocation *)call;
    covey_resource spec;
    if (!call || !invocation->resources ||
        read_options(&spec, sizeof spec, resource, "covey_resource") || !spec.name || !spec.create)
        return NULL;
    for (struct resource *known = invocation->resources->first; known; known = known->next)
        if (strcmp(known->name, spec.name) == 0)
            return known->value;
    return create_resource(invocation, &spec);
}

void resources_free(struct resources *resources)
{
    while (resources->first) {
        struct resource *resource = resources->first;
        resources->first = resource->next;
        if (resource->destroy)
            resource->destroy(resource->value);
        free(resource);
    }
}
