/* One runtime for each test, handles whose elements are int64_t, and a few kernels on them. */
#ifndef TESTS_RUNTIME_HARNESS_H
#define TESTS_RUNTIME_HARNESS_H

#include "base/check.h"
#include "runtime/test_device.h"
#include "runtime/test_transport.h"

#include <covey/balancer.h>
#include <covey/covey.h>
#include <covey/policy.h>
#include <stdatomic.h>

extern covey_runtime *runtime;
extern int rank; /* In MPI_COMM_WORLD. */
extern int rank_count;
extern int thread_level;
extern const covey_balancer *own_balancer;       /* If set, every runtime is given it. */
extern const covey_policy *own_policy;           /* Likewise. */
extern const struct device_driver *driver;       /* The test device's, unless a test changes it. */
extern const struct device_transport *transport; /* Likewise. */

/* A balancer named "greedy" that asks rank 0 for every task, and its `ask`. */
extern const covey_balancer greedy;
int ask_rank0(const covey_outlook *outlook);

/* The program's arguments are settings for every runtime, "single" for a plain MPI_Init, and
 * "funneled" or "serialized" for those thread levels. A failed assertion aborts, since tasks and
 * other ranks would otherwise wait for ever. */
#define RUN_TESTS(tests) run_under_mpi(argc, argv, tests, COUNT(tests))
#define CASE(function) cmocka_unit_test_teardown(function, stop)
int run_under_mpi(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* `settings` are separated by spaces. There are two CPU workers unless they say otherwise. */
covey_status try_open(MPI_Comm comm, const char *settings, covey_runtime **result);

/* These open `runtime` on all ranks, after closing any that is open. */
void start(const char *settings);
void start_with_gpus(int count, const char *settings);

/* Closes `runtime`, which must succeed and free all device memory. */
int stop(void **state);
covey_status try_stop(void);

#define assert_ok(call) check_status(call, COVEY_OK, "", __FILE__, __LINE__)
#define assert_fails(call, status, text) check_status(call, status, text, __FILE__, __LINE__)
#define assert_refused(call, text) assert_fails(call, COVEY_ERROR_ARGUMENT, text)
void check_status(covey_status actual, covey_status expected, const char *text, const char *file,
                  int line);

/* Collective: also checks that every rank has the same message. */
#define assert_all_fail(call, status, text) (assert_fails(call, status, text), compare_messages())
void compare_messages(void);

/* Waits outside Covey. The limit only turns a hang into a failure. */
#define AWAIT(condition)                                                                           \
    for (int naps = 0; !(condition); nap(1))                                                       \
    assert_true(naps++ < 30000)
void nap(int milliseconds);

/* Gives something that must not happen the chance to. */
void linger(void);

/* Runs the function on another thread, to its end. */
void on_thread(void *(*function)(void *argument), void *argument);

/* The kernel named after `body`, for CPUs and test devices. Its first use in a runtime creates it,
 * and must not race with another. */
#define KERNEL(body) kernel_of(#body, body, false)
#define MOVABLE(body) kernel_of(#body, body, true)
covey_kernel *kernel_of(const char *name, covey_function *body, bool is_movable);

#define TRY(body, ...) covey_submit(runtime, &COVEY_TASK(KERNEL(body), __VA_ARGS__))
#define SUBMIT(...) assert_ok(TRY(__VA_ARGS__))
#define NUMBER(value) .args = &(int64_t){value}, .args_size = sizeof(int64_t)
#define ON_CPU .kind = COVEY_KIND_CPU
#define ON_GPU .kind = COVEY_KIND_GPU
#define WAIT() assert_ok(covey_wait(runtime, COVEY_WAIT_DEFAULT))
#define WAIT_FOR_COMPLETION() assert_ok(covey_wait(runtime, COVEY_WAIT_COMPLETION))

/* Each works on every element of its last handle. */
int set(const covey_call *call);       /* To its NUMBER. */
int increment(const covey_call *call); /* By one. */
int fold(const covey_call *call);      /* Times ten, plus the same element of the first handle. */

int note(const covey_call *call);   /* Appends its NUMBER, or else its worker, to `notes`. */
int refuse(const covey_call *call); /* Returns its NUMBER. */
int stall(const covey_call *call);  /* Until `gate_is_open`. */

/* Since the runtime was started. */
extern struct seen {
    int64_t notes[1000];
    atomic_int note_count;
    atomic_int launches; /* On test devices. */
    atomic_bool gate_is_open;
} seen;

/* The arguments are a covey_handle_spec's fields, or a covey_access's. */
#define HANDLE(...) create_handle(COVEY_HANDLE(.element_size = sizeof(int64_t), __VA_ARGS__))
#define ACQUIRE(handle, ...) acquire(handle, COVEY_ACCESS(__VA_ARGS__))
covey_handle *create_handle(covey_handle_spec spec);
covey_hold *acquire(covey_handle *handle, covey_access access);

/* With the next free key. Only the owner's `ptr` counts. */
covey_handle *shared_handle(int owner, size_t rows, int64_t *ptr);

int64_t *element(const covey_data *data, size_t index);
int64_t *held(const covey_hold *hold);

/* By a local acquire. Checks that all elements are equal. */
int64_t value_of(covey_handle *handle);

/* Collective, with no shared task pending afterwards: the value that `home` acquires. */
int64_t value_on(int home, covey_handle *handle);

covey_stats stats(void);
covey_handle_info locate(const covey_handle *handle);

/* Collective, after a wait. */
uint64_t sum_over_ranks(uint64_t value);

#endif
