/* The cores and GPUs that Covey takes under the given settings, which its baselines get too. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <covey/covey.h>
#include <sched.h>

enum { MOST_GPUS = 16 };

struct cores {
    cpu_set_t cpus;
    int threads;
};

struct machine {
    struct cores own;  /* This rank's. */
    struct cores host; /* Those of all the ranks of this host. */
    int job_threads;
    bool is_one_host;
    bool job_has_gpu;
    int gpu_count; /* This rank's. */
    int gpus[MOST_GPUS];
};

/* Collective. */
void machine_survey(struct machine *machine, const covey_runtime *runtime);

/* Confines the calling thread, and those that it starts, to these cores. */
void cores_enter(const struct cores *cores);

/* The same, and makes BLAS use all of them. */
void cores_enter_with_blas(const struct cores *cores);

/* Undoes either. */
void cores_leave(void);

#endif
