/* Creates transfers, and matches each with its messages, whichever comes first. */
#include "base/hash.h"
#include "cluster/migration/migration.h"
#include "cluster/tracing.h"

#include <string.h>

size_t transfer_message_size(size_t bytes)
{
    return sizeof(struct message) + message_padded(bytes);
}

size_t transfer_footprint(void)
{
    return pool_footprint(job_size(1, sizeof(struct transfer)));
}

/* Inferred transfers have the even numbers. */
uint64_t transfer_number(struct cluster *cluster)
{
    return 2 * cluster->transfers_requested++ + 1;
}

static uint64_t key_of(const struct cluster *cluster, int peer, uint64_t number)
{
    return number * (uint64_t)cluster->rank_count + (uint64_t)peer;
}

static void become_ready(struct job *job)
{
    struct cluster *cluster = ((struct transfer *)job_payload(job))->cluster;
    cluster_post(cluster, &cluster->ready, &job->link);
}

/* Whether this end is large, and maybe on a GPU. A counted value's length is read on the host. */
static bool may_touch_gpu(const struct cluster *cluster, const struct shipment *shipment)
{
    return cluster->node->gpu_count > 0 && shipment->data->bytes > cluster->eager &&
           shipment->data->shape.form != FORM_COUNTED &&
           (shipment->direction == SEND || shipment->wants_gpu) &&
           data_is_packed(shipment->data, COURIER_GPU);
}

void transfer_submit(struct cluster *cluster, const struct shipment *shipment)
{
    struct data *data = shipment->data;
    uint64_t *inferred = &cluster->peers[shipment->peer].transfers[shipment->direction];
    bool touches_gpu = may_touch_gpu(cluster, shipment);
    struct job *job =
        access_create(cluster->node, NO_MEMORY, become_ready, sizeof(struct transfer));
    struct transfer *transfer = job_payload(job);
    *transfer = (struct transfer){
        .job = job,
        .cluster = cluster,
        .direction = shipment->direction,
        .peer = shipment->peer,
        .number = shipment->number ? shipment->number : 2 * (*inferred)++,
        .value = hash_add(shipment->value, data->shape_hash),
        .is_stamped = cluster->migration && !shipment->number && data->bytes > cluster->eager,
        .may_go_direct = touches_gpu && courier_reaches(&cluster->courier, shipment->peer),
        .may_overlap = touches_gpu && data->bytes > cluster->chunk};
    job->memory = transfer_first_memory(transfer);
    job->rides = shipment->rides;
    job->watcher = shipment->watcher;
    job->is_optional = true;
    /* The stamp, and a copy on a GPU, must expire before the user changes the buffer. */
    if (transfer->is_stamped || touches_gpu)
        data_note_travel(data);
    if (shipment->ticket)
        ticket_add(shipment->ticket, job, data->bytes);
    if (cluster->node->config.trace)
        tracing_submit_transfer(transfer, shipment->cause);
    atomic_fetch_add(&cluster->errands, 1);
    access_submit(job, data, shipment->direction == SEND ? COVEY_MODE_READ : COVEY_MODE_WRITE);
}

void transfer_finish(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    transfer->job->failed |= transfer->run.has_failed;
    if (transfer->job->span)
        tracing_finish_transfer(transfer);
    if (transfer->run.staging)
        host_memory_give(&cluster->node->host_memory, transfer->run.staging);
    if (transfer->stamp && !transfer->job->failed)
        migration_adopt_stamp(cluster->migration, data_of(transfer), transfer->stamp,
                              transfer->peer);
    atomic_fetch_sub(&cluster->errands, 1);
    access_finish(transfer->job);
}

struct message *transfer_tell(const struct transfer *transfer, enum message_kind kind,
                              unsigned flags, size_t bytes)
{
    struct cluster *cluster = transfer->cluster;
    size_t size = transfer_message_size(bytes);
    struct message *message = post_write(&cluster->post, transfer->peer, size);
    cluster->stall.sent++;
    if (transfer->job->span &&
        (kind == MESSAGE_VALUE || kind == MESSAGE_RUN || kind == MESSAGE_PROPOSAL))
        tracing_note_departure(transfer);
    if (data_of(transfer)->user_memory != NO_MEMORY)
        flags |= IS_FROM_USER_MEMORY;
    *message = (struct message){.header = {(uint16_t)kind, (uint16_t)flags, (uint32_t)size},
                                .number = transfer->number,
                                .value = transfer->value};
    if (transfer->is_stamped && (kind == MESSAGE_RUN || kind == MESSAGE_PROPOSAL))
        message->stamp = migration_stamp(cluster->migration, data_of(transfer), transfer->peer);
    return message;
}

void transfer_wait_for_peer(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    post_map(&cluster->post, &cluster->waiting[transfer->direction],
             key_of(cluster, transfer->peer, transfer->number), transfer);
}

static void stash(struct cluster *cluster, enum direction direction, int peer,
                  const struct message *message)
{
    void *copy = cluster_take(cluster, message->header.size);
    memcpy(copy, message, message->header.size);
    post_map(&cluster->post, &cluster->early[direction], key_of(cluster, peer, message->number),
             copy);
}

void transfer_redirect(struct transfer *transfer, covey_memory memory,
                       const struct message *message)
{
    if (message)
        stash(transfer->cluster, transfer->direction, transfer->peer, message);
    access_redirect(transfer->job, memory);
}

static void handle(struct transfer *transfer, const struct message *message)
{
    /* A guest's copy says nothing about the owner's memory. */
    if (transfer->direction == RECEIVE && transfer->number % 2 == 0)
        data_of(transfer)->mirrors_user_memory = message->header.flags & IS_FROM_USER_MEMORY;
    transfer->stamp = message->stamp;
    switch (message->header.kind) {
    case MESSAGE_ASK:
        if (!direct_take_ask(transfer, message))
            transfer_answer(transfer, message);
        break;
    case MESSAGE_OFFER:
        if (!direct_take_offer(transfer, message))
            transfer_ask(transfer);
        break;
    case MESSAGE_RUN:
        run_receive(transfer, message);
        break;
    case MESSAGE_VALUE:
        transfer_accept_value(transfer, message);
        break;
    default:
        direct_take_time(transfer, message);
    }
}

/* Those that a receiver has asked for do not depend on the ranks' agreeing. */
static bool is_abandoned(const struct transfer *transfer)
{
    return transfer->number % 2 == 0 &&
           atomic_load_explicit(&transfer->cluster->stall.is_broken, memory_order_relaxed);
}

static void abandon(struct transfer *transfer)
{
    transfer->job->failed = true;
    transfer_finish(transfer);
}

void transfer_abandon_all(struct cluster *cluster)
{
    for (int direction = SEND; direction <= RECEIVE; direction++) {
        struct map *waiting = &cluster->waiting[direction];
        struct fifo jobs = {0};
        for (size_t i = 0; i < waiting->capacity; i++) {
            struct transfer *transfer = waiting->slots[i].value;
            if (transfer && is_abandoned(transfer))
                fifo_push(&jobs, &transfer->job->link);
        }
        while (jobs.first) {
            struct transfer *transfer = job_payload(job_of_link(fifo_pop(&jobs)));
            map_remove(waiting, key_of(cluster, transfer->peer, transfer->number));
            abandon(transfer);
        }
    }
}

void transfer_print_waiting(const struct cluster *cluster, FILE *out)
{
    for (int direction = SEND; direction <= RECEIVE; direction++) {
        for (size_t i = 0; i < cluster->waiting[direction].capacity; i++) {
            const struct transfer *transfer = cluster->waiting[direction].slots[i].value;
            if (transfer)
                fprintf(out, "  %s waits for rank %d to %s it\n",
                        label_describe(data_of(transfer)->label).text, transfer->peer,
                        direction == SEND ? "take" : "send");
        }
    }
}

/* Each time that its job arrives. */
static void start(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    if (is_abandoned(transfer)) {
        abandon(transfer);
        return;
    }
    struct message *early = map_remove(&cluster->early[transfer->direction],
                                       key_of(cluster, transfer->peer, transfer->number));
    if (early) {
        handle(transfer, early);
        pool_give(&cluster->pool, early, early->header.size);
    } else if (transfer->run.awaits_gpu) {
        run_resume(transfer);
    } else if (direct_start(transfer)) {
        return;
    } else if (transfer->direction == SEND) {
        transfer_volunteer(transfer);
    } else if (transfer_is_large(transfer)) {
        transfer_ask(transfer);
    } else {
        transfer_wait_for_peer(transfer);
    }
}

void transfer_start_all(struct fifo ready)
{
    while (ready.first)
        start(job_payload(job_of_link(fifo_pop(&ready))));
}

void transfer_deliver(struct cluster *cluster, int peer, const struct header *header)
{
    const struct message *message = (const struct message *)header;
    if (header->kind == MESSAGE_CREDIT) {
        cluster->peers[peer].credit += message->number;
        return;
    }
    if (header->kind == MESSAGE_BREAK) {
        atomic_store(&cluster->courier.is_broken, true);
        return;
    }
    if (message->number % 2 == 0 &&
        atomic_load_explicit(&cluster->stall.is_broken, memory_order_relaxed))
        return;
    bool is_for_sender = header->kind == MESSAGE_ASK || header->kind == MESSAGE_AGREEMENT;
    enum direction direction = is_for_sender ? SEND : RECEIVE;
    struct transfer *transfer =
        map_remove(&cluster->waiting[direction], key_of(cluster, peer, message->number));
    if (transfer)
        handle(transfer, message);
    else
        stash(cluster, direction, peer, message);
}

void transfer_forget_all(struct cluster *cluster)
{
    for (int direction = SEND; direction <= RECEIVE; direction++) {
        struct map *early = &cluster->early[direction];
        for (size_t i = 0; i < early->capacity; i++) {
            struct message *message = early->slots[i].value;
            if (message)
                pool_give(&cluster->pool, message, message->header.size);
        }
        map_free(early, NULL);
        map_free(&cluster->waiting[direction], NULL);
    }
}
