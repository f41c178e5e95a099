/* The handshake of a transfer by MPI, and the small values that ride in it. */
#include "cluster/transfer_state.h"

/* Credit goes back in shares this large, to save messages. */
enum { REFUNDS_PER_CREDIT = 4 };

static void send_inline(struct transfer *transfer, unsigned flags)
{
    struct data *data = data_of(transfer);
    size_t bytes = flags & HAS_FAILED ? 0 : transfer_length(transfer);
    struct message *message = transfer_tell(transfer, MESSAGE_VALUE, flags, bytes);
    if (bytes)
        data_pack(data, message->bytes);
    counter_add(&transfer->cluster->bytes_sent, bytes);
    transfer_finish(transfer);
}

/* The GPU that a sender in no memory should read from, or else the host. */
static covey_memory source_of(const struct transfer *transfer)
{
    struct data *data = data_of(transfer);
    spin_lock(&data->lock);
    covey_memory memory = data->valid ? __builtin_ctz(data->valid) : COVEY_HOST;
    spin_unlock(&data->lock);
    return data_is_packed(data, memory) && data_is_packed(data, COVEY_HOST) ? memory : COVEY_HOST;
}

void transfer_answer(struct transfer *transfer, const struct message *ask)
{
    const struct job *job = transfer->job;
    bool is_wanted = ask->value == transfer->value && !(ask->header.flags & HAS_FAILED);
    bool is_due = is_wanted && transfer_has_value(transfer);
    if (job->memory == NO_MEMORY)
        transfer_redirect(transfer, source_of(transfer), ask);
    else if (is_due && job->memory != COVEY_HOST && !access_claim_copy_out(job))
        transfer_redirect(transfer, COVEY_HOST, ask);
    else if (!is_due || (transfer_is_large(transfer) && !run_find_buffer(transfer)))
        send_inline(transfer, HAS_FAILED);
    else if (transfer_length(transfer) > transfer->cluster->eager)
        run_send(transfer);
    else
        send_inline(transfer, 0);
}

void transfer_ask(struct transfer *transfer)
{
    bool has_failed =
        transfer->job->failed || (transfer_is_large(transfer) && !run_find_buffer(transfer));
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
    transfer_finish(transfer);
}

void transfer_volunteer(struct transfer *transfer)
{
    size_t *credit = &transfer->cluster->peers[transfer->peer].credit;
    bool has_value = transfer_has_value(transfer);
    bool is_large = transfer_is_large(transfer);
    size_t cost = transfer_message_size(has_value && !is_large ? transfer_length(transfer) : 0);
    if (!is_large && cost <= *credit) {
        *credit -= cost;
        send_inline(transfer, IS_ON_CREDIT | (has_value ? 0 : HAS_FAILED));
    } else {
        transfer_tell(transfer, MESSAGE_OFFER, 0, 0);
        transfer_wait_for_peer(transfer);
    }
}
