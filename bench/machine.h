/* The cores and GPUs that Covey takes under the given settings, which its baselines get too. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "common/app.h"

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
    double gpu_bytes; /* Free on rank 0's first GPU. */
    bool job_has_gpu;
    int gpu_count; /* This rank's. */
    int gpus[MOST_GPUS];
};

/* Collective. */
void machine_survey(struct machine *machine, const covey_runtime *runtime);

/* Collective. The same, with a runtime that it opens and closes. */
outcome machine_discover(struct machine *machine, struct app *app);

/* Why rank 0 cannot run a baseline that takes this much of a GPU's memory, or NULL. */
const char *machine_missing_gpu(const struct machine *machine, double bytes);

/* Confines the calling thread, and those that it starts, to these cores. */
void cores_enter(const struct cores *cores);

/* Binds the calling thread as the worker of this number is bound. */
void cores_enter_as(const struct cores *cores, int thread);

/* As cores_enter, and makes BLAS use all of them. */
void cores_enter_with_blas(const struct cores *cores);

/* Undoes any of them. */
void cores_leave(void);

#endif
