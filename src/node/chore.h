/* Tasks that Covey submits for its own ends, straight on data. Each call is under the submission
 * lock, with chore_footprint reserved. */
#ifndef COVEY_NODE_CHORE_H
#define COVEY_NODE_CHORE_H

#include "node/task.h"

covey_status chore_create_kernels(struct node *node);

size_t chore_footprint(void);

/* A task of one of the program's kernels, without arguments. */
void chore_run(covey_kernel *kernel, const struct use *uses, size_t use_count);

void chore_clear(struct data *data);

/* Writes `to` with the elements that `from` has too, and zeros for the others. */
void chore_resize(struct data *to, struct data *from);

/* Copy the block of `whole` that begins at this element, to and from a piece of its size. */
void chore_cut(struct data *piece, struct data *whole, size_t row, size_t column);
void chore_paste(struct data *piece, struct data *whole, size_t row, size_t column);

/* Calls back after the task that writes `event`, which nothing else uses. */
void chore_call_back(struct data *event, covey_callback *callback, void *context);

#endif
