/* What the program can ask about a runtime. */
#include "node/gpu.h"
#include "runtime.h"

const char *covey_version(void)
{
    return COVEY_VERSION;
}

int covey_rank(const covey_runtime *runtime)
{
    return runtime_is_open(runtime) ? runtime->cluster.rank : COVEY_NO_RANK;
}

int covey_rank_count(const covey_runtime *runtime)
{
    return runtime_is_open(runtime) ? runtime->cluster.rank_count : 0;
}

covey_status covey_setting(const covey_runtime *runtime, const char *name, const char **value)
{
    covey_status status = runtime_check_with(runtime, name, "name", __func__);
    if (status)
        return status;
    return value ? settings_text(&runtime->settings, name, value) : FAIL_NULL("value");
}

int covey_worker_count(const covey_runtime *runtime, covey_kind kind)
{
    if (!runtime_is_open(runtime))
        return 0;
    return (kind == COVEY_KIND_GPU ? 0 : runtime->node.cpu_count) +
           (kind == COVEY_KIND_CPU ? 0 : runtime->node.gpu_count);
}

const covey_worker *covey_worker_at(const covey_runtime *runtime, int index)
{
    return runtime_is_open(runtime) ? covey_scheduler_worker(&runtime->node.scheduler, index)
                                    : NULL;
}

covey_status covey_stats_query(const covey_runtime *runtime, covey_stats *stats)
{
    covey_status status = runtime_check_with(runtime, stats, "stats", __func__);
    if (status)
        return status;
    const struct node *node = &runtime->node;
    const struct cluster *cluster = &runtime->cluster;
    covey_stats all = {.tasks_migrated = counter_read(&cluster->guests_run),
                       .bytes_mpi = counter_read(&cluster->bytes_sent),
                       .bytes_nccl = counter_read(&cluster->courier.bytes_sent),
                       .control_messages = counter_read(&cluster->control_messages)};
    for (int i = 0; i < node->cpu_count; i++)
        all.tasks_cpu += counter_read(&node->workers[i]->tasks);
    for (int i = 0; i < node->gpu_count; i++)
        gpu_add_stats(node_gpu(node, COVEY_GPU(i)), &all);
    all.tasks = all.tasks_cpu + all.tasks_gpu;
    return write_result(stats, &all, sizeof all, "covey_stats");
}
