/* Each size of SM partition has models of its own, which hang on those of the whole GPU. */
#ifndef COVEY_NODE_MODEL_PARTITION_H
#define COVEY_NODE_MODEL_PARTITION_H

#include "node/model.h"

/* These two are for one thread at a time. The first creates the set if need be, and is NULL without
 * memory. The second gives the model a sibling for each size; the list may only grow. */
struct model_set *model_set_of_partition(struct model_set *whole, int sms);
void model_add_partitions(struct model *whole, const int *sizes, int count);

/* NULL if the partition came after the model's latest task. */
struct model *model_of_partition(const struct model *whole, int sms);

/* From its own timings, or else in proportion from another size's. */
double model_predict_partition(const struct model *whole, int sms, int all_sms, double work);

#endif
