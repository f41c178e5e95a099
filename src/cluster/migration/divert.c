/* Catches the jobs whose data is on a guest rank, or that another rank's GPU should run, and sends
 * each after its data or recalls that. */
#include "cluster/migration/state.h"

/* In seconds. A shorter task cannot gain much from another rank's GPU. */
static const double SHORTEST_FOR_A_GPU = 1e-3;

static bool reads_from_afar(const struct job *job)
{
    for (size_t i = 0; i < job->use_count; i++)
        if ((job->uses[i].mode & COVEY_MODE_READ) &&
            data_keeper(job->uses[i].data) != COVEY_NO_RANK)
            return true;
    return false;
}

static int suitor_of(const struct migration *migration, const struct job *job)
{
    if (!job->may_move)
        return COVEY_NO_RANK;
    int suitor = registry_suitor(job);
    int gpu_peer = atomic_load_explicit(&migration->gpu_peer, memory_order_relaxed);
    if (suitor == COVEY_NO_RANK && gpu_peer != COVEY_NO_RANK &&
        load_forecast(job).seconds >= SHORTEST_FOR_A_GPU)
        return gpu_peer;
    return suitor;
}

bool migration_divert(void *context, struct job *job)
{
    struct cluster *cluster = context;
    struct migration *migration = cluster->migration;
    if (job->failed || !(reads_from_afar(job) || (migration->config.is_all_multiple &&
                                                  suitor_of(migration, job) != COVEY_NO_RANK)))
        return false;
    atomic_fetch_add(&cluster->errands, 1);
    cluster_post(cluster, &migration->diverted, &job->link);
    return true;
}

bool migration_take_jobs(struct migration *migration)
{
    struct fifo guests = inbox_take(&migration->ended_guests);
    struct fifo jobs = inbox_take(&migration->diverted);
    bool has_any = guests.first || jobs.first || !inbox_is_empty(&migration->hints);
    while (guests.first)
        guest_report(migration, fifo_pop(&guests));
    while (jobs.first) {
        struct job *job = job_of_link(fifo_pop(&jobs));
        int suitor = suitor_of(migration, job);
        if (suitor == COVEY_NO_RANK || !deal_place(migration, job, suitor))
            registry_gather(migration, job);
        atomic_fetch_sub(&migration->cluster->errands, 1);
    }
    registry_sweep(migration);
    return has_any;
}
