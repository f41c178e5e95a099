/* Learns Covey's placement from its workers, and puts baselines' threads on the same cores. */
#include "machine.h"
#include "common/blas.h"
#include "common/job.h"
#include "common/parallel.h"
#include "gpu.h"

#include <cblas.h>

/* Only the pthread build of OpenBLAS has it. */
#pragma weak openblas_setaffinity

static void survey_rank(struct machine *machine, const covey_runtime *runtime)
{
    struct cores *own = &machine->own;
    for (int i = 0; i < covey_worker_count(runtime, COVEY_KIND_ANY); i++) {
        const covey_worker *worker = covey_worker_at(runtime, i);
        if (worker->kind == COVEY_KIND_GPU) {
            if (machine->gpu_count < MOST_GPUS)
                machine->gpus[machine->gpu_count++] = worker->cuda_device;
            continue;
        }
        own->threads++;
        if (worker->cpu >= 0)
            CPU_SET((size_t)worker->cpu, &own->cpus);
        else
            CPU_OR(&own->cpus, &own->cpus, parallel_cpus());
    }
}

void machine_survey(struct machine *machine, const covey_runtime *runtime)
{
    *machine = (struct machine){0};
    survey_rank(machine, runtime);

    MPI_Comm host = job_host();
    int host_ranks = 0;
    MPI_Comm_size(host, &host_ranks);
    MPI_Allreduce(&machine->own.cpus, &machine->host.cpus, sizeof(cpu_set_t), MPI_BYTE, MPI_BOR,
                  host);
    MPI_Allreduce(&machine->own.threads, &machine->host.threads, 1, MPI_INT, MPI_SUM, host);
    MPI_Comm_free(&host);
    machine->is_one_host = host_ranks == job_rank_count();
    if (machine->host.threads > CPU_COUNT(&machine->host.cpus))
        machine->host.threads = CPU_COUNT(&machine->host.cpus);

    int totals[] = {machine->own.threads, machine->gpu_count};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    machine->job_threads = totals[0];
    machine->job_has_gpu = totals[1] > 0;
    machine->gpu_bytes = machine->gpu_count > 0 ? (double)gpu_free_bytes(machine) : 0;
    MPI_Bcast(&machine->gpu_bytes, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

const char *machine_missing_gpu(const struct machine *machine, double bytes)
{
    if (!gpu_free_bytes)
        return "Covey was built without CUDA";
    if (machine->gpu_bytes == 0)
        return "rank 0 has no GPU";
    return bytes > machine->gpu_bytes ? "too little GPU memory" : NULL;
}

outcome machine_discover(struct machine *machine, struct app *app)
{
    outcome result = app_open(app);
    if (!result)
        machine_survey(machine, app->runtime);
    return app_close(app, result);
}

/* A core for each thread, as Covey's workers have, unless they too are unbound. */
static cpu_set_t cpus_of_thread(const struct cores *cores, int thread)
{
    cpu_set_t cpus = cores->cpus;
    if (CPU_COUNT(&cpus) != cores->threads)
        return cpus;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && thread-- != 0)
            CPU_CLR(cpu, &cpus);
    return cpus;
}

void cores_enter(const struct cores *cores)
{
    sched_setaffinity(0, sizeof cores->cpus, &cores->cpus);
}

void cores_enter_as(const struct cores *cores, int thread)
{
    cpu_set_t cpus = cpus_of_thread(cores, thread);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

void cores_enter_with_blas(const struct cores *cores)
{
    cores_enter(cores);
    openblas_set_num_threads(cores->threads);
    for (int thread = 0; openblas_setaffinity && thread < cores->threads; thread++) {
        cpu_set_t cpus = cpus_of_thread(cores, thread);
        openblas_setaffinity(thread, sizeof cpus, &cpus);
    }
}

void cores_leave(void)
{
    blas_make_serial();
    sched_setaffinity(0, sizeof(cpu_set_t), parallel_cpus());
}
