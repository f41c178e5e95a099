/* The kernels of a rank, and the resources that they ask for while they run. */
#ifndef COVEY_NODE_KERNEL_H
#define COVEY_NODE_KERNEL_H

#include "node/model.h"

#include <covey/kernel.h>

struct node;

struct covey_kernel {
    struct node *node;
    covey_kernel_spec spec;
    uint64_t hash; /* Of its name, by which other ranks know it. */
    struct model_set models;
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
};

/* Takes the submission lock. */
covey_status kernel_create(struct node *node, const covey_kernel_spec *spec, covey_kernel **result);
void kernel_free(void *kernel);

void resources_free(struct resources *resources);

#endif
