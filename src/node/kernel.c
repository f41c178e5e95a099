/* Registers kernels by name, and keeps their resources. */
#include "node/kernel.h"
#include "base/hash.h"
#include "node/node.h"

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
    if (!spec->cpu && !spec->cuda)
        return FAIL(COVEY_ERROR_ARGUMENT, "kernel \"%s\" has neither a cpu nor a cuda function",
                    spec->name);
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
    kernel->models.work_is_flops = spec->work != NULL;
    status = enlist(node, kernel);
    if (status)
        free(kernel);
    else
        *result = kernel;
    return status;
}

void kernel_free(void *kernel)
{
    model_set_free(&((covey_kernel *)kernel)->models);
    free(kernel);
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
