/* Tasks as NVTX ranges, which Nsight shows. */
#ifndef COVEY_CUDA_NVTX_H
#define COVEY_CUDA_NVTX_H

#include "base/profiler.h"

/* NULL unless a tool that takes ranges has started the process. */
const struct profiler *nvtx_profiler(void);

#endif
