/* Between a rank's models and the saved ones. */
#ifndef COVEY_NODE_MODEL_SAVED_H
#define COVEY_NODE_MODEL_SAVED_H

#include "base/model_store.h"
#include "node/kernel.h"

/* Before the kernel's first task, if models.load allows. Trouble costs a warning from rank 0. */
void saved_models_load(covey_kernel *kernel);

/* Once the workers have stopped: adds what they have learned, as far as memory lasts. */
void saved_models_collect(const struct node *node, covey_kind kind, struct model_table *table);

/* Where the models of the rank's workers of a kind are kept. False sets the error message. */
bool saved_models_folder(const struct node *node, covey_kind kind, char folder[PATH_MAX]);

#endif
