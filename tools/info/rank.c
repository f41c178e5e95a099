/* What one rank got at covey_open, and why. */
#include "base/settings_context.h"
#include "common/text.h"
#include "info/facts.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

static const char *origin_of(const struct setting_value *value)
{
    return strcmp(value->origin, "program") == 0 ? "--set" : value->origin;
}

static json_t *blame(const covey_runtime *runtime, const char *name)
{
    const struct setting_value *value = settings_value(&runtime->settings, name);
    char reason[PATH_MAX];
    snprintf(reason, sizeof reason, "%s is %s (%s)", name, value->text, origin_of(value));
    return text_to_json(reason);
}

static json_t *explain_cores(const covey_runtime *runtime)
{
    static const char *const limits[] = {
        [LIMIT_OTHER_RANKS] = "its share of the cores that it has in common with other ranks",
        [LIMIT_QUOTA] = "what the CPU quota pays for",
        [LIMIT_HOST] = "every core of the host",
        [LIMIT_BINDING] = "every core that the launcher's binding and the cpuset allow"};
    const struct placement *placement = &runtime->placement;
    if (runtime->settings.cpu.workers != SETTING_AUTO)
        return blame(runtime, "cpu.workers");
    int kept = placement->core_count - placement->cpu_workers;
    if (kept == 0)
        return json_string(limits[placement->limit]);
    return json_sprintf("%s, less %d for the GPUs' threads", limits[placement->limit], kept);
}

static json_t *list_threads(const struct placement *placement)
{
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    char *list = NULL;
    for (int i = 0; all && i < placement->cpu_workers; i++)
        hwloc_bitmap_or(all, all, placement->cores[i]);
    json_t *text = all && hwloc_bitmap_list_asprintf(&list, all) >= 0 ? json_string(list) : NULL;
    free(list);
    hwloc_bitmap_free(all);
    return text;
}

/* NULL if the workers are pinned. */
static json_t *explain_unpinned(const covey_runtime *runtime)
{
    if (runtime->placement.crowded)
        return json_string("ranks or workers outnumber the cores");
    if (!runtime->settings.cpu.bind)
        return blame(runtime, "cpu.bind");
    if (!hwloc_topology_is_thissystem(runtime->topology))
        return json_string("hwloc describes another host");
    return NULL;
}

static json_t *describe_cpu(const covey_runtime *runtime)
{
    return json_pack("{si so so so?}", "workers", runtime->placement.cpu_workers, "threads",
                     list_threads(&runtime->placement), "reason", explain_cores(runtime),
                     "unpinned", explain_unpinned(runtime));
}

static json_t *explain_gpus(const covey_runtime *runtime)
{
    if (runtime->settings.cuda.devices != SETTING_AUTO)
        return blame(runtime, "cuda.devices");
    struct device_identity unused[MAX_DEVICES];
    int visible = runtime->node.config.driver->list(unused);
    if (visible == 0)
        return text_to_json(covey_error());
    if (visible == runtime->placement.device_count)
        return json_string("every GPU that it sees");
    return json_sprintf("its share of the %d GPUs that it sees, among the host's %d ranks", visible,
                        runtime->placement.host_ranks);
}

static json_t *describe_gpus(const covey_runtime *runtime)
{
    json_t *devices = json_array();
    for (int i = 0; i < runtime->placement.device_count; i++) {
        const struct placed_device *placed = &runtime->placement.devices[i];
        const struct device_identity *identity = &runtime->identities[placed->ordinal];
        size_t pool = node_gpu_worker(&runtime->node, COVEY_GPU(i))->view.memory_bytes;
        json_array_append_new(devices,
                              json_pack("{si so so si sI sI si}", "ordinal", placed->ordinal,
                                        "name", text_to_json(identity->name), "bus_id",
                                        text_to_json(identity->bus_id), "sms", identity->sms,
                                        "bytes", (json_int_t)identity->bytes, "pool_bytes",
                                        (json_int_t)pool, "ranks", placed->sharers));
    }
    return json_pack("{so so}", "devices", devices, "reason", explain_gpus(runtime));
}

static json_t *describe(const char *name, json_t *reason)
{
    return json_pack("{so so}", "name", text_to_json(name), "reason", reason);
}

static json_t *describe_transport(const covey_runtime *runtime)
{
    const struct courier *courier = &runtime->cluster.courier;
    if (runtime->cluster.rank_count == 1)
        return describe("none", json_string("the job has one rank"));
    if (courier->is_forced || strcmp(runtime->settings.cluster.transport, "host") == 0)
        return describe(runtime->settings.cluster.transport, blame(runtime, "cluster.transport"));
    if (!courier->members)
        return describe("host", text_to_json(runtime->transport_refusal));
    int peers = -1;
    for (int rank = 0; rank < runtime->cluster.rank_count; rank++)
        peers += courier_reaches(courier, rank);
    return describe("nccl", json_sprintf("it reaches %d of the %d other ranks that way", peers,
                                         runtime->cluster.rank_count - 1));
}

static json_t *explain_policy(const covey_runtime *runtime)
{
    if (strcmp(runtime->settings.node.policy, "auto") != 0)
        return blame(runtime, "node.policy");
    if (runtime->settings.policy.library[0])
        return blame(runtime, "policy.library");
    if (runtime->placement.device_count > 0)
        return json_string("node.policy is auto, and the rank has a GPU");
    bool is_steal = strcmp(runtime->node.config.policy->name, "steal") == 0;
    return json_sprintf("node.policy is auto, and %s",
                        is_steal ? "the workers are all alike" : "the section policy sets a stage");
}

json_t *facts_of_rank(const covey_runtime *runtime)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(host, &length);
    return json_pack(
        "{so so so so so so}", "host", text_to_json(host), "cpu", describe_cpu(runtime), "gpu",
        describe_gpus(runtime), "transport", describe_transport(runtime), "policy",
        describe(runtime->node.config.policy->name, explain_policy(runtime)), "balancer",
        describe(runtime->settings.cluster.balancer, blame(runtime, "cluster.balancer")));
}

static void add_setting(json_t *all, const char *name, const struct setting_value *value)
{
    if (value->text)
        json_object_set_new(all, name,
                            json_pack("{so so}", "value", text_to_json(value->text), "origin",
                                      text_to_json(origin_of(value))));
}

json_t *facts_of_settings(const covey_runtime *runtime)
{
    const struct settings *settings = &runtime->settings;
    json_t *all = json_object();
    for (size_t i = 0; i < setting_count; i++)
        add_setting(all, setting_table[i].name, &settings->values[i]);
    for (const struct context_settings *entry = settings->contexts; entry; entry = entry->next)
        for (int i = 0; i < CONTEXT_KEYS; i++) {
            char name[SETTING_NAME_CAPACITY];
            snprintf(name, sizeof name, CONTEXT_SECTION ".%s%s", entry->name,
                     strrchr(context_table[i].name, '.'));
            add_setting(all, name, &entry->values[i]);
        }
    for (const struct custom_setting *custom = settings->custom; custom; custom = custom->next)
        add_setting(all, custom->name, &custom->value);
    return all;
}

void spare_traces(covey_runtime *runtime)
{
    snprintf(runtime->tracer.timeline_path, PATH_MAX, "/dev/null");
    snprintf(runtime->tracer.graph_path, PATH_MAX, "/dev/null");
}
