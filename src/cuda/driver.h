/* The device driver for CUDA GPUs. In a build without CUDA it lists no devices. */
#ifndef COVEY_CUDA_DRIVER_H
#define COVEY_CUDA_DRIVER_H

#include "node/device.h"

extern const struct device_driver cuda_driver;

#endif
