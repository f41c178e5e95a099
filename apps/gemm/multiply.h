/* The tiled product as Covey tasks, and how large its tiles are. */
#ifndef APPS_GEMM_MULTIPLY_H
#define APPS_GEMM_MULTIPLY_H

#include "common/measure.h"
#include "gemm/product.h"

struct multiplication {
    covey_runtime *runtime;
    covey_kernel *kernel;
    const struct product *product;
};

/* Collective. The same on every rank, whatever workers each has. */
struct sides multiply_choose_tile(const covey_runtime *runtime, struct sides sides,
                                  struct grid grid);

/* Collective. Registers the kernel, and describes a run. `product` has been shared with the
 * runtime; it and `multiplication` must outlive the workload. */
outcome multiply_prepare(struct multiplication *multiplication, covey_runtime *runtime,
                         const struct product *product, struct workload *workload);

#endif
