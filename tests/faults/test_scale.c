/* Sizes and counts past 32 bits, a million handles, and a sender that outruns its receiver. On two
 * ranks. */
#include "cluster/migration/state.h"
#include "cluster/transfer_state.h"
#include "runtime.h"

#include "runtime/harness.h"

#include <stdlib.h>
#include <unistd.h>

#define GIB ((size_t)1 << 30)

static int count_up(const covey_call *call)
{
    int64_t *values = call->data[0].ptr;
    for (size_t i = 0; i < call->data[0].rows; i++)
        values[i] = (int64_t)i;
    return 0;
}

/* Fails unless each element is its index plus the NUMBER, and then adds one to each. */
static int check_and_add(const covey_call *call)
{
    int64_t *values = call->data[0].ptr;
    int64_t offset = *(const int64_t *)call->args;
    bool differs = false;
    for (size_t i = 0; i < call->data[0].rows; i++)
        differs |= values[i]++ != (int64_t)i + offset;
    return differs;
}

static int block(const covey_call *call)
{
    note(call);
    while (!seen.gate_is_open)
        nap(1);
    return 0;
}

/* Rank 0's only worker is kept busy until the task has run on rank 1. */
static void migrate(covey_handle *handle, int64_t offset)
{
    covey_kernel *kernel = MOVABLE(check_and_add);
    seen.note_count = 0;
    seen.gate_is_open = false;
    if (rank == 0) {
        SUBMIT(block, NUMBER(0));
        AWAIT(seen.note_count);
    }
    assert_ok(covey_submit(runtime,
                           &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(handle)), NUMBER(offset))));
    for (int naps = 0; rank == 0 && locate(handle).rank == 0; nap(10))
        assert_true(naps++ < 20000);
    seen.gate_is_open = true;
    WAIT_FOR_COMPLETION();
}

/* To rank 1 and back for a task whose home that is, and then the same for a guest. */
static void cross_and_migrate(size_t rows)
{
    covey_handle *handle = shared_handle(0, rows, NULL);
    uint64_t migrated = stats().tasks_migrated;
    SUBMIT(count_up, COVEY_USES(COVEY_WRITE(handle)));
    assert_ok(
        covey_submit(runtime, &COVEY_TASK(MOVABLE(check_and_add), COVEY_USES(COVEY_UPDATE(handle)),
                                          NUMBER(0), .home = COVEY_RANK(1))));
    WAIT();
    migrate(handle, 1);
    assert_int_equal(stats().tasks_migrated - migrated, rank);
    if (rank == 0) {
        covey_hold *hold = ACQUIRE(handle, .mode = COVEY_MODE_READ);
        const int64_t *values = held(hold);
        size_t wrong = 0;
        for (size_t i = 0; i < rows; i++)
            wrong += values[i] != (int64_t)i + 2;
        assert_int_equal(wrong, 0);
        assert_ok(covey_release(hold));
    }
    WAIT();
}

TEST(a_handle_over_2_gib_crosses_and_migrates_whole)
{
    const size_t rows = 2 * GIB / sizeof(int64_t) + 1001;
    if ((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) < 7 * GIB)
        skip();
    start("cpu.workers=1 cluster.balancer=greedy cluster.cache=5GiB cluster.chunk=1GiB");
    cross_and_migrate(rows);
    assert_int_equal(stats().bytes_mpi, 2 * rows * sizeof(int64_t));
}

/* As if this many of everything had happened. MPI's tags are constants, so none can run out. */
static void age_runtime(uint64_t count)
{
    struct cluster *cluster = &runtime->cluster;
    spin_lock(&cluster->lock);
    spin_lock(&runtime->node.submission);
    counter_add(&runtime->node.submitted, count);
    runtime->node.retired += count;
    runtime->node.retired_before += count;
    runtime->node.epoch += count;
    runtime->handles_created += count;
    cluster->peers[1 - rank].transfers[SEND] += count;
    cluster->peers[1 - rank].transfers[RECEIVE] += count;
    cluster->transfers_requested += count;
    cluster->migration->serials += count;
    cluster->post.packets_sent += count;
    cluster->post.packets_received += count;
    cluster->stall.sent += count;
    cluster->stall.received += count;
    cluster->waves += count;
    spin_unlock(&runtime->node.submission);
    spin_unlock(&cluster->lock);
}

TEST(counters_pass_31_and_32_bits)
{
    for (int bits = 30; bits <= 32; bits++) {
        start("cpu.workers=1 cluster.balancer=greedy node.patience=0s");
        age_runtime(((uint64_t)1 << bits) - 2);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int round = 0; round < 3; round++)
            cross_and_migrate(5000);
    }
}

TEST(a_million_handles_work)
{
    enum { HANDLES = 1000000 };
    static covey_handle *handles[HANDLES];
    static int64_t values[HANDLES];
    start("cpu.workers=1");
    for (int i = 0; i < HANDLES; i++)
        handles[i] = shared_handle(i % 2, 1, &values[i]);
    for (int i = 0; i < HANDLES; i++)
        SUBMIT(set, COVEY_USES(COVEY_WRITE(handles[i])), NUMBER(i), .home = COVEY_RANK(i / 2 % 2));
    WAIT();
    for (int i = 0; i < HANDLES; i++) {
        assert_int_equal(values[i], i % 2 == rank ? i : 0);
        assert_ok(covey_handle_destroy(handles[i]));
    }
}

/* What the rank keeps of values that no task of its own has asked for yet. */
static size_t unclaimed_bytes(void)
{
    struct cluster *cluster = &runtime->cluster;
    size_t bytes = 0;
    spin_lock(&cluster->lock);
    for (size_t i = 0; i < cluster->early[RECEIVE].capacity; i++) {
        const struct message *message = cluster->early[RECEIVE].slots[i].value;
        bytes += message ? message->header.size : 0;
    }
    spin_unlock(&cluster->lock);
    return bytes;
}

static int note_memory(const covey_call *call)
{
    struct host_memory *memory = &runtime->node.host_memory;
    pthread_mutex_lock(&memory->lock);
    seen.notes[0] = (int64_t)memory->arena.bytes;
    pthread_mutex_unlock(&memory->lock);
    nap(seen.note_count++ < 20);
    return *(const int64_t *)call->data[0].ptr != 0;
}

/* Rank 1 first takes messages in without submitting anything, and then has slow tasks. */
static void outrun(size_t rows, int count)
{
    enum { CREDIT = 64 << 10, WINDOW = 2048, LOOKAHEAD = 1 << 20 };
    start("cpu.workers=1 cluster.credit=64KiB node.window=2048 cluster.lookahead=1MiB");
    covey_handle *x = shared_handle(0, rows, NULL);
    for (int i = 0; rank == 1 && (i < 100 || unclaimed_bytes() == 0); i++, nap(1)) {
        runtime->cluster.errands++;
        assert_ok(covey_progress(runtime));
        runtime->cluster.errands--;
    }
    assert_true(unclaimed_bytes() <= CREDIT + WINDOW * sizeof(struct message));
    for (int i = 0; i < count; i++) {
        SUBMIT(note_memory, COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
        assert_ok(covey_handle_drop_copies(x));
    }
    WAIT();
    assert_int_equal(sum_over_ranks(stats().bytes_mpi), (size_t)count * rows * sizeof(int64_t));
    assert_true(seen.notes[0] <= 8 * (int64_t)LOOKAHEAD);
}

TEST(a_fast_sender_cannot_fill_a_slow_receiver)
{
    outrun(256, 20000);
    outrun(1 << 15, 1000);
}

int main(int argc, char **argv)
{
    own_balancer = &greedy;
    const struct CMUnitTest tests[] = {
        CASE(a_handle_over_2_gib_crosses_and_migrates_whole), CASE(counters_pass_31_and_32_bits),
        CASE(a_million_handles_work), CASE(a_fast_sender_cannot_fill_a_slow_receiver)};
    return RUN_TESTS(tests);
}
