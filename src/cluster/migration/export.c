/* A task that runs elsewhere keeps its uses granted at home, as if it ran here. So moving it never
 * changes what depends on what. */
#include "cluster/migration/state.h"
#include "cluster/tracing.h"
#include "node/sharing/membership.h"
#include "node/task.h"

#include <stdlib.h>
#include <string.h>

struct export
{
    struct watcher watcher; /* For the transfers of its inputs. */
    struct migration *migration;
    struct job *job;
    uint64_t number;
    int guest;
    span_index span;
    enum verdict verdict;
    size_t missing; /* The verdict, and those transfers. */
};

size_t export_message_size(const struct job *job)
{
    return sizeof(struct task_message) + job->use_count * sizeof(struct task_use) +
           message_padded(job->payload_size);
}

static struct task_use describe_use(const struct export *export, size_t index)
{
    const struct use *uses = export->job->uses;
    struct data *data = uses[index].data;
    struct task_use use = {.shape = data->shape, .mode = uses[index].mode};
    while (!use.mode && uses[use.first].data != data)
        use.first++;
    if ((use.mode & COVEY_MODE_READ) && data->bytes)
        registry_describe(export->migration, data, export->guest, &use);
    return use;
}

static void send_task(const struct export *export)
{
    struct job *job = export->job;
    size_t size = export_message_size(job);
    struct task_message *message = memset(migration_resize(export->migration, NULL, size), 0, size);
    *message = (struct task_message){.header = {.kind = MESSAGE_TASK, .size = (uint32_t)size},
                                     .number = export->number,
                                     .kernel = job->kernel->hash,
                                     .priority = job->view.priority,
                                     .restriction = job->restriction,
                                     .use_count = (uint32_t)job->use_count,
                                     .args_size = (uint32_t)job->payload_size};
    if (job_queue(job)) {
        message->has_queue = true;
        message->priority = job->membership->priority;
        message->queue_priority = queue_note_departure(job);
    }
    for (size_t i = 0; i < job->use_count; i++)
        message->uses[i] = describe_use(export, i);
    memcpy(&message->uses[job->use_count], job_payload(job), job->payload_size);
    migration_send(export->migration, export->guest, &message->header);
    free(message);
}

static void keep_results_there(const struct export *export)
{
    struct migration *migration = export->migration;
    const struct job *job = export->job;
    for (size_t i = 0; i < job->use_count; i++) {
        uint64_t serial = serial_after(migration, export->number, i + 1);
        if (!(job->uses[i].mode & COVEY_MODE_WRITE) || !use_has_bytes(&job->uses[i]))
            continue;
        registry_note_result(migration, &job->uses[i], serial, export->guest);
        /* The guest rank will not be reachable after the wait, which must now last this long. */
        if (!migration->config.is_all_multiple)
            registry_take_back(migration, serial);
    }
}

static void settle(struct watcher *watcher)
{
    struct export *export = CONTAINER(watcher, struct export, watcher);
    struct migration *migration = export->migration;
    if (--export->missing)
        return;
    if (export->span && (export->verdict == VERDICT_DONE || export->verdict == VERDICT_FAILED))
        tracing_confirm_export(export->job, export->span);
    if (export->verdict == VERDICT_DONE)
        keep_results_there(export);
    if (export->verdict == VERDICT_RETURNED)
        registry_gather(migration, export->job);
    else
        job_finish(export->job);
    atomic_fetch_sub(&migration->cluster->errands, 1);
    pool_give(&migration->cluster->pool, export, sizeof *export);
}

void export_send(struct migration *migration, struct job *job, int guest)
{
    struct export *export = cluster_take(migration->cluster, sizeof *export);
    *export = (struct export){.watcher.notify = settle,
                              .migration = migration,
                              .job = job,
                              .number = migration_take_serials(migration, 1 + job->use_count),
                              .guest = guest,
                              .missing = 1};
    if (job->span)
        export->span = tracing_export(job, export->number, guest);
    post_map(&migration->cluster->post, &migration->exports, export->number, export);
    migration->partners[guest].exports++;
    atomic_fetch_add(&migration->cluster->errands, 1);
    send_task(export);
    migration_note_export(migration, guest);
}

void export_serve_fetch(struct migration *migration, int guest, const struct value_message *fetch)
{
    struct export *export = map_find(&migration->exports, fetch->task);
    export->missing++;
    migration_lock_node(migration, transfer_footprint());
    transfer_submit(migration->cluster,
                    &(struct shipment){.direction = SEND,
                                       .peer = guest,
                                       .data = export->job->uses[fetch->use].data,
                                       .value = fetch->serial,
                                       .number = fetch->transfer,
                                       .rides = true,
                                       .cause = export->span,
                                       .watcher = &export->watcher});
    spin_unlock(&migration->node->submission);
}

void export_take_verdict(struct migration *migration, int guest,
                         const struct verdict_message *verdict)
{
    struct export *export = map_remove(&migration->exports, verdict->number);
    struct job *job = export->job;
    export->verdict = (enum verdict)verdict->header.flags;
    migration->partners[guest].exports--;
    migration_learn(migration, guest, verdict->load);
    /* The link has been quicker than was predicted. */
    if (migration->cluster->run_bytes == 0)
        migration->market.sending_until = 0;
    if (export->verdict == VERDICT_FAILED) {
        set_error("%s", verdict->cause);
        task_fail_on(job, guest, (covey_status)verdict->status);
    } else if (export->verdict == VERDICT_SKIPPED) {
        task_skip_on(job, guest);
    }
    settle(&export->watcher);
}
