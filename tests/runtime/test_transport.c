/* Each member has a counter in shared memory, at which it serves one sender at a time. */
#include "runtime/test_transport.h"
#include "base/hash.h"
#include "base/status.h"
#include "runtime/test_device.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MOST_MEMBERS = 16, CHUNK = 16384, NAP_NANOSECONDS = 20000, MOST_NAPS = 1000000 };

struct counter {
    atomic_int awaited; /* One more than the member whose chunk it waits for, or 0. */
    size_t bytes;       /* Of the whole value. */
    char chunk[CHUNK];
};

struct hall {
    atomic_int arrived;
    struct counter counters[MOST_MEMBERS];
};

struct member {
    struct hall *hall;
    int number;
    int ordinal;
    const atomic_bool *is_broken;
};

static atomic_bool is_claimed;

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "test transport: %s\n", otherwise);
    abort();
}

static covey_status await(const struct member *member, const atomic_int *word, int value)
{
    for (int naps = 0; atomic_load(word) != value; naps++) {
        require(naps < MOST_NAPS, "the peer never made the matching call");
        if (atomic_load(member->is_broken))
            return FAIL(COVEY_ERROR_DEVICE, "another member has failed");
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return COVEY_OK;
}

static covey_status claim(const struct device_identity *gpu, uint64_t *place)
{
    if (atomic_exchange(&is_claimed, true))
        return FAIL(COVEY_ERROR_SETTING, "another runtime is using the test transport");
    for (size_t i = 0; i < sizeof gpu->uuid; i++)
        *place = hash_add(*place, gpu->uuid[i]);
    return COVEY_OK;
}

static void release(void)
{
    is_claimed = false;
}

static covey_status create_token(struct transport_token *token)
{
    static int count;
    snprintf(token->bytes, sizeof token->bytes, "/covey-test-%d-%d", (int)getpid(), count++);
    return COVEY_OK;
}

static void leave(void *state)
{
    munmap(((struct member *)state)->hall, sizeof(struct hall));
    free(state);
}

static covey_status join(const struct enrolment *enrolment, void **state)
{
    int file = shm_open(enrolment->token.bytes, O_CREAT | O_RDWR, S_IRUSR | S_IWUSR);
    require(enrolment->count <= MOST_MEMBERS && file >= 0 &&
                ftruncate(file, sizeof(struct hall)) == 0,
            "cannot make its shared memory");
    struct hall *hall = mmap(NULL, sizeof *hall, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    struct member *member = malloc(sizeof *member);
    require(hall != MAP_FAILED && member, "no memory");
    close(file);
    *member = (struct member){hall, enrolment->member, enrolment->ordinal, enrolment->is_broken};
    atomic_fetch_add(&hall->arrived, 1);
    covey_status status = await(member, &hall->arrived, enrolment->count);
    shm_unlink(enrolment->token.bytes);
    if (status)
        leave(member);
    else
        *state = member;
    return status;
}

static covey_status move(void *state, bool is_send, int peer, void *ptr, size_t bytes)
{
    const struct member *member = state;
    struct counter *counter = &member->hall->counters[is_send ? peer : member->number];
    require(test_device_of(ptr) == member->ordinal, "the buffer is not on the member's device");
    for (size_t offset = 0; offset < bytes; offset += CHUNK) {
        size_t size = bytes - offset < CHUNK ? bytes - offset : CHUNK;
        if (!is_send) {
            counter->bytes = bytes;
            atomic_store(&counter->awaited, peer + 1);
        }
        if (await(member, &counter->awaited, is_send ? member->number + 1 : 0))
            return COVEY_ERROR_DEVICE;
        if (is_send) {
            require(counter->bytes == bytes, "a send met a receive of another size");
            memcpy(counter->chunk, (char *)ptr + offset, size);
            atomic_store(&counter->awaited, 0);
        } else {
            memcpy((char *)ptr + offset, counter->chunk, size);
        }
    }
    return COVEY_OK;
}

const struct device_transport test_transport = {.claim = claim,
                                                .release = release,
                                                .create_token = create_token,
                                                .join = join,
                                                .leave = leave,
                                                .move = move};
