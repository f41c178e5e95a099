/* Opens and closes the cluster layer, and moves its messages. */
#include "cluster/cluster.h"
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
    admission_open(&cluster->admission, node, (size_t)settings->cluster.lookahead);
    if (cluster->rank_count == 1)
        return COVEY_OK;
    /* Both ends of a transfer must see it the same way. */
    int64_t least[] = {settings->cluster.eager, settings->cluster.credit, settings->cluster.chunk};
    MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT64_T, MPI_MIN, comm);
    cluster->eager = (size_t)least[0];
    cluster->credit = (size_t)least[1];
    wave_open(cluster);
    cluster->peers = calloc((size_t)cluster->rank_count, sizeof *cluster->peers);
    if (!cluster->peers)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for %d peers", cluster->rank_count);
    for (int peer = 0; peer < cluster->rank_count; peer++)
        cluster->peers[peer].credit = cluster->credit;
    return post_open(&cluster->post,
                     &(struct post_config){.comm = comm,
                                           .rank_count = cluster->rank_count,
                                           .largest_message = transfer_message_size(cluster->eager),
                                           .chunk = (size_t)least[2],
                                           .deliver = transfer_deliver,
                                           .context = cluster});
}

void cluster_close(struct cluster *cluster)
{
    post_close(&cluster->post);
    wave_close(cluster);
    transfer_forget_all(cluster);
    pool_free(&cluster->pool);
    free(cluster->peers);
}

void cluster_unlock(struct cluster *cluster)
{
    enum traffic traffic = cluster->runs                 ? TRAFFIC_MOVING
                           : cluster->post.request_count ? TRAFFIC_EXPECTED
                                                         : TRAFFIC_NONE;
    atomic_store_explicit(&cluster->traffic, traffic, memory_order_relaxed);
    spin_unlock(&cluster->lock);
}

static enum traffic current_traffic(const struct cluster *cluster)
{
    enum traffic traffic = atomic_load_explicit(&cluster->traffic, memory_order_relaxed);
    return traffic == TRAFFIC_NONE && atomic_load(&cluster->transfers) ? TRAFFIC_EXPECTED : traffic;
}

static void start_ready_transfers(struct cluster *cluster)
{
    while (!inbox_is_empty(&cluster->ready))
        transfer_start_all(inbox_take(&cluster->ready));
    post_flush(&cluster->post);
}

enum traffic cluster_progress(void *context)
{
    struct cluster *cluster = context;
    if (current_traffic(cluster) == TRAFFIC_NONE)
        return TRAFFIC_NONE;
    if (!spin_try(&cluster->lock))
        return TRAFFIC_EXPECTED;
    start_ready_transfers(cluster);
    post_poll(&cluster->post);
    start_ready_transfers(cluster);
    cluster_unlock(cluster);
    return current_traffic(cluster);
}

void cluster_send_ready(struct cluster *cluster)
{
    if (!inbox_is_empty(&cluster->ready))
        cluster_progress(cluster);
}
