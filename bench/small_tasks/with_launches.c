/* The chain as bare kernel launches on one stream of each rank's first GPU. */
#include "small_tasks/link.h"
#include "small_tasks/runner.h"

#include <cuda_runtime_api.h>

static cudaError_t launch_all(const struct graph *graph, uint64_t *count, cudaStream_t stream)
{
    uint64_t *home = &graph->cells[0].value;
    cudaMemcpyAsync(count, home, sizeof *count, cudaMemcpyHostToDevice, stream);
    for (size_t task = 0; task < graph->tasks; task++)
        link_launch(count, stream);
    cudaMemcpyAsync(home, count, sizeof *count, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return cudaGetLastError();
}

static outcome run(struct session *session, double *seconds)
{
    void *count = NULL;
    cudaStream_t stream = NULL;
    cudaError_t error = cudaSetDevice(session->machine->gpus[0]);
    if (!error)
        error = cudaMalloc(&count, sizeof(uint64_t));
    if (!error)
        error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cores_enter(&session->machine->own);
    double start = job_clock_start();
    if (!error)
        error = launch_all(session->graph, count, stream);
    *seconds = job_clock_stop(start);
    cores_leave();
    if (stream)
        cudaStreamDestroy(stream);
    cudaFree(count);
    return job_agree(error ? FAILURE(OUTCOME_FAILED, "CUDA: %s", cudaGetErrorString(error))
                           : OUTCOME_OK);
}

const struct runner with_launches = {.run = run};
