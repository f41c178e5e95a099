/* Kernels: named functions that tasks run, with implementations for each kind of worker. */
#ifndef COVEY_KERNEL_H
#define COVEY_KERNEL_H

#include <covey/status.h>

/* What a kernel is given, valid while it runs. Later releases may append fields. */
typedef struct covey_call {
    const covey_data *data; /* One for each of the task's uses, in this worker's memory. */
    size_t data_count;
    const void *args; /* The task's copy of its arguments, aligned as by malloc. */
    size_t args_size;
    void *user;   /* The kernel's own, on the rank that runs it. */
    void *stream; /* On a GPU, the cudaStream_t to launch on. Otherwise NULL. */
    int worker;
    uint64_t resume_at; /* 0, or what covey_call_should_stop was told as it interrupted the task. */
} covey_call;

/* Returns 0, or a code of its own that fails the task. It must not throw. A CUDA implementation
 * runs on the host with its GPU current: it launches on call->stream and returns without waiting.
 */
typedef int covey_function(const covey_call *call);

/* How a CUDA function is launched. A zero among the y and z counts means 1. */
typedef struct covey_geometry {
    size_t grid[3];      /* Blocks. Default: along x, a thread for each element of the first use. */
    size_t block[3];     /* Threads. Default: 256 along x. */
    size_t shared_bytes; /* Of dynamic shared memory, for each block. */
    size_t reserved[5];
} covey_geometry;

/* One way to run a kernel. It has exactly one of `cpu`, `cuda` and `file`. */
typedef struct covey_implementation {
    size_t size;
    const char *name; /* In saved models; at most 31 bytes. Default: its number within its kind. */
    covey_function *cpu;
    covey_function *cuda;
    /* A PTX, cubin or fatbin file, and the symbol of a __global__ function in it. Only a rank with
     * a GPU reads it. The function takes a pointer or a covey_data for each of the task's uses, and
     * then the task's arguments: whole, or as a parameter for each member of their struct. */
    const char *file;
    const char *symbol;
    covey_geometry geometry;
    /* Optional: changes `geometry`, its defaults filled in, for one task; grid[0] = 0 launches
     * nothing. It runs on the host, and returns as a covey_function does. */
    int (*configure)(const covey_call *call, covey_geometry *geometry);
} covey_implementation;

#define COVEY_MAX_IMPLEMENTATIONS 16 /* For each kind of worker. */

typedef struct covey_kernel_spec {
    size_t size;
    const char *name; /* Required, unique in the runtime, and the same on every rank. */
    covey_function *cpu;
    covey_function *cuda;
    /* Optional: a task's floating-point operations, from its shapes and arguments (every `ptr` is
     * NULL). Lets the models judge a shape before they have timed it. It must not call Covey. */
    double (*work)(const covey_call *call);
    void *user;
    bool is_movable; /* It touches only its handles and its arguments, so any rank may run it. */
    /* Further ones, which count after `cpu` and `cuda`. Covey learns which of a kind is fastest for
     * each shape of data; with node.reproducible it runs only the first. */
    const covey_implementation *const *implementations;
    size_t implementation_count;
    /* Optional, and called as `work` is. Tasks of equal shapes and different categories are timed
     * apart, and so may get different workers and implementations. */
    uint64_t (*category)(const covey_call *call);
} covey_kernel_spec;

#define COVEY_KERNEL(...) ((covey_kernel_spec){.size = sizeof(covey_kernel_spec), __VA_ARGS__})

/* COVEY_KERNEL(.name = "k", .cpu = f, COVEY_IMPLEMENTATIONS(&COVEY_IMPLEMENTATION(.cpu = g))) */
#define COVEY_IMPLEMENTATION(...)                                                                  \
    ((covey_implementation){.size = sizeof(covey_implementation), __VA_ARGS__})
#define COVEY_IMPLEMENTATIONS(...)                                                                 \
    .implementations = (const covey_implementation *const[]){__VA_ARGS__},                         \
    .implementation_count = sizeof((const covey_implementation *const[]){__VA_ARGS__}) /           \
                            sizeof(covey_implementation *)

/* Local, from any thread. Reads the kernel's files and saved models. It lives until close. */
COVEY_API covey_status covey_kernel_create(covey_runtime *runtime, const covey_kernel_spec *spec,
                                           covey_kernel **kernel);

/* Something that kernels need once for each GPU stream or CPU worker, such as a library handle. */
typedef struct covey_resource {
    size_t size;
    const char *name;                        /* Resources of one name are the same resource. */
    void *(*create)(const covey_call *call); /* NULL means failure. */
    void (*destroy)(void *value);            /* Optional; called at close. */
} covey_resource;

/* Inside a kernel: the resource of this stream or CPU worker, created on first use, or NULL. */
COVEY_API void *covey_call_resource(const covey_call *call, const covey_resource *resource);

/* Each statically linked CUDA runtime, which is nvcc's default, keeps the errors of its launches to
 * itself. So every CUDA file tells Covey of its own. Programs have no need to call this. */
COVEY_API void covey_internal_cuda_count_user(void (*get_last_error)(void), int change);

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
static const struct covey_internal_cuda_user {
    covey_internal_cuda_user()
    {
        covey_internal_cuda_count_user(reinterpret_cast<void (*)()>(cudaGetLastError), 1);
    }
    ~covey_internal_cuda_user()
    {
        covey_internal_cuda_count_user(reinterpret_cast<void (*)()>(cudaGetLastError), -1);
    }
} covey_internal_this_cuda_user;
#endif

#endif
