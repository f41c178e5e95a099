/* Sets up what joins the ranks beyond plain transfers: the balancer, and the device transport. */
#include "cluster/migration/migration.h"
#include "policies/policies.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

static const covey_balancer none = {.size = sizeof none, .name = "none"};
const covey_balancer *const built_in_balancers[] = {&balancer_steal, &balancer_diffuse, &none,
                                                    NULL};
enum { BUILT_IN = sizeof built_in_balancers / sizeof(covey_balancer *) - 1 };

static covey_status find_balancer(const covey_runtime *runtime, const covey_options *options,
                                  covey_balancer *balancer)
{
    char names[MESSAGE_CAPACITY / 2] = "";
    for (size_t i = 0; i < options->balancer_count + BUILT_IN; i++) {
        bool is_users = i < options->balancer_count;
        const covey_balancer *given = !is_users ? built_in_balancers[i - options->balancer_count]
                                      : options->balancers ? options->balancers[i]
                                                           : NULL;
        covey_status status = read_options(balancer, sizeof *balancer, given, "covey_balancer");
        if (status)
            return status;
        if (!balancer->name)
            return FAIL(COVEY_ERROR_ARGUMENT, "covey_options.balancers[%zu] has no name", i);
        if (strcmp(balancer->name, runtime->settings.cluster.balancer) == 0)
            return COVEY_OK;
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                 balancer->name);
    }
    return settings_refuse_name(&runtime->settings, "cluster.balancer", runtime->cluster.rank,
                                names);
}

covey_status connect_balancer(covey_runtime *runtime, const covey_options *options)
{
    covey_balancer balancer = {0};
    struct migration_config config = {.balancer = &balancer,
                                      .settings = &runtime->settings,
                                      .host_ranks = runtime->placement.host_ranks};
    covey_status status = find_balancer(runtime, options, &balancer);
    MPI_Query_thread(&config.thread_level);
    /* A rank without a balancer must still answer those that have one. */
    int all[] = {!balancer.ask && !balancer.offer, config.thread_level == MPI_THREAD_MULTIPLE};
    MPI_Allreduce(MPI_IN_PLACE, all, 2, MPI_INT, MPI_LAND, runtime->comm);
    config.is_all_multiple = all[1];
    if (!status && !all[0] && runtime->cluster.rank_count > 1)
        status = migration_open(&runtime->cluster, &config);
    return runtime_agree(runtime->comm, status);
}

/* What a rank brings to the device transport. */
struct application {
    uint64_t place;
    int32_t rank;
    int32_t is_able;
};

static int compare_places(const void *left, const void *right)
{
    const struct application *one = left;
    const struct application *other = right;
    if (one->place != other->place)
        return one->place < other->place ? -1 : 1;
    return one->rank - other->rank;
}

static covey_status claim(covey_runtime *runtime, const struct device_transport *transport,
                          struct application *own)
{
    if (strcmp(runtime->settings.cluster.transport, "host") == 0)
        return FAIL(COVEY_ERROR_SETTING, "its own cluster.transport is host");
    if (runtime->placement.device_count == 0)
        return FAIL(COVEY_ERROR_SETTING, "it has no GPU");
    /* A call such as cudaFree waits for the transport's kernel. That may wait for a message which
     * only the same thread could send. */
    if (!runtime->node.config.network.any_thread &&
        strcmp(runtime->settings.cluster.transport, "auto") == 0)
        return FAIL(COVEY_ERROR_SETTING, "it lacks MPI_THREAD_MULTIPLE");
    covey_status status =
        transport->claim(&runtime->identities[runtime->placement.devices[0].ordinal], &own->place);
    own->is_able = !status;
    runtime->cluster.courier.transport = status ? NULL : transport;
    return status;
}

/* Of the ranks on one GPU only the first is a member. Fails if that leaves this rank out. */
static covey_status number_members(struct application *all, int rank_count, int rank, int *members,
                                   int *count)
{
    covey_status status = COVEY_OK;
    const struct application *last = NULL;
    qsort(all, (size_t)rank_count, sizeof *all, compare_places);
    for (const struct application *one = all; one < all + rank_count; one++) {
        bool is_second = one->is_able && last && last->place == one->place;
        members[one->rank] = one->is_able && !is_second ? 0 : -1;
        if (is_second && one->rank == rank)
            status = FAIL(COVEY_ERROR_SETTING, "it shares its GPU with rank %d", last->rank);
        else if (one->is_able && !is_second)
            last = one;
    }
    for (int i = 0; i < rank_count; i++)
        members[i] = members[i] < 0 ? -1 : (*count)++;
    return status;
}

/* Collective. The members that would wait for ever for one that has failed are told to give up. */
static covey_status await_members(covey_runtime *runtime)
{
    enum { IS_JOINING, IS_BROKEN, FACTS };
    struct courier *courier = &runtime->cluster.courier;
    int any[FACTS];
    do {
        any[IS_JOINING] = courier_is_joining(courier);
        any[IS_BROKEN] = atomic_load(&courier->is_broken);
        MPI_Allreduce(MPI_IN_PLACE, any, FACTS, MPI_INT, MPI_LOR, runtime->comm);
        if (any[IS_BROKEN])
            atomic_store(&courier->is_broken, true);
    } while (any[IS_JOINING]);
    struct failure failure = failure_read(&courier->join_failure);
    return runtime_agree(runtime->comm, FAIL(failure.status, "rank %d cannot join NCCL: %s",
                                             runtime->cluster.rank, failure.message));
}

/* Collective. It takes `members`. */
static covey_status join(covey_runtime *runtime, int *members, int count)
{
    struct courier *courier = &runtime->cluster.courier;
    struct enrolment enrolment = {.member = members[runtime->cluster.rank],
                                  .count = count,
                                  .ordinal = runtime->placement.devices[0].ordinal};
    int first = 0;
    while (members[first] < 0)
        first++;
    if (enrolment.member >= 0)
        courier->members = members;
    else
        free(members);
    covey_status status =
        runtime_agree(runtime->comm, courier->transport && enrolment.member == 0
                                         ? courier->transport->create_token(&enrolment.token)
                                         : COVEY_OK);
    if (status)
        return status;
    MPI_Bcast(&enrolment.token, sizeof enrolment.token, MPI_BYTE, first, runtime->comm);
    if (courier->members) {
        /* Unpinning waits for the transport's kernel, whose peer may be waiting for this rank. */
        host_memory_keep_all(&runtime->node.host_memory);
        courier_start(courier, &runtime->node, enrolment);
    }
    return await_members(runtime);
}

/* For covey-info. The first reason stands. */
static void note_refusal(covey_runtime *runtime, const char *reason)
{
    if (!runtime->transport_refusal[0])
        snprintf(runtime->transport_refusal, sizeof runtime->transport_refusal, "%s", reason);
}

/* Collective. Fails if a rank that `is_forced` is left out. */
static covey_status gather_members(covey_runtime *runtime, const struct device_transport *transport,
                                   bool is_forced, int *members, int *count)
{
    const struct cluster *cluster = &runtime->cluster;
    struct application *all = calloc((size_t)cluster->rank_count, sizeof *all);
    covey_status status = runtime_agree(
        runtime->comm, all && members ? COVEY_OK : FAIL(COVEY_ERROR_MEMORY, "no memory for NCCL"));
    if (!status && all && members) {
        struct application own = {.rank = cluster->rank};
        covey_status refusal = claim(runtime, transport, &own);
        MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, runtime->comm);
        if (number_members(all, cluster->rank_count, cluster->rank, members, count) || refusal) {
            note_refusal(runtime, covey_error());
            refusal = FAIL(COVEY_ERROR_SETTING,
                           "cluster.transport is nccl, but rank %d cannot use it: %s",
                           cluster->rank, covey_error());
        }
        status = runtime_agree(runtime->comm, is_forced ? refusal : COVEY_OK);
    }
    free(all);
    return status;
}

covey_status connect_transport(covey_runtime *runtime, const struct device_transport *transport)
{
    struct courier *courier = &runtime->cluster.courier;
    const char *name = runtime->settings.cluster.transport;
    int is_forced = strcmp(name, "nccl") == 0;
    bool is_known = is_forced || strcmp(name, "auto") == 0 || strcmp(name, "host") == 0;
    covey_status status = runtime_agree(
        runtime->comm, is_known ? COVEY_OK
                                : settings_refuse_name(&runtime->settings, "cluster.transport",
                                                       runtime->cluster.rank, TRANSPORT_NAMES));
    if (status)
        return status;
    int count = 0;
    int *members = calloc((size_t)runtime->cluster.rank_count, sizeof *members);
    status = gather_members(runtime, transport, is_forced, members, &count);
    if (status || !members || count < 2) {
        note_refusal(runtime, "no other rank can use NCCL");
        free(members);
        courier_close(courier);
        return status;
    }
    courier->is_forced = is_forced;
    MPI_Allreduce(MPI_IN_PLACE, &is_forced, 1, MPI_INT, MPI_LOR, runtime->comm);
    status = join(runtime, members, count);
    if (status)
        note_refusal(runtime, covey_error());
    if (status && !is_forced && runtime->cluster.rank == 0)
        warn("GPU values will cross ranks through the host, since NCCL did not start: %s",
             covey_error());
    if (status || !courier->members)
        courier_close(courier);
    return is_forced ? status : COVEY_OK;
}
