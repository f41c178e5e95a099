/* The other copies of the CUDA runtime in the process, which programs have linked statically. */
#ifndef COVEY_CUDA_RUNTIMES_H
#define COVEY_CUDA_RUNTIMES_H

#include <cuda_runtime_api.h>

/* As cudaGetLastError, in all of them and in Covey's own. */
cudaError_t cuda_take_last_error(void);

#endif
