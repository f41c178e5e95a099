/* The part of the device interface that loads functions from files and launches them. */
#ifndef COVEY_CUDA_FUNCTION_H
#define COVEY_CUDA_FUNCTION_H

#include "node/device.h"

covey_status cuda_function_load(const char *file, const char *name,
                                struct device_function *function);
void cuda_function_unload(struct device_function *function);
covey_status cuda_function_launch(void *stream, const struct device_function *function,
                                  const covey_geometry *geometry, void **values);

#endif
