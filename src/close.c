/* Closes a runtime, when the program asks or when it finalises MPI. */
#include "base/graveyard.h"
#include "base/reserve.h"
#include "cluster/migration/migration.h"
#include "dump.h"
#include "runtime.h"
#include "save_models.h"

#include <stdlib.h>

static struct ballot vote_to_close(struct cluster *cluster)
{
    struct ballot ballot = ballot_create(cluster, "covey_close", COVEY_WAIT_DEFAULT);
    wave_run(cluster, &ballot);
    return ballot;
}

/* Ranks count at different moments, so all is quiet only if nothing was sent between two waves. */
static void await_quiet(struct cluster *cluster, struct ballot ballot)
{
    for (uint64_t received = ballot.packets_received;; received = ballot.packets_received) {
        ballot = vote_to_close(cluster);
        if (ballot.packets_sent == received && !ballot.errands)
            break;
    }
    spin_lock(&cluster->lock);
    stall_settle(cluster, ballot.checks);
    cluster_unlock(cluster);
}

/* Ranks that are in another call get an error from it, and must be answered until they close too.
 * After that, no message may be left on its way. */
static void fall_silent(struct cluster *cluster, struct ballot ballot)
{
    while (!ballot_is_unanimous(&ballot))
        ballot = vote_to_close(cluster);
    migration_fall_silent(cluster->migration);
    spin_lock(&cluster->lock);
    cluster->stall.is_over = true;
    cluster_unlock(cluster);
    await_quiet(cluster, ballot);
    migration_drop_cache(cluster->migration);
}

static bool has_handles(const covey_runtime *runtime)
{
    return !list_is_empty(&runtime->events) || !list_is_empty(&runtime->arrays) ||
           !list_is_empty(&runtime->handles);
}

static void destroy_handles(covey_runtime *runtime)
{
    do {
        events_destroy_all(runtime);
        arrays_destroy_all(runtime);
        handles_destroy_all(runtime);
        seat_drain(&runtime->node);
    } while (has_handles(runtime) && reserve_spend());
}

/* Collective. Finishes the tasks, destroys the handles, and writes the models and the trace. */
static covey_status wind_up(covey_runtime *runtime)
{
    runtime->cluster.is_closing = true;
    holds_release_all(runtime);
    queues_begin_close(&runtime->node);
    struct ballot ballot = runtime_finish_tasks(runtime, "covey_close", COVEY_WAIT_DEFAULT);
    fall_silent(&runtime->cluster, ballot);
    ballot_note_verdict(&runtime->cluster, &ballot);
    destroy_handles(runtime);
    node_stop(&runtime->node);
    if (!ballot.failure.status)
        ballot.failure = failure_take(&runtime->node.failures);
    trial_report(runtime);
    save_models(&runtime->node, runtime->comm);
    covey_status trace_status = tracer_write(runtime);
    covey_status status = ballot_status(&ballot);
    return status ? status : trace_status;
}

/* Ends every thread, and all use of MPI. */
static void disconnect(covey_runtime *runtime)
{
    courier_close(&runtime->cluster.courier);
    node_stop(&runtime->node);
    dump_close(runtime);
    migration_close(runtime->cluster.migration);
    cluster_close(&runtime->cluster);
    MPI_Comm_free(&runtime->comm);
}

void runtime_free(covey_runtime *runtime)
{
    size_t rank_count = (size_t)runtime->cluster.rank_count;
    atomic_store(&runtime->state, RUNTIME_CLOSED);
    allocations_free_all(runtime);
    disconnect(runtime);
    node_close(&runtime->node);
    trace_destroy(runtime->tracer.trace);
    map_free(&runtime->keys, NULL);
    free(runtime->policies);
    for (size_t rank = 0; runtime->placeholders && rank < rank_count; rank++)
        runtime->placeholders[rank].cluster = NULL;
    graveyard_bury(runtime->placeholders, rank_count * sizeof *runtime->placeholders);
    placement_free(&runtime->placement);
    if (runtime->topology)
        hwloc_topology_destroy(runtime->topology);
    settings_free(&runtime->settings);
    graveyard_bury(runtime, sizeof *runtime);
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, while all of MPI still works.
 * The other ranks may be waiting for this one. Nothing is freed, since the program may yet read
 * what covey_allocate gave it. */
static int close_if_open(MPI_Comm comm, int key, void *context, void *extra)
{
    (void)comm;
    (void)key;
    (void)extra;
    covey_runtime *runtime = context;
    if (runtime->cluster.is_closing)
        return MPI_SUCCESS;
    warn("rank %d is in MPI_Finalize, and calls covey_close for the program",
         runtime->cluster.rank);
    runtime->opener = pthread_self();
    if (wind_up(runtime))
        warn("%s", covey_error());
    atomic_store(&runtime->state, RUNTIME_FINALIZED);
    disconnect(runtime);
    MPI_Comm_free_keyval(&runtime->finalize_key);
    return MPI_SUCCESS;
}

void runtime_watch_finalize(covey_runtime *runtime)
{
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_if_open, &runtime->finalize_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, runtime->finalize_key, runtime);
}

covey_status covey_close(covey_runtime *runtime)
{
    if (!runtime)
        return COVEY_OK;
    covey_status status = runtime_check(runtime, __func__);
    if (!status)
        status = runtime_check_opener(runtime, __func__);
    if (status)
        return status;
    struct failure outcome = {.status = wind_up(runtime)};
    snprintf(outcome.message, sizeof outcome.message, "%s", covey_error());
    MPI_Comm_delete_attr(MPI_COMM_SELF, runtime->finalize_key);
    MPI_Comm_free_keyval(&runtime->finalize_key);
    runtime_free(runtime);
    /* Freeing what is on a broken GPU sets messages of its own. */
    return outcome.status ? FAIL(outcome.status, "%s", outcome.message) : COVEY_OK;
}
