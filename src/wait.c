/* The collective wait. */
#include "base/reserve.h"
#include "blas.h"
#include "cluster/migration/migration.h"
#include "cluster/reduction.h"
#include "cluster/wave.h"
#include "node/sharing/warden.h"
#include "runtime.h"

static void record_lack_of_memory(struct node *node)
{
    set_error("rank %d has no memory to complete its handles", node->config.rank);
    failure_record(&node->failures, COVEY_ERROR_MEMORY, false, counter_read(&node->submitted));
}

/* The other ranks are waiting too, so a queue that stands in the way is resumed, and reported. */
static void await_jobs(struct node *node, const char *call)
{
    for (;;) {
        struct vigil vigil = {.wait = {.kind = WAIT_FOR_ALL,
                                       .call = call,
                                       .is_opener = true,
                                       .is_over = seat_is_drained,
                                       .context = node}};
        for (int slot = 0; slot < QUEUE_SLOTS; slot++)
            vigil.needs[slot] = NO_ORDER - 1;
        covey_queue *obstacle = vigil_keep(node, &vigil);
        if (!obstacle)
            return;
        set_error("covey_wait would never have returned: %s, so the wait has resumed it",
                  covey_error());
        failure_record(&node->failures, COVEY_ERROR_STATE, false, counter_read(&node->submitted));
        queue_set_paused(obstacle, false);
    }
}

/* The other ranks count on this one's part. */
static bool call_values_in(struct cluster *cluster, bool brings_home)
{
    while (!reduction_close_all(cluster) || (brings_home && !data_bring_all_home(cluster->node)))
        if (!reserve_spend())
            return false;
    return true;
}

/* Each value is combined, and sets off for home, as soon as its last task ends, while other tasks
 * still run. Those may submit more, so this goes on until a round finds nothing to do. */
static void drain(struct cluster *cluster, const char *call, bool brings_home)
{
    struct node *node = cluster->node;
    for (bool is_first = true;; is_first = false) {
        spin_lock(&node->submission);
        bool is_done =
            list_is_empty(&cluster->reductions) && (!brings_home || list_is_empty(&node->away));
        bool has_memory = call_values_in(cluster, brings_home);
        spin_unlock(&node->submission);
        if (is_done && !is_first)
            return;
        await_jobs(node, call);
        if (!has_memory) {
            record_lack_of_memory(node);
            return;
        }
    }
}

static void hand_buffers_back(covey_runtime *runtime)
{
    struct node *node = &runtime->node;
    spin_lock(&node->submission);
    bool has_memory;
    do
        has_memory = handle_forget_user_copies(&runtime->cluster) && data_outdate_user_copies(node);
    while (!has_memory && reserve_spend());
    spin_unlock(&node->submission);
    if (!has_memory)
        record_lack_of_memory(node);
    atomic_fetch_add(&node->epoch, 1);
}

struct ballot runtime_finish_tasks(covey_runtime *runtime, const char *call, covey_wait_mode mode)
{
    struct cluster *cluster = &runtime->cluster;
    /* By now the program has set up its libraries. Hosts tend to be alike. */
    if (!runtime->has_waited && cluster->rank == 0)
        blas_warn_if_threaded(&runtime->settings);
    runtime->has_waited = true;
    migration_note_wait(cluster->migration, PHASE_DRAINING);
    drain(cluster, call, mode == COVEY_WAIT_DEFAULT);
    migration_note_wait(cluster->migration, PHASE_VOTING);
    struct ballot ballot = ballot_create(cluster, call, mode);
    ballot.failure = failure_take(&runtime->node.failures);
    if (cluster->rank_count > 1)
        ballot.audit = journal_audit(&cluster->journal, cluster->rank);
    wave_run(cluster, &ballot);
    if (ballot_is_unanimous(&ballot))
        journal_forget_witnessed(&cluster->journal, cluster->rank_count);
    migration_note_wait(cluster->migration, PHASE_OUTSIDE);
    return ballot;
}

covey_status covey_wait(covey_runtime *runtime, covey_wait_mode mode)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    if (mode != COVEY_WAIT_DEFAULT && mode != COVEY_WAIT_COMPLETION)
        return FAIL(COVEY_ERROR_ARGUMENT, "covey_wait: %d is not a covey_wait_mode", (int)mode);
    status = runtime_check_opener(runtime, "covey_wait");
    if (!status)
        status = holds_check_none(runtime, "covey_wait");
    if (status)
        return status;
    struct ballot ballot = runtime_finish_tasks(runtime, "covey_wait", mode);
    if (mode == COVEY_WAIT_DEFAULT && ballot_is_unanimous(&ballot) &&
        !stall_status(&runtime->cluster))
        hand_buffers_back(runtime);
    reserve_refill();
    return ballot_status(&ballot);
}

covey_status covey_progress(covey_runtime *runtime)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    const struct network *network = &runtime->node.config.network;
    if (network->progress &&
        (network->any_thread || pthread_equal(pthread_self(), runtime->opener)))
        network->progress(network->context);
    return COVEY_OK;
}
