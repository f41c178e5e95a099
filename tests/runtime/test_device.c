/* Commands wait in their streams, and polls run a few of them at random. */
#include "runtime/test_device.h"
#include "base/chain.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/list.h"
#include "base/status.h"
#include "runtime/test_loader.h"
#include "runtime/test_partition.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xa5, MOST_STREAMS = 72 };

/* One recording of a mark. */
struct point {
    int references;
    bool is_reached;
    double time;
};

struct mark {
    struct point *point;
};

struct command {
    struct chain link;
    enum { COPY, KERNEL, REACH, FOLLOW, GATE, WRITE } kind;
    _Atomic uint64_t *word;
    uint64_t value;
    struct device_copy copy;
    struct point *point;
    covey_function *body;
    covey_call call;
};

struct stream {
    struct fifo commands;
    uint64_t sms;
    bool is_listed; /* Among its thread's, as it is while it has commands. */
};

struct region {
    struct list link;
    int ordinal; /* -1 for pinned host memory. */
    char *ptr;
    size_t bytes;
};

static struct {
    pthread_mutex_t lock;
    struct test_devices devices;
    struct list regions;
    size_t allocated[MAX_DEVICES];
    size_t total;
    size_t peak;
    _Atomic bool is_paused;
    _Atomic bool is_broken;
    bool lacks_gates;
    atomic_int gates;
    atomic_int frees;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER, .regions = {&shared.regions, &shared.regions}};

/* Only the thread that entered a device uses its streams and marks. */
static _Thread_local struct {
    int ordinal;
    uint64_t random;
    double spent;
    struct stream *streams[MOST_STREAMS];
    int stream_count;
} own;

static void *require(void *memory, const char *otherwise)
{
    if (memory)
        return memory;
    fprintf(stderr, "test device: %s\n", otherwise);
    abort();
}

static void *zeroed(size_t bytes)
{
    return require(calloc(1, bytes + 1), "no memory");
}

void test_devices_set(struct test_devices devices)
{
    shared.devices = devices;
    shared.peak = shared.total;
    shared.is_paused = false;
    shared.is_broken = false;
    shared.lacks_gates = false;
}

void test_devices_remove_gates(void)
{
    shared.lacks_gates = true;
}

void test_devices_pause(bool is_paused)
{
    shared.is_paused = is_paused;
}

void test_devices_break(void)
{
    shared.is_broken = true;
}

static size_t read_locked(const size_t *value)
{
    pthread_mutex_lock(&shared.lock);
    size_t copy = *value;
    pthread_mutex_unlock(&shared.lock);
    return copy;
}

size_t test_devices_allocated(void)
{
    return read_locked(&shared.total);
}

size_t test_devices_peak(void)
{
    return read_locked(&shared.peak);
}

static int list(struct device_identity identities[MAX_DEVICES])
{
    for (int i = 0; i < shared.devices.count; i++) {
        identities[i] = (struct device_identity){.name = "test device",
                                                 .bytes = shared.devices.bytes,
                                                 .sms = TEST_DEVICE_SMS,
                                                 .connections = TEST_DEVICE_CONNECTIONS,
                                                 .has_gates = !shared.lacks_gates};
        memcpy(identities[i].uuid, (int[]){i + 1, shared.devices.identity}, 2 * sizeof(int));
    }
    return FAIL(shared.devices.count, "there are no test devices");
}

static covey_status enter(int ordinal, const int *peers, int peer_count)
{
    (void)peers;
    (void)peer_count;
    own.ordinal = ordinal;
    own.random = hash_add(shared.devices.seed, (uint64_t)ordinal);
    return COVEY_OK;
}

/* Under the lock. */
static struct region *find_region(const void *ptr)
{
    LIST_EACH (link, &shared.regions) {
        struct region *region = CONTAINER(link, struct region, link);
        if ((uintptr_t)ptr - (uintptr_t)region->ptr < region->bytes)
            return region;
    }
    return NULL;
}

/* Under the lock. */
static void add_region(int ordinal, void *ptr, size_t bytes)
{
    struct region *region = zeroed(sizeof *region);
    *region = (struct region){.ordinal = ordinal, .ptr = ptr, .bytes = bytes};
    list_append(&shared.regions, &region->link);
}

static void remove_region(void *ptr)
{
    pthread_mutex_lock(&shared.lock);
    struct region *region = require(find_region(ptr), "freeing or unpinning unknown memory");
    list_remove(&region->link);
    if (region->ordinal >= 0) {
        shared.allocated[region->ordinal] -= region->bytes;
        shared.total -= region->bytes;
        memset(region->ptr, POISON, region->bytes);
        free(region->ptr);
    }
    pthread_mutex_unlock(&shared.lock);
    free(region);
}

static covey_status allocate(int ordinal, size_t bytes, void **ptr)
{
    pthread_mutex_lock(&shared.lock);
    bool fits = bytes <= shared.devices.bytes - shared.allocated[ordinal];
    if (fits) {
        *ptr = require(aligned_alloc(256, (bytes + 255) / 256 * 256), "no memory");
        memset(*ptr, POISON, bytes);
        add_region(ordinal, *ptr, bytes);
        shared.allocated[ordinal] += bytes;
        shared.total += bytes;
        shared.peak = shared.total > shared.peak ? shared.total : shared.peak;
    }
    pthread_mutex_unlock(&shared.lock);
    return fits ? COVEY_OK : (covey_status)FAIL(COVEY_ERROR_MEMORY, "the test device is full");
}

static covey_status pin(int ordinal, void *ptr, size_t bytes)
{
    (void)ordinal;
    pthread_mutex_lock(&shared.lock);
    add_region(-1, ptr, bytes);
    pthread_mutex_unlock(&shared.lock);
    return COVEY_OK;
}

static void free_or_unpin(int ordinal, void *ptr)
{
    (void)ordinal;
    shared.frees++;
    test_device_pass_gates();
    shared.frees--;
    remove_region(ptr);
}

/* -1 for pinned memory, and -2 for pageable. */
static int place_of(const void *ptr)
{
    pthread_mutex_lock(&shared.lock);
    const struct region *region = find_region(ptr);
    int place = region ? region->ordinal : -2;
    pthread_mutex_unlock(&shared.lock);
    return place;
}

int test_device_of(const void *ptr)
{
    int place = place_of(ptr);
    return place < 0 ? -1 : place;
}

static bool is_pinned(const void *ptr)
{
    return place_of(ptr) == -1;
}

static void let_go(struct point *point)
{
    if (point && --point->references == 0)
        free(point);
}

static struct command *enqueue(struct stream *stream, struct command command)
{
    if (!stream->is_listed)
        own.streams[own.stream_count++] = stream;
    stream->is_listed = true;
    shared.gates += command.kind == GATE;
    struct command *copy = zeroed(sizeof *copy);
    *copy = command;
    if (copy->point)
        copy->point->references++;
    fifo_push(&stream->commands, &copy->link);
    return copy;
}

static void discard_first(struct stream *stream)
{
    struct command *command = CONTAINER(fifo_pop(&stream->commands), struct command, link);
    shared.gates -= command->kind == GATE;
    let_go(command->point);
    free((void *)command->call.data);
    free((void *)command->call.args);
    free(command);
    for (int i = 0; !stream->commands.first && stream->is_listed; i++) {
        stream->is_listed = own.streams[i] != stream;
        if (!stream->is_listed)
            own.streams[i] = own.streams[--own.stream_count];
    }
}

static void step(struct stream *stream)
{
    if (!stream->commands.first)
        return;
    const struct command *command = CONTAINER(stream->commands.first, struct command, link);
    const struct device_copy *copy = &command->copy;
    if ((command->kind == FOLLOW && !command->point->is_reached) ||
        (command->kind == KERNEL && shared.is_paused) || (command->kind == GATE && !*command->word))
        return;
    for (size_t i = 0; i < copy->height; i++)
        memcpy((char *)copy->to + i * copy->to_pitch,
               (const char *)copy->from + i * copy->from_pitch, copy->width);
    if (command->kind == KERNEL && command->body(&command->call) == TEST_DEVICE_BUSY)
        return;
    if (command->kind == WRITE)
        *command->word = command->value;
    if (command->kind == REACH) {
        command->point->is_reached = true;
        command->point->time = clock_now() + own.spent;
    }
    discard_first(stream);
}

static bool is_jammed(void)
{
    int waiting = 0;
    for (int i = 0; i < own.stream_count; i++) {
        const struct command *first =
            CONTAINER(own.streams[i]->commands.first, struct command, link);
        waiting += first->kind == GATE && !*first->word;
    }
    return waiting >= TEST_DEVICE_CONNECTIONS;
}

static void run_a_little(void)
{
    own.random = hash_add(own.random, 1);
    if (own.stream_count == 0 || is_jammed())
        return;
    struct stream *stream = own.streams[own.random % (uint64_t)own.stream_count];
    for (uint64_t steps = (own.random >> 32) % 8; steps > 0; steps--)
        step(stream);
}

static void block_while(const atomic_int *count)
{
    while (*count > 0 && !shared.is_broken) {
        run_a_little();
        sched_yield();
    }
}

void test_device_pass_gates(void)
{
    block_while(&shared.gates);
}

static covey_status stream_create(void *partition, int priority, void **handle)
{
    (void)priority;
    struct stream *stream = zeroed(sizeof *stream);
    stream->sms = test_partition_sms(partition);
    *handle = stream;
    return COVEY_OK;
}

void *test_device_create_stream(void)
{
    void *stream;
    stream_create(NULL, 0, &stream);
    return stream;
}

uint64_t test_device_sms(const void *stream)
{
    return ((const struct stream *)stream)->sms;
}

static covey_status stream_locate(void *stream, int *ordinal)
{
    (void)stream;
    *ordinal = 0;
    return COVEY_OK;
}

void test_device_destroy_stream(void *handle)
{
    struct stream *stream = handle;
    /* Nobody waits for the signal to a kernel that has ended. */
    while (stream->commands.first &&
           CONTAINER(stream->commands.first, struct command, link)->kind == WRITE)
        step(stream);
    require(!stream->commands.first || shared.is_broken ? stream : NULL,
            "destroying a busy stream");
    while (stream->commands.first)
        discard_first(stream);
    free(stream);
}

static covey_status mark_create(bool timed, void **mark)
{
    (void)timed;
    block_while(&shared.frees);
    *mark = zeroed(sizeof(struct mark));
    return COVEY_OK;
}

static void mark_destroy(void *mark)
{
    let_go(((struct mark *)mark)->point);
    free(mark);
}

static covey_status copy(void *stream, const struct device_copy *block)
{
    bool is_own =
        test_device_of(block->to) == own.ordinal || test_device_of(block->from) == own.ordinal;
    enqueue(require(is_own ? stream : NULL, "a copy that does not touch this device"),
            (struct command){.kind = COPY, .copy = *block});
    return COVEY_OK;
}

static void *duplicate(const void *bytes, size_t size)
{
    return size ? memcpy(zeroed(size), bytes, size) : NULL;
}

int test_device_launch(const covey_call *call, covey_function *body)
{
    for (size_t i = 0; i < call->data_count; i++)
        if (call->data[i].rows && test_device_of(call->data[i].ptr) != own.ordinal)
            require(NULL, "a kernel was given memory that is not this device's");
    struct command *command =
        enqueue(call->stream, (struct command){.kind = KERNEL, .body = body, .call = *call});
    command->call.data = duplicate(call->data, call->data_count * sizeof *call->data);
    command->call.args = duplicate(call->args, call->args_size);
    return 0;
}

void test_device_spend(double seconds)
{
    own.spent += seconds;
}

static covey_status launch(covey_function *function, const covey_call *call, int *result)
{
    *result = function(call);
    return COVEY_OK;
}

static covey_status record(void *stream, void *handle)
{
    struct mark *mark = handle;
    let_go(mark->point);
    mark->point = zeroed(sizeof *mark->point);
    mark->point->references = 1;
    enqueue(stream, (struct command){.kind = REACH, .point = mark->point});
    return COVEY_OK;
}

static covey_status follow(void *stream, void *mark)
{
    enqueue(stream, (struct command){.kind = FOLLOW, .point = ((struct mark *)mark)->point});
    return COVEY_OK;
}

static covey_status gate(void *stream, const void *word)
{
    enqueue(require(is_pinned(word) ? stream : NULL, "a gate in memory that is not pinned"),
            (struct command){.kind = GATE, .word = (_Atomic uint64_t *)word});
    return COVEY_OK;
}

static covey_status write_word(void *stream, uint64_t *word, uint64_t value)
{
    enqueue(stream,
            (struct command){.kind = WRITE, .word = (_Atomic uint64_t *)word, .value = value});
    return COVEY_OK;
}

static enum mark_state poll_mark(void *mark)
{
    if (shared.is_broken)
        return FAIL(MARK_FAILED, "the test device is broken");
    run_a_little();
    return ((struct mark *)mark)->point->is_reached ? MARK_REACHED : MARK_PENDING;
}

static double elapsed(void *from, void *to)
{
    const struct point *first = ((struct mark *)from)->point;
    const struct point *second = ((struct mark *)to)->point;
    require(first->is_reached && second->is_reached ? from : NULL, "timing a mark not reached");
    return second->time - first->time;
}

const struct device_driver test_driver = {
    .list = list,
    .enter = enter,
    .allocate = allocate,
    .free = free_or_unpin,
    .pin = pin,
    .unpin = free_or_unpin,
    .load = test_loader_load,
    .unload = test_loader_unload,
    .split = test_partition_split,
    .partition_create = test_partition_create,
    .partition_destroy = free,
    .stream_locate = stream_locate,
    .is_pinned = is_pinned,
    .stream_create = stream_create,
    .stream_destroy = test_device_destroy_stream,
    .mark_create = mark_create,
    .mark_destroy = mark_destroy,
    .copy = copy,
    .launch = launch,
    .launch_loaded = test_loader_launch,
    .mark = record,
    .follow = follow,
    .gate = gate,
    .write = write_word,
    .poll = poll_mark,
    .elapsed = elapsed,
};
