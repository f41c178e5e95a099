/* The protocol of a transfer.
 *
 *   small, with credit:     VALUE ->
 *   small, without:         OFFER ->   <- ASK   VALUE ->
 *   large:                  OFFER ->   <- ASK   RUN ->, and then the bytes
 *
 * A large value is asked for without waiting for its OFFER, which only ensures that ends that
 * disagree about its size find out. * A value whose maker failed crosses as a VALUE without bytes.
 */
#include "cluster/transfer.h"
#include "base/hash.h"
#include "node/access.h"

#include <string.h>

enum message_kind { MESSAGE_VALUE, MESSAGE_OFFER, MESSAGE_RUN, MESSAGE_ASK, MESSAGE_CREDIT };

enum {
    HAS_FAILED = 1, /* In an ASK: the receiver has, and wants no bytes. */
    IS_ON_CREDIT = 2,
    IS_FROM_USER_MEMORY = 4
};

/* Credit goes back in shares this large, to save messages. */
enum { REFUNDS_PER_CREDIT = 4 };

struct message {
    uint16_t kind;
    uint16_t flags;
    uint32_t size;   /* With the bytes that follow. */
    uint64_t number; /* Of the transfer; in a CREDIT, the amount. */
    uint64_t value;
    char bytes[];
};

/* The payload of an access job. */
struct transfer {
    struct job *job;
    struct cluster *cluster;
    enum direction direction;
    int peer;
    uint64_t number;
    uint64_t value;
    bool has_asked;
    struct block *staging; /* A packed copy of a strided value. */
    struct completion completion;
};

size_t transfer_message_size(size_t bytes)
{
    return sizeof(struct message) + (bytes + 7) / 8 * 8;
}

size_t transfer_footprint(void)
{
    return pool_footprint(job_size(1, sizeof(struct transfer)));
}

static struct data *data_of(const struct transfer *transfer)
{
    return transfer->job->uses[0].data;
}

static uint64_t key_of(const struct cluster *cluster, int peer, uint64_t number)
{
    return number * (uint64_t)cluster->rank_count + (uint64_t)peer;
}

static void become_ready(struct job *job)
{
    struct node *node = job->node;
    inbox_post(&((struct transfer *)job_payload(job))->cluster->ready, &job->link);
    struct worker *poller = atomic_load(&node->poller);
    /* A CPU worker moves messages after each task, if MPI lets it. */
    bool will_move = this_worker && this_worker->view.kind == COVEY_KIND_CPU;
    if (poller)
        worker_wake(poller);
    else if (node->config.network.any_thread && !will_move)
        worker_wake_near(node->workers[0]);
}

void transfer_submit(struct cluster *cluster, enum direction direction, int peer, struct data *data,
                     uint64_t value, struct ticket *ticket)
{
    struct job *job =
        access_create(cluster->node, COVEY_HOST, become_ready, sizeof(struct transfer));
    *(struct transfer *)job_payload(job) =
        (struct transfer){.job = job,
                          .cluster = cluster,
                          .direction = direction,
                          .peer = peer,
                          .number = cluster->peers[peer].transfers[direction]++,
                          .value = hash_add(value, data->shape_hash)};
    if (ticket)
        ticket_add(ticket, job, data->bytes);
    atomic_fetch_add(&cluster->transfers, 1);
    access_submit(job, data, direction == SEND ? COVEY_MODE_READ : COVEY_MODE_WRITE);
}

static void finish(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    if (transfer->staging)
        host_memory_give(&cluster->node->host_memory, transfer->staging);
    atomic_fetch_sub(&cluster->transfers, 1);
    access_finish(transfer->job);
}

static struct message *tell(const struct transfer *transfer, enum message_kind kind, unsigned flags,
                            size_t bytes)
{
    size_t size = transfer_message_size(bytes);
    struct message *message = post_write(&transfer->cluster->post, transfer->peer, size);
    if (data_of(transfer)->user_memory != NO_MEMORY)
        flags |= IS_FROM_USER_MEMORY;
    *message = (struct message){(uint16_t)kind, (uint16_t)flags, (uint32_t)size, transfer->number,
                                transfer->value};
    return message;
}

/* Where a run's bytes lie packed, or NULL after failing the job. */
static void *run_buffer(struct transfer *transfer)
{
    struct data *data = data_of(transfer);
    if (data_is_packed(data))
        return data->host.ptr;
    if (!transfer->staging)
        transfer->staging = host_memory_take(&data->node->host_memory, data->bytes);
    if (transfer->staging)
        return transfer->staging->ptr;
    job_fail(transfer->job, FAIL(COVEY_ERROR_MEMORY, "%s for a transfer of %s", covey_error(),
                                 label_describe(data->label).text));
    return NULL;
}

static void end_run(struct completion *completion)
{
    struct transfer *transfer = CONTAINER(completion, struct transfer, completion);
    if (transfer->direction == RECEIVE && transfer->staging)
        data_unpack(data_of(transfer), transfer->staging->ptr);
    transfer->cluster->runs--;
    finish(transfer);
}

static void start_run(struct transfer *transfer)
{
    struct post *post = &transfer->cluster->post;
    void *buffer = run_buffer(transfer);
    size_t bytes = data_of(transfer)->bytes;
    transfer->completion.done = end_run;
    transfer->cluster->runs++;
    if (transfer->direction == SEND)
        post_send_run(post, transfer->peer, buffer, bytes, &transfer->completion);
    else
        post_receive_run(post, transfer->peer, buffer, bytes, &transfer->completion);
}

static bool is_large(const struct transfer *transfer)
{
    return data_of(transfer)->bytes > transfer->cluster->eager;
}

static bool has_value(const struct transfer *transfer)
{
    return !transfer->job->failed && !data_has_failed(data_of(transfer));
}

static void send_inline(struct transfer *transfer, unsigned flags)
{
    struct data *data = data_of(transfer);
    size_t bytes = flags & HAS_FAILED ? 0 : data->bytes;
    struct message *message = tell(transfer, MESSAGE_VALUE, flags, bytes);
    if (bytes)
        data_pack(data, message->bytes);
    counter_add(&transfer->cluster->bytes_sent, bytes);
    finish(transfer);
}

static void answer(struct transfer *transfer, const struct message *ask)
{
    struct data *data = data_of(transfer);
    bool is_wanted = ask->value == transfer->value && !(ask->flags & HAS_FAILED);
    if (!is_wanted || !has_value(transfer) || (is_large(transfer) && !run_buffer(transfer))) {
        send_inline(transfer, HAS_FAILED);
    } else if (!is_large(transfer)) {
        send_inline(transfer, 0);
    } else {
        if (transfer->staging)
            data_pack(data, transfer->staging->ptr);
        tell(transfer, MESSAGE_RUN, 0, 0);
        counter_add(&transfer->cluster->bytes_sent, data->bytes);
        start_run(transfer);
    }
}

static void wait_for_peer(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    bool is_added = map_add(&cluster->waiting[transfer->direction],
                            key_of(cluster, transfer->peer, transfer->number), transfer);
    post_require(&cluster->post, is_added ? transfer : NULL);
}

static void ask(struct transfer *transfer)
{
    bool has_failed = transfer->job->failed || (is_large(transfer) && !run_buffer(transfer));
    if (!transfer->has_asked)
        tell(transfer, MESSAGE_ASK, has_failed ? HAS_FAILED : 0, 0);
    transfer->has_asked = true;
    wait_for_peer(transfer);
}

static void owe(struct cluster *cluster, int peer, size_t amount)
{
    size_t *owed = &cluster->peers[peer].owed;
    *owed += amount;
    if (*owed < cluster->credit / REFUNDS_PER_CREDIT)
        return;
    struct message *message = post_write(&cluster->post, peer, sizeof *message);
    *message = (struct message){.kind = MESSAGE_CREDIT, .size = sizeof *message, .number = *owed};
    *owed = 0;
}

static void accept_value(struct transfer *transfer, const struct message *message)
{
    struct job *job = transfer->job;
    struct data *data = data_of(transfer);
    if (message->value != transfer->value)
        job_fail(job,
                 FAIL(COVEY_ERROR_DISAGREEMENT,
                      "rank %d expected %s from rank %d, which sent another value: the ranks "
                      "submitted different tasks, or gave a handle different shapes",
                      transfer->cluster->rank, label_describe(data->label).text, transfer->peer));
    /* The rank where it failed reports the cause. */
    job->failed |= message->flags & HAS_FAILED;
    if (!job->failed && data->bytes)
        data_unpack(data, message->bytes);
    if (message->flags & IS_ON_CREDIT)
        owe(transfer->cluster, transfer->peer, message->size);
    finish(transfer);
}

static void handle(struct transfer *transfer, const struct message *message)
{
    if (transfer->direction == RECEIVE)
        data_of(transfer)->mirrors_user_memory = message->flags & IS_FROM_USER_MEMORY;
    if (message->kind == MESSAGE_ASK)
        answer(transfer, message);
    else if (message->kind == MESSAGE_OFFER)
        ask(transfer);
    else if (message->kind == MESSAGE_RUN)
        start_run(transfer);
    else
        accept_value(transfer, message);
}

static void volunteer(struct transfer *transfer)
{
    size_t *credit = &transfer->cluster->peers[transfer->peer].credit;
    size_t cost = transfer_message_size(has_value(transfer) ? data_of(transfer)->bytes : 0);
    if (!is_large(transfer) && cost <= *credit) {
        *credit -= cost;
        send_inline(transfer, IS_ON_CREDIT | (has_value(transfer) ? 0 : HAS_FAILED));
    } else {
        tell(transfer, MESSAGE_OFFER, 0, 0);
        wait_for_peer(transfer);
    }
}

static void start(struct transfer *transfer)
{
    struct cluster *cluster = transfer->cluster;
    struct message *early = map_remove(&cluster->early[transfer->direction],
                                       key_of(cluster, transfer->peer, transfer->number));
    if (early) {
        handle(transfer, early);
        pool_give(&cluster->pool, early, early->size);
    } else if (transfer->direction == SEND) {
        volunteer(transfer);
    } else if (is_large(transfer)) {
        ask(transfer);
    } else {
        wait_for_peer(transfer);
    }
}

void transfer_start_all(struct fifo ready)
{
    while (ready.first)
        start(job_payload(job_of_link(fifo_pop(&ready))));
}

static void stash(struct cluster *cluster, struct map *early, uint64_t key,
                  const struct message *message)
{
    void *copy = post_require(&cluster->post, pool_take(&cluster->pool, message->size));
    memcpy(copy, message, message->size);
    post_require(&cluster->post, map_add(early, key, copy) ? copy : NULL);
}

size_t transfer_deliver(void *context, int peer, const void *bytes)
{
    struct cluster *cluster = context;
    const struct message *message = bytes;
    if (message->kind == MESSAGE_CREDIT) {
        cluster->peers[peer].credit += message->number;
        return message->size;
    }
    enum direction direction = message->kind == MESSAGE_ASK ? SEND : RECEIVE;
    uint64_t key = key_of(cluster, peer, message->number);
    struct transfer *transfer = map_remove(&cluster->waiting[direction], key);
    if (transfer)
        handle(transfer, message);
    else
        stash(cluster, &cluster->early[direction], key, message);
    return message->size;
}

void transfer_forget_all(struct cluster *cluster)
{
    for (int direction = SEND; direction <= RECEIVE; direction++) {
        struct map *early = &cluster->early[direction];
        for (size_t i = 0; i < early->capacity; i++) {
            struct message *message = early->slots[i].value;
            if (message)
                pool_give(&cluster->pool, message, message->size);
        }
        map_free(early, NULL);
        map_free(&cluster->waiting[direction], NULL);
    }
}
