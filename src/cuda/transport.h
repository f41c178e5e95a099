/* The device transport for CUDA GPUs. In a build without NCCL it cannot be claimed. */
#ifndef COVEY_CUDA_TRANSPORT_H
#define COVEY_CUDA_TRANSPORT_H

#include "cluster/transport.h"

extern const struct device_transport nccl_transport;

#endif
