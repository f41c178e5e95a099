/* Which queues' tasks a job depends on, through any chain of jobs. Each data remembers, for each
 * queue, the newest task that its next reader and its next writer must wait for. */
#ifndef COVEY_NODE_SHARING_LINEAGE_H
#define COVEY_NODE_SHARING_LINEAGE_H

#include "node/job.h"

/* Under the submission lock, once the job has its order and before its uses are queued. Tells the
 * arbiter what the job needs. */
void lineage_trace(struct job *job);

/* From any thread, as the data is freed. */
void lineage_free(struct data *data);

#endif
