/* The driver's calls for sharing a GPU: partitions, gates and words. See node/device.h. */
#ifndef COVEY_CUDA_SHARING_H
#define COVEY_CUDA_SHARING_H

#include "node/device.h"

bool cuda_has_gates(int ordinal);
covey_status cuda_gate(void *stream, const void *word);
covey_status cuda_write(void *stream, uint64_t *word, uint64_t value);
covey_status cuda_stream_locate(void *stream, int *ordinal);

covey_status cuda_split(int ordinal, bool keeps_clusters, struct device_split *split);
covey_status cuda_partition_create(int ordinal, const struct device_split *split,
                                   const bool groups[MAX_SM_GROUPS], void **partition);
void cuda_partition_destroy(void *partition);
covey_status cuda_partition_stream(void *partition, int priority, void **stream);

#endif
