/* The backend on the test device, where a kernel that waits comes back later. */
#include "runtime/test_device.h"
#include "sharing/backend.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BLOCKS_AT_A_TIME = 500 };

static struct board *board;

static bool must_wait(void)
{
    atomic_store((atomic_int *)&board->is_waiting, 1);
    return !atomic_load((atomic_int *)&board->is_released);
}

static int tick(const covey_call *call)
{
    const struct tick *own = call->args;
    if (own->waits && must_wait())
        return TEST_DEVICE_BUSY;
    const covey_data *last = call->data_count ? &call->data[call->data_count - 1] : NULL;
    for (size_t i = 0; last && i < last->rows; i++)
        ((int64_t *)last->ptr)[i]++;
    board->ticks[board->tick_count % MOST_TICKS] = own->id;
    atomic_fetch_add((atomic_int *)&board->tick_count, 1);
    return 0;
}

static int launch_tick(const covey_call *call)
{
    return test_device_launch(call, tick);
}

struct grid {
    covey_interrupt interrupt;
    bool is_second;
    uint64_t next; /* Without an interrupt. */
};

static int blocks(const covey_call *call)
{
    struct grid *grid = (struct grid *)call->args;
    const covey_interrupt *interrupt = &grid->interrupt;
    uint64_t *next = interrupt->blocks_taken ? interrupt->blocks_taken : &grid->next;
    int64_t *values = call->data[0].ptr;
    for (int i = 0; i < BLOCKS_AT_A_TIME && *next < BLOCKS; i++, ++*next) {
        if (!grid->is_second && *next >= BLOCKS / 2 && must_wait())
            break;
        if (interrupt->blocks_taken && *interrupt->stop == interrupt->pass) {
            *interrupt->host_notice = interrupt->pass;
            return 0;
        }
        values[*next] += grid->is_second ? 10 * (values[BLOCKS - 1 - *next] % 10) : 1;
    }
    return *next < BLOCKS ? TEST_DEVICE_BUSY : 0;
}

static int launch_blocks(const covey_call *call)
{
    for (int launch = 0; launch < 2; launch++) {
        covey_call own = *call;
        own.args = &(struct grid){covey_call_interrupt(call), launch == 1, 0};
        own.args_size = sizeof(struct grid);
        test_device_launch(&own, blocks);
    }
    return 0;
}

static int census(const covey_call *call)
{
    for (int sm = 0; sm < TEST_DEVICE_SMS; sm++)
        board->sms[*(const int *)call->args][sm] |= (int)(test_device_sms(call->stream) >> sm & 1);
    return 0;
}

static int launch_census(const covey_call *call)
{
    return test_device_launch(call, census);
}

static int launch_library(const covey_call *call)
{
    (void)call;
    test_device_pass_gates();
    return 0;
}

static struct board *open_board(void)
{
    board = calloc(1, sizeof *board);
    return board;
}

static void close_board(struct board *own)
{
    free(own);
}

static void *allocate(void)
{
    void *memory = NULL;
    test_driver.allocate(0, 1, &memory);
    return memory;
}

static void release(void *memory)
{
    test_driver.free(0, memory);
}

const struct test_backend backend_on_test_device = {.open = open_board,
                                                    .close = close_board,
                                                    .create_stream = test_device_create_stream,
                                                    .destroy_stream = test_device_destroy_stream,
                                                    .allocate = allocate,
                                                    .free = release,
                                                    .start_library = test_device_pass_gates,
                                                    .tick = launch_tick,
                                                    .blocks = launch_blocks,
                                                    .census = launch_census,
                                                    .library = launch_library};
