/* A link is timed by bouncing a value between tasks at its ends, so Covey's own costs count. */
#include "plan/links.h"
#include "common/arithmetic.h"
#include "common/measure.h"
#include "plan/stopwatch.h"

#include <math.h>

enum { SMALL_BYTES = 8, SMALL_HOPS = 64, LARGE_BYTES = 4 << 20, LARGE_HOPS = 8 };

/* The first few are cold. A link takes its best time, and a task its median as a step would. */
enum { LINK_SAMPLES = 5, TASK_SAMPLES = 63 };

struct probe {
    struct app *app;
    covey_kernel *idle;
    uint64_t next_key;
    const struct device *ends[2];
    covey_handle *values[2]; /* Each is written at its end, and read at the other. */
    int hops;
};

static int idle(const covey_call *call)
{
    (void)call;
    return 0;
}

static covey_task task_on(const struct probe *probe, const struct device *device,
                          const covey_use *uses, size_t count)
{
    return COVEY_TASK(probe->idle, .uses = uses, .use_count = count, .gpu = device->memory,
                      .kind = device->memory ? COVEY_KIND_GPU : COVEY_KIND_CPU);
}

static outcome bounce(void *context)
{
    const struct probe *probe = context;
    covey_status status = COVEY_OK;
    for (int hop = 0; hop < probe->hops && !status; hop++) {
        const covey_use uses[] = {COVEY_WRITE(probe->values[hop % 2]),
                                  COVEY_READ(probe->values[1 - hop % 2])};
        covey_task task = task_on(probe, probe->ends[hop % 2], uses, COUNT_OF(uses));
        status = covey_submit(probe->app->runtime, &task);
    }
    return covey_outcome(status);
}

static outcome time_hop(struct probe *probe, size_t bytes, int hops, double *time)
{
    covey_status status = COVEY_OK;
    for (int end = 0; end < 2 && !status; end++)
        status = covey_handle_create(
            probe->app->runtime,
            &COVEY_HANDLE(.name = "probe", .rows = bytes, .element_size = 1, .is_shared = true,
                          .key = probe->next_key++, .owner = probe->ends[end]->rank),
            &probe->values[end]);
    outcome result = job_agree(covey_outcome(status));
    probe->hops = hops;
    struct workload workload = {.submit = bounce, .context = probe, .wait = COVEY_WAIT_COMPLETION};
    *time = INFINITY;
    for (size_t i = 0; i < LINK_SAMPLES && !result; i++) {
        double seconds = 0;
        result = measure_uncounted(probe->app, &workload, &seconds);
        *time = fmin(*time, 1e6 * seconds / hops);
    }
    return result;
}

static outcome measure_link(struct probe *probe, const struct device *one,
                            const struct device *other, struct link *link)
{
    probe->ends[0] = one;
    probe->ends[1] = other;
    size_t bytes = other->memory ? smaller(LARGE_BYTES, other->bytes / 4 + 1) : LARGE_BYTES;
    double large = 0;
    outcome result = time_hop(probe, SMALL_BYTES, SMALL_HOPS, &link->latency);
    if (!result)
        result = time_hop(probe, bytes, LARGE_HOPS, &large);
    /* Noise can make the small value seem as slow as the large one. */
    link->bytes_per_us = (double)bytes / fmax(large - link->latency, large / 2);
    return result;
}

static covey_status time_task(const struct probe *probe, const struct device *device, double *time)
{
    covey_runtime *runtime = probe->app->runtime;
    covey_use use = {.mode = COVEY_MODE_UPDATE};
    covey_status status = covey_handle_create(
        runtime, &COVEY_HANDLE(.name = "probe", .rows = 8, .element_size = 1), &use.handle);
    covey_task task = task_on(probe, device, &use, 1);
    double samples[TASK_SAMPLES] = {0};
    for (size_t i = 0; i < TASK_SAMPLES && !status; i++)
        status = stopwatch_time_task(runtime, &task, &samples[i]);
    *time = median(samples, TASK_SAMPLES);
    return status;
}

static outcome measure_kind(struct probe *probe, const struct machine *machine,
                            struct timings *timings)
{
    const struct device *device = &timings->device;
    outcome result = job_agree(device->rank == job_rank()
                                   ? covey_outcome(time_task(probe, device, &timings->task))
                                   : OUTCOME_OK);
    MPI_Bcast(&timings->task, 1, MPI_DOUBLE, device->rank, MPI_COMM_WORLD);
    if (result || !device->memory)
        return result;
    return measure_link(probe, machine_find(machine, device->rank, COVEY_HOST), device,
                        &timings->link);
}

outcome links_measure(struct app *app, struct profile *profile)
{
    const struct machine *machine = &profile->setup.machine;
    struct probe probe = {.app = app};
    outcome result = job_agree(covey_outcome(covey_kernel_create(
        app->runtime, &COVEY_KERNEL(.name = "profile.idle", .cpu = idle, .cuda = idle),
        &probe.idle)));
    for (size_t i = 0; i < profile->kind_count && !result; i++)
        result = measure_kind(&probe, machine, profile->kinds[i]);
    /* Of all pairs, the first and the last rank are the likeliest to be on different hosts. */
    if (!result && machine->ranks > 1)
        result = measure_link(&probe, machine_find(machine, 0, COVEY_HOST),
                              machine_find(machine, (int)machine->ranks - 1, COVEY_HOST),
                              &profile->network);
    return result;
}
