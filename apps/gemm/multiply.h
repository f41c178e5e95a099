/* The tiled product as Covey tasks. */
#ifndef APPS_GEMM_MULTIPLY_H
#define APPS_GEMM_MULTIPLY_H

#include "common/measure.h"
#include "gemm/product.h"

struct multiplication {
    covey_runtime *runtime;
    covey_kernel *kernel;
    const struct product *product;
    size_t pool_bytes;
    covey_array *corner; /* NULL, or where the first tiles of A*B go before `sum` adds them to C. */
    covey_kernel *sum;
};

/* Collective. Registers the kernel, and describes a run. `product` has been shared with the
 * runtime; it and `multiplication` must outlive the workload. */
outcome multiply_prepare(struct multiplication *multiplication, covey_runtime *runtime,
                         const struct product *product, struct workload *workload);

#endif
