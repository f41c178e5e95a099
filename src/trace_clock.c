/* Each rank in turn asks rank 0 for the time. The answer was true at some moment of the round trip,
 * so the shortest trip gives the best reading. */
#include "trace_clock.h"
#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 20 };

static void tell_time(MPI_Comm comm, int peer)
{
    /* Its first trip must not include the wait for its turn. */
    MPI_Send(NULL, 0, MPI_BYTE, peer, TAG_CLOCK, comm);
    for (;;) {
        bool asks;
        MPI_Recv(&asks, 1, MPI_C_BOOL, peer, TAG_CLOCK, comm, MPI_STATUS_IGNORE);
        if (!asks)
            return;
        double now = clock_now();
        MPI_Send(&now, 1, MPI_DOUBLE, peer, TAG_CLOCK, comm);
    }
}

static struct clock_reading ask_time(MPI_Comm comm)
{
    double answer;
    double start = clock_now();
    MPI_Sendrecv(&(bool){true}, 1, MPI_C_BOOL, 0, TAG_CLOCK, &answer, 1, MPI_DOUBLE, 0, TAG_CLOCK,
                 comm, MPI_STATUS_IGNORE);
    double error = (clock_now() - start) / 2;
    return (struct clock_reading){start + error, answer - (start + error), error};
}

/* A host's name does not prove that the clock is the same, since a container may have its own. */
static struct clock_reading read_clock(MPI_Comm comm, bool is_same_host)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, TAG_CLOCK, comm, MPI_STATUS_IGNORE);
    struct clock_reading best = ask_time(comm);
    bool is_same_clock = is_same_host && fabs(best.offset) <= best.error;
    for (int i = 1; i < ROUNDS && !is_same_clock; i++) {
        struct clock_reading reading = ask_time(comm);
        best = reading.error < best.error ? reading : best;
    }
    MPI_Send(&(bool){false}, 1, MPI_C_BOOL, 0, TAG_CLOCK, comm);
    return is_same_clock ? (struct clock_reading){.time = best.time} : best;
}

static bool is_on_first_host(MPI_Comm comm)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char first[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(own, &(int){0});
    memcpy(first, own, sizeof first);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    return strcmp(own, first) == 0;
}

struct clock_reading clock_compare(MPI_Comm comm)
{
    int rank;
    int count;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &count);
    bool is_same_host = is_on_first_host(comm);
    if (rank > 0)
        return read_clock(comm, is_same_host);
    for (int peer = 1; peer < count; peer++)
        tell_time(comm, peer);
    return (struct clock_reading){.time = clock_now()};
}

struct timeline clock_align(MPI_Comm comm, struct clock_reading first, double opened_at)
{
    double closed_at = clock_now();
    struct clock_reading last = clock_compare(comm);
    double rate = 1 + (last.offset - first.offset) / (last.time - first.time);
    /* These three are on the clock of rank 0. */
    double base = first.time + first.offset;
    double start = base + rate * (opened_at - first.time);
    double end = base + rate * (closed_at - first.time);
    MPI_Allreduce(MPI_IN_PLACE, &start, 1, MPI_DOUBLE, MPI_MIN, comm);
    MPI_Allreduce(MPI_IN_PLACE, &end, 1, MPI_DOUBLE, MPI_MAX, comm);
    return (struct timeline){.origin = first.time + (start - base) / rate,
                             .rate = rate,
                             .duration = end - start,
                             .error = fmax(first.error, last.error)};
}
