/* A real GPU. */
#include "cuda/driver.h"
#include "cuda/transport.h"
#include "runtime/harness.h"
#include "trace/backend.h"

#include <cuda_runtime_api.h>

bool backend_choose(void)
{
    struct device_identity identities[MAX_DEVICES];
    driver = &cuda_driver;
    transport = &nccl_transport;
    return cuda_driver.list(identities) > 0;
}

int backend_launch(const covey_call *call)
{
    const covey_data *last = &call->data[call->data_count - 1];
    return (int)cudaMemsetAsync(last->ptr, 1, last->rows * last->element_size, call->stream);
}
