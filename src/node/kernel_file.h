/* A kernel's implementation that is a device function in a file. */
#ifndef COVEY_NODE_KERNEL_FILE_H
#define COVEY_NODE_KERNEL_FILE_H

#include <covey/kernel.h>

struct kernel_file;
struct node;

/* Loads the function on each of the rank's GPUs. Without any, it does not look at the file. */
covey_status kernel_file_open(const struct node *node, const covey_implementation *spec,
                              struct kernel_file **result);

/* Accepts NULL. */
void kernel_file_close(struct kernel_file *file);

/* On the thread of the GPU with that memory. What `configure` returns goes to `result`. */
covey_status kernel_file_launch(const struct kernel_file *file, covey_memory memory,
                                const covey_call *call, int *result);

#endif
