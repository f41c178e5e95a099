/* The kernels of a rank, and the resources that they ask for while they run. */
#ifndef COVEY_NODE_KERNEL_H
#define COVEY_NODE_KERNEL_H

#include "base/model_table.h"
#include "node/model.h"

#include <covey/kernel.h>

struct node;

/* Exactly one is set. */
struct gpu_implementation {
    covey_function *function;
    struct kernel_file *file;
};

struct covey_kernel {
    struct node *node;
    covey_kernel_spec spec; /* Without its implementations, which are below. */
    uint64_t hash;          /* Of its name, by which other ranks know it. */
    struct model_set models;
    covey_function *cpu[COVEY_MAX_IMPLEMENTATIONS];
    struct gpu_implementation gpu[COVEY_MAX_IMPLEMENTATIONS];
    int counts[SIDES];
    char implementation_names[SIDES][COVEY_MAX_IMPLEMENTATIONS][IMPLEMENTATION_NAME_CAPACITY];
    bool has_damaged_models[SIDES];
    covey_kernel *older; /* Among the movable ones. */
    char name[];
};

/* The resources of one CPU worker or GPU stream. Zero is empty. */
struct resources {
    struct resource *first;
};

/* What lies behind every covey_call. */
struct invocation {
    covey_call call;
    struct resources *resources;
    struct job *job;             /* On a CPU. */
    struct operation *operation; /* On a GPU. */
    int interrupts;              /* How often it has asked for one there, or been stopped here. */
};

/* All but the call. Clearing the whole would take an instruction that starts slowly. */
static inline void invocation_begin(struct invocation *invocation, struct resources *resources,
                                    struct job *job)
{
    invocation->resources = resources;
    invocation->job = job;
    invocation->operation = NULL;
    invocation->interrupts = 0;
}

/* Whether it has an implementation for that kind of worker. */
static inline bool kernel_suits(const covey_kernel *kernel, covey_kind kind)
{
    return kernel->counts[side_of(kind)] > 0;
}

/* Takes the submission lock. */
covey_status kernel_create(struct node *node, const covey_kernel_spec *spec, covey_kernel **result);
void kernel_free(void *pointer);

void resources_free(struct resources *resources);

#endif
