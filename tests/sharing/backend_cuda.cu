/* The backend on a real GPU. */
#include "sharing/backend.h"

#include <covey/cublas.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 512, THREADS = 256 };

static board *shared_board;
static char *matrices;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static __device__ void await_release(volatile board *board)
{
    board->is_waiting = 1;
    while (!board->is_released)
        __nanosleep(10000);
}

static __global__ void tick_kernel(board *board, tick tick, int64_t *values, size_t count)
{
    if (tick.waits && threadIdx.x == 0)
        await_release(board);
    __syncthreads();
    for (size_t i = threadIdx.x; i < count; i += THREADS)
        values[i]++;
    if (threadIdx.x == 0)
        board->ticks[atomicAdd(&board->tick_count, 1) % MOST_TICKS] = tick.id;
}

static __global__ void block_kernel(covey_interrupt interrupt, board *board, int64_t *values,
                                    bool is_second)
{
    uint3 block;
    if (!covey_next_block(interrupt, &block) || threadIdx.x > 0)
        return;
    const unsigned index = (block.z * gridDim.y + block.y) * gridDim.x + block.x;
    if (!is_second && index >= BLOCKS / 2)
        await_release(board);
    values[index] += is_second ? 10 * (values[BLOCKS - 1 - index] % 10) : 1;
}

static __global__ void census_kernel(int *sms)
{
    unsigned sm = 0;
    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    sms[sm % MOST_SMS] = 1;
    __nanosleep(20000);
}

static cudaStream_t stream_of(const covey_call *call)
{
    return static_cast<cudaStream_t>(call->stream);
}

static int launch_tick(const covey_call *call)
{
    const covey_data *last = call->data_count ? &call->data[call->data_count - 1] : nullptr;
    tick_kernel<<<1, THREADS, 0, stream_of(call)>>>(
        shared_board, *static_cast<const tick *>(call->args),
        last ? static_cast<int64_t *>(last->ptr) : nullptr, last ? last->rows : 0);
    return 0;
}

static int launch_blocks(const covey_call *call)
{
    for (int launch = 0; launch < 2; launch++)
        block_kernel<<<dim3(100, 50, BLOCKS / 5000), THREADS, 0, stream_of(call)>>>(
            covey_call_interrupt(call), shared_board, static_cast<int64_t *>(call->data[0].ptr),
            launch == 1);
    return 0;
}

static int launch_census(const covey_call *call)
{
    census_kernel<<<4000, THREADS, 0, stream_of(call)>>>(
        shared_board->sms[*static_cast<const int *>(call->args)]);
    return 0;
}

/* In half precision, for which cuBLAS wants larger clusters than for doubles. */
static int multiply(cublasHandle_t handle)
{
    const float one = 1;
    return static_cast<int>(cublasGemmEx(
        handle, CUBLAS_OP_T, CUBLAS_OP_N, ORDER, ORDER, ORDER, &one, matrices, CUDA_R_16F, ORDER,
        matrices, CUDA_R_16F, ORDER, &one, matrices + size_t{2} * ORDER * ORDER, CUDA_R_16F, ORDER,
        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static int launch_library(const covey_call *call)
{
    return multiply(covey_cublas(call));
}

static void start_library()
{
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    require(cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS);
}

static board *open_board()
{
    cudaFuncAttributes attributes;
    require(!cudaFuncGetAttributes(&attributes, tick_kernel) &&
            !cudaFuncGetAttributes(&attributes, block_kernel) &&
            !cudaFuncGetAttributes(&attributes, census_kernel) &&
            !cudaMallocHost(&shared_board, sizeof *shared_board) &&
            !cudaMalloc(&matrices, size_t{4} * ORDER * ORDER));
    memset(shared_board, 0, sizeof *shared_board);
    return shared_board;
}

static void close_board(board *board)
{
    require(!cudaFreeHost(board) && !cudaFree(matrices));
}

static void *create_stream()
{
    cudaStream_t stream = nullptr;
    require(!cudaStreamCreate(&stream));
    return stream;
}

static void destroy_stream(void *stream)
{
    require(!cudaStreamDestroy(static_cast<cudaStream_t>(stream)));
}

static void *allocate()
{
    void *memory = nullptr;
    require(!cudaMalloc(&memory, size_t{4} << 20));
    return memory;
}

static void release(void *memory)
{
    require(!cudaFree(memory));
}

static const test_backend backend = {open_board,    close_board,   create_stream, destroy_stream,
                                     allocate,      release,       start_library, launch_tick,
                                     launch_blocks, launch_census, launch_library};

const test_backend *const backend_on_cuda = &backend;
