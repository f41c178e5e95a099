/* Agreement among the ranks on failures, memory and time. */
#include "common/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int job_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int job_rank_count(void)
{
    int count = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

MPI_Comm job_host(void)
{
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    return host;
}

/* MPI_Wait would spin. Pauses grow with the wait, so a short one stays short. */
static void sleep_until_complete(MPI_Request request)
{
    const long longest_pause = 10000000;
    struct timespec pause = {.tv_nsec = 10000};
    int complete = 0;
    MPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
    while (!complete) {
        nanosleep(&pause, NULL);
        if (pause.tv_nsec < longest_pause)
            pause.tv_nsec += pause.tv_nsec / 4;
        MPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
    }
}

outcome job_first_failure(outcome local)
{
    int first = local ? job_rank() : job_rank_count();
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    sleep_until_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (first == job_rank_count())
        return OUTCOME_OK;

    struct {
        outcome result;
        char message[FAILURE_CAPACITY];
    } failure = {.result = local};
    snprintf(failure.message, sizeof failure.message, "%s", failure_message());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, MPI_COMM_WORLD);
    failure_forget();
    failure_note("%s", failure.message);
    return failure.result;
}

/* A container's limit, which is infinite outside one or where it reads "max". */
static double container_bytes(void)
{
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    if (!file)
        return INFINITY;
    double bytes = fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
    fclose(file);
    return bytes > 0 ? bytes : INFINITY;
}

outcome job_check_memory(double bytes, const char *what)
{
    const double gibibyte = 0x1p30;
    MPI_Comm host = job_host();
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, host);
    MPI_Comm_free(&host);
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limit = fmin(installed, container_bytes());
    if (bytes <= limit)
        return job_agree(OUTCOME_OK);
    return job_agree(FAILURE(OUTCOME_USAGE,
                             "%s needs %.1f GiB of memory on the host of rank %d, which has %.1f",
                             what, bytes / gibibyte, job_rank(), limit / gibibyte));
}

double job_clock_start(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

double job_clock_stop(double start)
{
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}
