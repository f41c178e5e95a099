/* Holds sends back, through MPI's profiling interface. Those to one rank keep their order, as MPI
 * promises, and overtake those to others. Covey makes these calls one at a time. */
#include "base/chain.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/list.h"
#include "random_graph/graph.h"

#include <stdlib.h>

enum { SENDS_PER_DELAY = 8 };

struct send {
    struct chain link;
    const void *bytes;
    int count;
    MPI_Datatype type;
    int tag;
    MPI_Comm comm;
    double due;
    MPI_Request promised; /* What Covey has been given. */
    MPI_Request real;
};

static struct fifo held[MOST_RANKS];
static struct fifo started;
static uint64_t random_state;
static _Atomic double longest_delay;
static _Atomic uint64_t delayed;

void delays_set(uint64_t seed, double longest)
{
    random_state = seed;
    longest_delay = longest;
}

uint64_t delays_count(void)
{
    return delayed;
}

static int describe(void *context, MPI_Status *status)
{
    (void)context;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int discard(void *send)
{
    free(send);
    return MPI_SUCCESS;
}

static int never_cancel(void *context, int is_complete)
{
    (void)context;
    (void)is_complete;
    return MPI_ERR_OTHER;
}

static double draw_delay(void)
{
    double longest = longest_delay;
    uint64_t bits = longest > 0 ? hash_add(random_state++, 0) : 0;
    return bits % SENDS_PER_DELAY ? 0 : longest * (double)(bits >> 56) / 256;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    double delay = draw_delay();
    if (delay == 0 && !held[dest].first)
        return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
    struct send *send = malloc(sizeof *send);
    if (!send)
        abort();
    *send = (struct send){.bytes = buf,
                          .count = count,
                          .type = datatype,
                          .tag = tag,
                          .comm = comm,
                          .due = clock_now() + delay};
    MPI_Grequest_start(describe, discard, never_cancel, send, &send->promised);
    *request = send->promised;
    fifo_push(&held[dest], &send->link);
    delayed++;
    return MPI_SUCCESS;
}

static void start_due_sends(int rank)
{
    while (held[rank].first && CONTAINER(held[rank].first, struct send, link)->due <= clock_now()) {
        struct send *send = CONTAINER(fifo_pop(&held[rank]), struct send, link);
        PMPI_Isend(send->bytes, send->count, send->type, rank, send->tag, send->comm, &send->real);
        fifo_push(&started, &send->link);
    }
}

int MPI_Testsome(int incount, MPI_Request array_of_requests[], int *outcount,
                 int array_of_indices[], MPI_Status array_of_statuses[])
{
    for (int rank = 0; rank < MOST_RANKS; rank++)
        start_due_sends(rank);
    struct fifo sends = started;
    started = (struct fifo){0};
    while (sends.first) {
        struct send *send = CONTAINER(fifo_pop(&sends), struct send, link);
        int is_done = 0;
        MPI_Test(&send->real, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            MPI_Grequest_complete(send->promised);
        else
            fifo_push(&started, &send->link);
    }
    return PMPI_Testsome(incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}
