/* What the runtime's tests share. */
#include "runtime.h"

#include "runtime/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_SETTINGS = 16, MOST_KERNELS = 16, DEVICE_BYTES = 4 << 20 };

covey_runtime *runtime;
int rank;
int rank_count;
int thread_level = MPI_THREAD_MULTIPLE;
const covey_balancer *own_balancer;
const covey_policy *own_policy;
const struct device_driver *driver = &test_driver;
const struct device_transport *transport = &test_transport;
struct seen seen;

static char common_settings[256] =
    "cpu.bind=false cpu.workers=2 models.load=false models.save=false";
static uint64_t keys_used;
static struct known_kernel {
    covey_function *body;
    covey_kernel *kernel;
} kernels[MOST_KERNELS];

int run_under_mpi(int argc, char **argv, const struct CMUnitTest *tests, size_t count)
{
    for (int i = 1; i < argc; i++) {
        size_t length = strlen(common_settings);
        if (strcmp(argv[i], "single") == 0)
            thread_level = MPI_THREAD_SINGLE;
        else if (strcmp(argv[i], "funneled") == 0)
            thread_level = MPI_THREAD_FUNNELED;
        else if (strcmp(argv[i], "serialized") == 0)
            thread_level = MPI_THREAD_SERIALIZED;
        else
            snprintf(common_settings + length, sizeof common_settings - length, " %s", argv[i]);
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if (thread_level == MPI_THREAD_SINGLE)
        MPI_Init(NULL, NULL);
    else
        MPI_Init_thread(NULL, NULL, thread_level, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    int failures = _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL);
    MPI_Finalize();
    return failures;
}

covey_status try_open(MPI_Comm comm, const char *settings, covey_runtime **result)
{
    char text[512];
    const char *words[MOST_SETTINGS];
    covey_options options =
        COVEY_OPTIONS(.settings = words, .balancers = &own_balancer,
                      .balancer_count = own_balancer != NULL, .policies = &own_policy,
                      .policy_count = own_policy != NULL);
    snprintf(text, sizeof text, "%s %s", common_settings, settings);
    char *rest;
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[options.setting_count++] = word;
    return runtime_open(comm, &options, (struct backend){driver, transport}, result);
}

void start_with_gpus(int count, const char *settings)
{
    stop(NULL);
    test_devices_set((struct test_devices){count, rank, DEVICE_BYTES, .seed = 1});
    memset(&seen, 0, sizeof seen);
    assert_ok(try_open(MPI_COMM_WORLD, settings, &runtime));
}

void start(const char *settings)
{
    start_with_gpus(0, settings);
}

covey_status try_stop(void)
{
    covey_status status = covey_close(runtime);
    runtime = NULL;
    keys_used = 0;
    memset(kernels, 0, sizeof kernels);
    assert_int_equal(test_devices_allocated(), 0);
    return status;
}

int stop(void **state)
{
    (void)state;
    assert_ok(try_stop());
    return 0;
}

void check_status(covey_status actual, covey_status expected, const char *text, const char *file,
                  int line)
{
    if (actual == expected && strstr(covey_error(), text))
        return;
    print_error("%s:%d: rank %d expected %s (%s), but got %s (%s)\n", file, line, rank,
                covey_status_text(expected), text, covey_status_text(actual), covey_error());
    _fail(file, line);
}

void compare_messages(void)
{
    char first[MESSAGE_CAPACITY];
    snprintf(first, sizeof first, "%s", covey_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    assert_string_equal(covey_error(), first);
}

void nap(int milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000L}, NULL);
}

void linger(void)
{
    nap(30);
}

void on_thread(void *(*function)(void *argument), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    pthread_join(thread, NULL);
}

static int launch(const covey_call *call)
{
    const struct known_kernel *known = call->user;
    seen.launches++;
    return known->body == refuse ? refuse(call) : test_device_launch(call, known->body);
}

covey_kernel *kernel_of(const char *name, covey_function *body, bool is_movable)
{
    struct known_kernel *known = kernels;
    while (known->body && known->body != body)
        known++;
    if (!known->body) {
        known->body = body;
        assert_ok(covey_kernel_create(runtime,
                                      &COVEY_KERNEL(.name = name, .cpu = body, .cuda = launch,
                                                    .user = known, .is_movable = is_movable),
                                      &known->kernel));
    }
    return known->kernel;
}

int64_t *element(const covey_data *data, size_t index)
{
    return (int64_t *)data->ptr + index % data->rows + index / data->rows * data->stride;
}

static int64_t number(const covey_call *call)
{
    return *(const int64_t *)call->args;
}

int set(const covey_call *call)
{
    const covey_data *last = &call->data[call->data_count - 1];
    for (size_t i = 0; i < last->rows * last->columns; i++)
        *element(last, i) = number(call);
    return 0;
}

int increment(const covey_call *call)
{
    const covey_data *last = &call->data[call->data_count - 1];
    for (size_t i = 0; i < last->rows * last->columns; i++)
        ++*element(last, i);
    return 0;
}

int fold(const covey_call *call)
{
    const covey_data *last = &call->data[call->data_count - 1];
    for (size_t i = 0; i < last->rows * last->columns; i++)
        *element(last, i) = 10 * *element(last, i) + *element(&call->data[0], i);
    return 0;
}

int note(const covey_call *call)
{
    seen.notes[(size_t)seen.note_count++ % COUNT(seen.notes)] =
        call->args_size ? number(call) : call->worker;
    return 0;
}

int refuse(const covey_call *call)
{
    return (int)number(call);
}

int stall(const covey_call *call)
{
    (void)call;
    AWAIT(seen.gate_is_open);
    return 0;
}

covey_handle *create_handle(covey_handle_spec spec)
{
    covey_handle *handle = NULL;
    assert_ok(covey_handle_create(runtime, &spec, &handle));
    return handle;
}

covey_handle *shared_handle(int owner, size_t rows, int64_t *ptr)
{
    return HANDLE(.name = "shared", .rows = rows, .ptr = rank == owner ? ptr : NULL,
                  .is_shared = true, .key = keys_used++, .owner = owner);
}

covey_hold *acquire(covey_handle *handle, covey_access access)
{
    covey_hold *hold = NULL;
    assert_ok(covey_acquire(handle, &access, &hold));
    return hold;
}

int64_t *held(const covey_hold *hold)
{
    assert_non_null(covey_hold_data(hold));
    return covey_hold_data(hold)->ptr;
}

static int64_t read_and_release(covey_hold *hold)
{
    int64_t value = *held(hold);
    const covey_data *data = covey_hold_data(hold);
    for (size_t i = 0; i < data->rows * data->columns; i++)
        assert_int_equal(*element(data, i), value);
    assert_ok(covey_release(hold));
    return value;
}

int64_t value_of(covey_handle *handle)
{
    return read_and_release(ACQUIRE(handle, .mode = COVEY_MODE_READ));
}

int64_t value_on(int home, covey_handle *handle)
{
    covey_hold *hold = ACQUIRE(handle, .home = COVEY_RANK(home));
    int64_t value = 0;
    if (rank == home)
        value = read_and_release(hold);
    else
        assert_ok(covey_release(hold));
    WAIT_FOR_COMPLETION();
    return (int64_t)sum_over_ranks((uint64_t)value);
}

covey_stats stats(void)
{
    covey_stats result = COVEY_STATS();
    assert_ok(covey_stats_query(runtime, &result));
    return result;
}

covey_handle_info locate(const covey_handle *handle)
{
    covey_handle_info result = COVEY_HANDLE_INFO();
    assert_ok(covey_handle_query(handle, &result));
    return result;
}

uint64_t sum_over_ranks(uint64_t value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

int ask_rank0(const covey_outlook *outlook)
{
    (void)outlook;
    return 0;
}

static void choose_all(const covey_deal *deal)
{
    for (size_t i = 0; i < deal->candidate_count; i++)
        deal->candidates[i].moves = true;
}

const covey_balancer greedy = {
    .size = sizeof greedy, .name = "greedy", .ask = ask_rank0, .choose = choose_all};
