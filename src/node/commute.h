/* Commutative updates of a data are granted together, and then take turns. */
#ifndef COVEY_NODE_COMMUTE_H
#define COVEY_NODE_COMMUTE_H

#include "node/job.h"

/* For a job whose uses are granted. If it cannot have its turn now, job_start follows later. */
bool commute_take_turn(struct job *job);

void commute_end_turn(struct data *data);

#endif
