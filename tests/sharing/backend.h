/* What the tests of GPU sharing do on a device, so that they run on the test device and on CUDA. */
#ifndef TESTS_SHARING_BACKEND_H
#define TESTS_SHARING_BACKEND_H

#include <covey/interrupt.h>

enum { MOST_TICKS = 256, MOST_SMS = 256, BLOCKS = 20000 };

/* In host memory that kernels reach. */
struct board {
    int is_released; /* Kernels that wait go on. */
    int is_waiting;  /* One has begun to. */
    int tick_count;
    int ticks[MOST_TICKS];
    int sms[2][MOST_SMS]; /* Those that each of two censuses has seen. */
};

struct tick {
    int id;
    bool waits;
};

struct test_backend {
    /* Once the runtime is open. It loads the kernels, so that no test meets that by chance. */
    struct board *(*open)(void);
    void (*close)(struct board *board);
    void *(*create_stream)(void);
    void (*destroy_stream)(void *stream);
    /* Calls that wait for all launched work. `memory` is from `allocate`. */
    void *(*allocate)(void);
    void (*free)(void *memory);
    void (*start_library)(void);

    /* Waits if asked to, adds one to each int64_t of its last handle, if any, and logs its id. */
    covey_function *tick;
    /* Two interruptible launches of BLOCKS blocks, on a handle of as many int64_t. The first adds
     * one to each, waiting in the later half. The second adds ten times the units digit of the
     * mirrored one. */
    covey_function *blocks;
    /* Notes its SMs in the census that its int argument names. */
    covey_function *census;
    /* Uses a library for the first time on its stream. */
    covey_function *library;
};

#ifdef __cplusplus
extern "C" {
#endif

extern const struct test_backend backend_on_test_device;
extern const struct test_backend *const backend_on_cuda; /* NULL in a build without it. */

#ifdef __cplusplus
}
#endif

#endif
