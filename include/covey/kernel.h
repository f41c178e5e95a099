/* Kernels: named functions that tasks run, with an implementation for each kind of worker. */
#ifndef COVEY_KERNEL_H
#define COVEY_KERNEL_H

#include <covey/status.h>

/* What a kernel is given, valid while it runs. Later releases may append fields. */
typedef struct covey_call {
    const covey_data *data; /* One for each of the task's uses, in this worker's memory. */
    size_t data_count;
    const void *args; /* The task's copy of its arguments, aligned as by malloc. */
    size_t args_size;
    void *context; /* The kernel's own, on the rank that runs it. */
    void *stream;  /* On a GPU, the cudaStream_t to launch on. Otherwise NULL. */
    int worker;
} covey_call;

/* Returns 0, or a code of its own that fails the task. A CUDA implementation runs on the host with
 * its GPU current: it launches on call->stream and returns without waiting. */
typedef int covey_function(const covey_call *call);

typedef struct covey_kernel_spec {
    size_t size;
    const char *name; /* Required, unique in the runtime, and the same on every rank. */
    covey_function *cpu;
    covey_function *cuda;
    /* Optional: a task's floating-point operations, from its shapes and arguments (every `ptr` is
     * NULL). Lets the models judge a shape before they have timed it. It must not call Covey. */
    double (*work)(const covey_call *call);
    void *context;
    bool movable; /* It touches only its handles and its arguments, so any rank may run it. */
} covey_kernel_spec;

#define COVEY_KERNEL(...) ((covey_kernel_spec){.size = sizeof(covey_kernel_spec), __VA_ARGS__})

/* Local, from any thread. The kernel lives until close. */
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

#endif
