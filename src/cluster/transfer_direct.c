/* A transfer from GPU to GPU, by the courier. Its job starts in no memory, and goes to the GPU or
 * to the host once the other end has spoken. */
#include "cluster/transfer_state.h"

static bool is_on_a_gpu(struct data *data)
{
    spin_lock(&data->lock);
    uint32_t valid = data->valid;
    spin_unlock(&data->lock);
    return valid & ~memory_bit(COVEY_HOST);
}

static bool fall_back(struct transfer *transfer, const struct message *message)
{
    transfer->may_go_direct = false;
    transfer->has_asked = false;
    transfer_redirect(transfer, transfer_first_memory(transfer), message);
    return true;
}

/* Any member may be waiting for this one, or for one that is. */
static void spread_word(struct cluster *cluster)
{
    const struct header word = {.kind = MESSAGE_BREAK, .size = sizeof word};
    for (int peer = 0; peer < cluster->rank_count; peer++)
        if (peer != cluster->rank && cluster->courier.members[peer] >= 0)
            message_send(cluster, peer, &word);
}

bool direct_start(struct transfer *transfer)
{
    if (!transfer->may_go_direct)
        return false;
    if (transfer->is_delivered) {
        if (atomic_exchange(&transfer->cluster->courier.owes_word, false))
            spread_word(transfer->cluster);
        transfer_finish(transfer);
        return true;
    }
    if (transfer->direction == SEND) {
        if (!transfer->cluster->courier.is_forced && !is_on_a_gpu(data_of(transfer)))
            return fall_back(transfer, NULL);
        transfer_tell(transfer, MESSAGE_OFFER, IS_DIRECT, 0);
    }
    transfer_wait_for_peer(transfer);
    return true;
}

static bool is_fit(const struct transfer *transfer)
{
    return transfer->job->holds_gpu_replica && !transfer->job->failed &&
           courier_reaches(&transfer->cluster->courier, transfer->peer);
}

/* Takes the job to the memory that the other end's OFFER or ASK calls for, unless it is there. */
static bool sets_out(struct transfer *transfer, const struct message *message)
{
    if (!(message->header.flags & IS_DIRECT))
        return fall_back(transfer, message);
    if (transfer->job->memory != NO_MEMORY)
        return false;
    transfer_redirect(transfer, COURIER_GPU, message);
    return true;
}

bool direct_take_offer(struct transfer *transfer, const struct message *offer)
{
    if (!transfer->may_go_direct)
        return false;
    if (sets_out(transfer, offer))
        return true;
    if (!is_fit(transfer))
        return fall_back(transfer, offer);
    transfer_tell(transfer, MESSAGE_ASK, IS_DIRECT, 0);
    transfer_wait_for_peer(transfer);
    return true;
}

static void report_delivery(struct parcel *parcel, covey_status status, bool is_consequence)
{
    struct transfer *transfer = CONTAINER(parcel, struct transfer, parcel);
    struct cluster *cluster = transfer->cluster;
    if (status)
        job_record_failure(transfer->job,
                           FAIL(status, "moving %s between the GPUs of ranks %d and %d failed: %s",
                                label_describe(data_of(transfer)->label).text, cluster->rank,
                                transfer->peer, covey_error()),
                           is_consequence);
    transfer->is_delivered = true;
    cluster_post(cluster, &cluster->ready, &transfer->job->link);
}

static struct turn *pack_parcel(struct transfer *transfer)
{
    struct data *data = data_of(transfer);
    transfer->parcel = (struct parcel){.is_send = transfer->direction == SEND,
                                       .peer = transfer->peer,
                                       .ptr = data_replica(data, COURIER_GPU)->ptr,
                                       .bytes = data->bytes,
                                       .delivered = report_delivery};
    return &transfer->parcel.turn;
}

bool direct_take_ask(struct transfer *transfer, const struct message *ask)
{
    if (!transfer->may_go_direct)
        return false;
    if (sets_out(transfer, ask))
        return true;
    /* Without the ASK it makes a new offer, which sends the receiver to its host too. */
    if (!is_fit(transfer) || !transfer_has_value(transfer) || ask->value != transfer->value)
        return fall_back(transfer, NULL);
    uint64_t time =
        turns_propose(&transfer->cluster->courier.turns, pack_parcel(transfer), transfer->peer);
    transfer_tell(transfer, MESSAGE_PROPOSAL, 0, 0)->value = time;
    transfer_wait_for_peer(transfer);
    return true;
}

void direct_take_time(struct transfer *transfer, const struct message *message)
{
    struct cluster *cluster = transfer->cluster;
    struct turns *turns = &cluster->courier.turns;
    if (transfer->direction == SEND) {
        turns_adopt(turns, &transfer->parcel.turn, message->value);
    } else {
        uint64_t time = turns_agree(turns, pack_parcel(transfer), cluster->rank, message->value);
        transfer_tell(transfer, MESSAGE_AGREEMENT, 0, 0)->value = time;
    }
    courier_dispatch(&cluster->courier);
}
