/* The kinds of device that the random graph runs on. */
#ifndef TESTS_RANDOM_GRAPH_BACKEND_H
#define TESTS_RANDOM_GRAPH_BACKEND_H

#include <covey/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

int compute_on_cpu(const covey_call *call);
int compute_interruptibly(const covey_call *call); /* Only for a call that Covey makes. */

/* The context of these kernels points to their bias. */
int combine_on_cpu(const covey_call *call);
int fill_with_bias(const covey_call *call);

/* In a build without CUDA these are never called, since no GPU is found. */
int compute_on_cuda(const covey_call *call);
int combine_on_cuda(const covey_call *call);
void copy_with_cuda(void *to, const void *from, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
