/* Opens and closes the cluster layer, and moves its messages. */
#include "cluster/cluster.h"
#include "cluster/migration/migration.h"
#include "cluster/transfer.h"
#include "cluster/wave.h"

#include <stdlib.h>

covey_status cluster_open(struct cluster *cluster, struct node *node, MPI_Comm comm,
                          const struct settings *settings)
{
    cluster->node = node;
    cluster->comm = comm;
    MPI_Comm_rank(comm, &cluster->rank);
    MPI_Comm_size(comm, &cluster->rank_count);
    list_init(&cluster->spread);
    list_init(&cluster->reductions);
    admission_open(&cluster->admission, node, (size_t)settings->cluster.lookahead);
    if (cluster->rank_count == 1)
        return COVEY_OK;
    /* Both ends of a transfer must see it the same way. */
    int64_t least[] = {settings->cluster.eager, settings->cluster.credit, settings->cluster.chunk,
                       settings->node.reproducible};
    MPI_Allreduce(MPI_IN_PLACE, least, 4, MPI_INT64_T, MPI_MIN, comm);
    cluster->eager = (size_t)least[0];
    cluster->credit = (size_t)least[1];
    cluster->chunk = (size_t)least[2];
    wave_open(cluster);
    stall_open(cluster);
    if (least[3] != settings->node.reproducible)
        return FAIL(COVEY_ERROR_SETTING,
                    "node.reproducible is true on rank %d, so it must be on every rank",
                    cluster->rank);
    cluster->peers = calloc((size_t)cluster->rank_count, sizeof *cluster->peers);
    if (!cluster->peers || !journal_open(&cluster->journal, cluster->rank_count))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %d peers", cluster->rank_count);
    for (int peer = 0; peer < cluster->rank_count; peer++)
        cluster->peers[peer].credit = cluster->credit;
    return post_open(&cluster->post,
                     &(struct post_config){.comm = comm,
                                           .rank_count = cluster->rank_count,
                                           .largest_message = transfer_message_size(cluster->eager),
                                           .deliver = message_deliver,
                                           .context = cluster});
}

void cluster_close(struct cluster *cluster)
{
    post_close(&cluster->post);
    wave_close(cluster);
    stall_close(cluster);
    journal_close(&cluster->journal);
    transfer_forget_all(cluster);
    pool_free(&cluster->pool);
    free(cluster->peers);
}

bool cluster_is_at_rest(const struct cluster *cluster)
{
    return !cluster->run_bytes && inbox_is_empty(&cluster->ready) &&
           inbox_is_empty(&cluster->copied) && !atomic_load(&cluster->courier.in_hand) &&
           migration_is_at_rest(cluster->migration);
}

void cluster_unlock(struct cluster *cluster)
{
    enum traffic traffic = cluster->run_bytes            ? TRAFFIC_MOVING
                           : cluster->post.request_count ? TRAFFIC_EXPECTED
                                                         : TRAFFIC_NONE;
    atomic_store_explicit(&cluster->traffic, traffic, memory_order_relaxed);
    spin_unlock(&cluster->lock);
}

static enum traffic current_traffic(const struct cluster *cluster)
{
    enum traffic traffic = atomic_load_explicit(&cluster->traffic, memory_order_relaxed);
    return traffic == TRAFFIC_NONE && atomic_load(&cluster->errands) ? TRAFFIC_EXPECTED : traffic;
}

/* What is to be watched for also includes requests for work, which no errand announces. */
static enum traffic traffic_to_watch(const struct cluster *cluster, enum traffic traffic)
{
    return traffic == TRAFFIC_NONE && migration_is_attentive(cluster->migration) ? TRAFFIC_EXPECTED
                                                                                 : traffic;
}

static void run_errands(struct cluster *cluster)
{
    transfer_take_copied(inbox_take(&cluster->copied));
    do
        transfer_start_all(inbox_take(&cluster->ready));
    while ((cluster->migration && migration_take_jobs(cluster->migration)) ||
           !inbox_is_empty(&cluster->ready));
    post_flush(&cluster->post);
}

enum traffic cluster_progress(void *context)
{
    struct cluster *cluster = context;
    if (current_traffic(cluster) == TRAFFIC_NONE && !migration_is_due(cluster->migration))
        return traffic_to_watch(cluster, TRAFFIC_NONE);
    if (!spin_try(&cluster->lock))
        return TRAFFIC_EXPECTED;
    run_errands(cluster);
    post_poll(&cluster->post);
    if (cluster->migration)
        migration_step(cluster->migration);
    run_errands(cluster);
    cluster_unlock(cluster);
    return traffic_to_watch(cluster, current_traffic(cluster));
}

void cluster_post(struct cluster *cluster, struct inbox *inbox, struct chain *item)
{
    struct node *node = cluster->node;
    inbox_post(inbox, item);
    struct worker *poller = atomic_load(&node->poller);
    /* A CPU worker moves messages after each task, if MPI lets it. */
    bool will_move = this_worker && this_worker->view.kind == COVEY_KIND_CPU;
    if (poller)
        worker_wake(poller);
    else if (!node->config.network.any_thread)
        seat_wake_callers(node);
    else if (!will_move)
        worker_wake_near(node->workers[0]);
}

void cluster_send_ready(struct cluster *cluster)
{
    if (!inbox_is_empty(&cluster->ready))
        cluster_progress(cluster);
}
