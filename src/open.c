/* Opens a runtime. After each step that can fail on one rank alone, the ranks agree. */
#include "base/clock.h"
#include "base/reserve.h"
#include "cluster/migration/migration.h"
#include "cuda/driver.h"
#include "cuda/nvtx.h"
#include "cuda/transport.h"
#include "dump.h"
#include "runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

covey_status runtime_agree(MPI_Comm comm, covey_status status)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    int first = status ? rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first == INT_MAX)
        return status;
    struct failure failure = {.status = status};
    snprintf(failure.message, sizeof failure.message, "%s", covey_error());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm);
    return FAIL(failure.status ? failure.status : COVEY_ERROR_SYSTEM, "%s", failure.message);
}

static struct network network_of(covey_runtime *runtime)
{
    int level;
    MPI_Query_thread(&level);
    if (runtime->cluster.rank_count == 1)
        return (struct network){0};
    return (struct network){cluster_progress, &runtime->cluster, level == MPI_THREAD_MULTIPLE,
                            runtime->cluster.migration ? migration_divert : NULL};
}

static covey_status create_placeholders(covey_runtime *runtime)
{
    int count = runtime->cluster.rank_count;
    runtime->placeholders = calloc((size_t)count, sizeof *runtime->placeholders);
    if (!runtime->placeholders)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %d placeholders", count);
    for (int rank = 0; rank < count; rank++)
        handle_open(&runtime->placeholders[rank], &runtime->cluster,
                    &(struct handle_config){.scope = SCOPE_PLACEHOLDER, .owner = rank});
    return COVEY_OK;
}

static covey_status start(covey_runtime *runtime, const covey_options *options,
                          const struct device_driver *driver)
{
    const covey_policy *policy = NULL;
    covey_status status = create_placeholders(runtime);
    if (!status)
        status = choose_policy(runtime, options, &policy);
    if (status)
        return status;
    dump_open(runtime);
    return node_open(&runtime->node,
                     &(struct node_config){.rank = runtime->cluster.rank,
                                           .rank_count = runtime->cluster.rank_count,
                                           .settings = &runtime->settings,
                                           .topology = runtime->topology,
                                           .placement = &runtime->placement,
                                           .driver = driver,
                                           .identities = runtime->identities,
                                           .policy = policy,
                                           .network = network_of(runtime),
                                           .watch = {watch_look, runtime},
                                           .trace = runtime->tracer.trace,
                                           .profiler = nvtx_profiler()});
}

static covey_status assemble(covey_runtime *runtime, const covey_options *given,
                             struct backend backend)
{
    covey_options options;
    covey_status status = configure_settings(runtime, given, &options);
    if (!status)
        status = configure_placement(runtime, backend.driver);
    if (!status)
        status = tracer_open(runtime);
    if (!status)
        status = runtime_agree(runtime->comm, cluster_open(&runtime->cluster, &runtime->node,
                                                           runtime->comm, &runtime->settings));
    if (!status)
        status = connect_balancer(runtime, &options);
    if (!status)
        status = runtime_agree(runtime->comm, start(runtime, &options, backend.driver));
    if (!status)
        status = runtime_agree(runtime->comm, configure_contexts(runtime));
    if (!status)
        status = connect_transport(runtime, backend.transport);
    runtime->opened_at = clock_now();
    return status;
}

/* A program that was linked with the other family of MPI answers Covey's calls too, and would take
 * its handles for garbage. Only an MPI that names that family is refused, as derivatives vary. */
static covey_status check_mpi_family(void)
{
#ifdef OPEN_MPI
    const char *own = "Open MPI";
    const char *other = "MPICH";
#else
    const char *own = "MPICH or an MPI like it";
    const char *other = "Open MPI";
#endif
    /* MPICH's limit, which is far above Open MPI's. */
    char version[8192 + MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    if (strncmp(version, other, strlen(other)) == 0)
        return FAIL(COVEY_ERROR_STATE,
                    "Covey was built with %s, but the program uses %s: build both with one MPI",
                    own, other);
    return COVEY_OK;
}

static covey_status check_mpi(MPI_Comm comm)
{
    int is_initialized;
    int is_finalized;
    int level;
    int is_main;
    int is_inter = 0;
    covey_status status = check_mpi_family();
    if (status)
        return status;
    MPI_Initialized(&is_initialized);
    MPI_Finalized(&is_finalized);
    if (!is_initialized || is_finalized)
        return FAIL(COVEY_ERROR_STATE, "covey_open must come between MPI_Init and MPI_Finalize");
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    if (level < MPI_THREAD_SERIALIZED && !is_main)
        return FAIL(COVEY_ERROR_STATE, "below MPI_THREAD_SERIALIZED, covey_open must come from the "
                                       "thread that initialised MPI");
    if (comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &is_inter);
    if (comm == MPI_COMM_NULL || is_inter)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_open needs an intracommunicator, not %s",
                    is_inter ? "an intercommunicator" : "MPI_COMM_NULL");
    return COVEY_OK;
}

static covey_runtime *create(MPI_Comm comm)
{
    covey_runtime *runtime = aligned_alloc(CACHE_LINE, sizeof *runtime);
    if (!runtime)
        return NULL;
    memset(runtime, 0, sizeof *runtime);
    runtime->comm = comm;
    runtime->opener = pthread_self();
    list_init(&runtime->handles);
    list_init(&runtime->arrays);
    list_init(&runtime->holds);
    list_init(&runtime->events);
    return runtime;
}

covey_status runtime_open(MPI_Comm comm, const covey_options *options, struct backend backend,
                          covey_runtime **result)
{
    if (this_worker)
        return FAIL(COVEY_ERROR_STATE, "a kernel cannot wait in covey_open");
    covey_status status = check_mpi(comm);
    if (status)
        return status;
    reserve_refill();
    MPI_Comm own;
    MPI_Comm_dup(comm, &own);
    /* MPI defines no state after an error, so there would be nothing to go on with. */
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    covey_runtime *runtime = result ? create(own) : NULL;
    if (!runtime) {
        status =
            runtime_agree(own, result ? FAIL(COVEY_ERROR_MEMORY, "no memory for a runtime")
                                      : FAIL(COVEY_ERROR_ARGUMENT, "covey_open: runtime is NULL"));
        MPI_Comm_free(&own);
        return status;
    }
    status = runtime_agree(own, COVEY_OK);
    if (!status)
        status = assemble(runtime, options, backend);
    if (status) {
        runtime_free(runtime);
        return status;
    }
    runtime_watch_finalize(runtime);
    *result = runtime;
    return COVEY_OK;
}

covey_status covey_open(MPI_Comm comm, const covey_options *options, covey_runtime **runtime)
{
    return runtime_open(comm, options, (struct backend){&cuda_driver, &nccl_transport}, runtime);
}
