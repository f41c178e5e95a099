/* A transfer from host memory to host memory, by MPI. */
#include "base/clock.h"
#include "cluster/transfer_state.h"

/* Credit goes back in shares this large, to save messages. */
enum { REFUNDS_PER_CREDIT = 4 };

static void finish(struct transfer *transfer)
{
    if (transfer->staging)
        host_memory_give(&transfer->cluster->node->host_memory, transfer->staging);
    transfer_finish(transfer);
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
    struct cluster *cluster = transfer->cluster;
    struct data *data = data_of(transfer);
    if (transfer->direction == RECEIVE) {
        wire_record(&cluster->peers[transfer->peer].wire, data->bytes, transfer->started,
                    clock_now(), data->host.block && data->host.block->is_untouched);
        if (transfer->staging)
            data_unpack(data, transfer->staging->ptr);
    }
    cluster->run_bytes -= data->bytes;
    finish(transfer);
}

void transfer_start_run(struct transfer *transfer)
{
    struct post *post = &transfer->cluster->post;
    void *buffer = run_buffer(transfer);
    size_t bytes = data_of(transfer)->bytes;
    transfer->completion.done = end_run;
    transfer->started = clock_now();
    transfer->cluster->run_bytes += bytes;
    if (transfer->direction == SEND)
        post_send_run(post, transfer->peer, buffer, bytes, &transfer->completion);
    else
        post_receive_run(post, transfer->peer, buffer, bytes, &transfer->completion);
}

static void send_inline(struct transfer *transfer, unsigned flags)
{
    struct data *data = data_of(transfer);
    size_t bytes = flags & HAS_FAILED ? 0 : data->bytes;
    struct message *message = transfer_tell(transfer, MESSAGE_VALUE, flags, bytes);
    if (bytes)
        data_pack(data, message->bytes);
    counter_add(&transfer->cluster->bytes_sent, bytes);
    finish(transfer);
}

void transfer_answer(struct transfer *transfer, const struct message *ask)
{
    struct data *data = data_of(transfer);
    bool is_large = transfer_is_large(transfer);
    bool is_wanted = ask->value == transfer->value && !(ask->header.flags & HAS_FAILED);
    if (!is_wanted || !transfer_has_value(transfer) || (is_large && !run_buffer(transfer))) {
        send_inline(transfer, HAS_FAILED);
    } else if (!is_large) {
        send_inline(transfer, 0);
    } else {
        if (transfer->staging)
            data_pack(data, transfer->staging->ptr);
        transfer_tell(transfer, MESSAGE_RUN, 0, 0);
        counter_add(&transfer->cluster->bytes_sent, data->bytes);
        transfer_start_run(transfer);
    }
}

void transfer_ask(struct transfer *transfer)
{
    bool has_failed =
        transfer->job->failed || (transfer_is_large(transfer) && !run_buffer(transfer));
    if (!transfer->has_asked)
        transfer_tell(transfer, MESSAGE_ASK, has_failed ? HAS_FAILED : 0, 0);
    transfer->has_asked = true;
    transfer_wait_for_peer(transfer);
}

static void owe(struct cluster *cluster, int peer, size_t amount)
{
    size_t *owed = &cluster->peers[peer].owed;
    *owed += amount;
    if (*owed < cluster->credit / REFUNDS_PER_CREDIT)
        return;
    struct message *message = post_write(&cluster->post, peer, sizeof *message);
    *message = (struct message){.header = {.kind = MESSAGE_CREDIT, .size = sizeof *message},
                                .number = *owed};
    *owed = 0;
}

void transfer_accept_value(struct transfer *transfer, const struct message *message)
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
    job->failed |= message->header.flags & HAS_FAILED;
    if (!job->failed && data->bytes)
        data_unpack(data, message->bytes);
    if (message->header.flags & IS_ON_CREDIT)
        owe(transfer->cluster, transfer->peer, message->header.size);
    finish(transfer);
}

void transfer_volunteer(struct transfer *transfer)
{
    size_t *credit = &transfer->cluster->peers[transfer->peer].credit;
    bool has_value = transfer_has_value(transfer);
    size_t cost = transfer_message_size(has_value ? data_of(transfer)->bytes : 0);
    if (!transfer_is_large(transfer) && cost <= *credit) {
        *credit -= cost;
        send_inline(transfer, IS_ON_CREDIT | (has_value ? 0 : HAS_FAILED));
    } else {
        transfer_tell(transfer, MESSAGE_OFFER, 0, 0);
        transfer_wait_for_peer(transfer);
    }
}
