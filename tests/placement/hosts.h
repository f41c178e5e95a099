/* Synthetic hosts, and jobs of ranks on them, for the placement tests. */
#ifndef COVEY_TESTS_PLACEMENT_HOSTS_H
#define COVEY_TESTS_PLACEMENT_HOSTS_H

#include "base/settings.h"
#include "node/placement.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { HOST_CORES = 16, HOST_GPUS = 4, MOST_RANKS = 20, FIRST_RANK = 100 };

struct job {
    hwloc_topology_t topology;
    int count;
    struct claim claims[MOST_RANKS]; /* Their `rank`s count from FIRST_RANK. */
    struct placement placements[MOST_RANKS];
};

/* cmocka fixtures whose state is a job without ranks. Its host has two sockets of eight cores. Core
 * c has threads 2c and 2c + 1. GPUs 0 and 1 are on the first socket, 2 and 3 on the second. */
int job_open(void **state);
int job_close(void **state);
#define JOB_TEST(function) cmocka_unit_test_setup_teardown(function, job_open, job_close)

/* Adds ranks with default settings, bound to threads such as "0-15" and seeing GPUs such as "20",
 * in that order. Returns the first one's claim. */
struct claim *job_add(struct job *job, int count, const char *threads, const char *gpus);

/* Decides on every rank, and checks that they agree on the status and its message. */
covey_status job_decide(struct job *job);

/* The host's number for one of a rank's devices. */
int job_gpu(const struct job *job, int rank, int device);

/* Checks all of a rank's threads, its CPU workers, and its GPUs by the host's numbers. */
void assert_share(const struct job *job, int rank, const char *threads, int workers,
                  const char *gpus);

void assert_threads(hwloc_const_bitmap_t actual, const char *expected);
void assert_contains(const char *text, const char *part);

#endif
