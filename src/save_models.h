/* Saving what the ranks have learned. */
#ifndef COVEY_SRC_SAVE_MODELS_H
#define COVEY_SRC_SAVE_MODELS_H

#include <mpi.h>

struct node;

/* Collective, once the workers have stopped. Trouble costs a warning. */
void save_models(const struct node *node, MPI_Comm comm);

#endif
