/* A large value crosses by MPI in chunks. Where it comes from a GPU or is wanted on one, each chunk
 * is also copied from or to there, while MPI carries the others. The chunks from a GPU fill the
 * host's replica, where all other readers find the value. */
#include "base/clock.h"
#include "cluster/transfer_state.h"

/* Each poll looks at every request in flight, so one peer is sent only this many chunks at once. */
enum { WINDOW = 128 };

/* It takes two steps: from the GPU and then by MPI, or by MPI and then to the GPU. */
struct chunk {
    struct slice slice;
    struct completion completion;
    struct transfer *transfer;
};

static bool uses_gpu(const struct transfer *transfer)
{
    return transfer->job->holds_gpu_replica;
}

bool run_find_buffer(struct transfer *transfer)
{
    struct data *data = data_of(transfer);
    struct run *run = &transfer->run;
    if (run->bytes)
        return true;
    if (data_is_packed(data, COVEY_HOST)) {
        run->bytes = data->host.ptr;
        return true;
    }
    run->staging = host_memory_take(&data->node->host_memory, data->bytes);
    if (run->staging)
        run->bytes = run->staging->ptr;
    else
        job_fail(transfer->job, FAIL(COVEY_ERROR_MEMORY, "%s for a transfer of %s", covey_error(),
                                     label_describe(data->label).text));
    return run->staging;
}

static void end_chunk(struct chunk *chunk)
{
    struct transfer *transfer = chunk->transfer;
    struct cluster *cluster = transfer->cluster;
    struct data *data = data_of(transfer);
    transfer->run.ended += chunk->slice.bytes;
    pool_give(&cluster->pool, chunk, sizeof *chunk);
    if (transfer->run.ended < transfer->run.length)
        return;
    if (transfer->direction == RECEIVE && transfer->run.staging)
        data_unpack(data, transfer->run.bytes);
    if (transfer->direction == RECEIVE && uses_gpu(transfer))
        access_add_replica(data, COVEY_HOST);
    cluster->run_bytes -= transfer->run.length;
    transfer_finish(transfer);
}

/* On the GPU's thread, so that neither the host's readers nor an eviction wait for the network. */
static void note_copied_out(struct transfer *transfer, size_t bytes)
{
    transfer->run.copied_out += bytes;
    if (transfer->run.copied_out < transfer->run.length)
        return;
    access_end_copy(data_of(transfer), transfer->job->memory, COVEY_HOST);
    access_let_replica_go(transfer->job);
}

static void post_copied(struct slice *slice)
{
    struct transfer *transfer = CONTAINER(slice, struct chunk, slice)->transfer;
    if (!slice->is_inward)
        note_copied_out(transfer, slice->bytes);
    cluster_post(transfer->cluster, &transfer->cluster->copied, &slice->link);
}

static struct chunk *create_chunk(struct transfer *transfer, size_t offset,
                                  void (*crossed)(struct completion *))
{
    struct cluster *cluster = transfer->cluster;
    struct data *data = data_of(transfer);
    size_t length = transfer->run.length;
    size_t bytes = length - offset < cluster->chunk ? length - offset : cluster->chunk;
    struct chunk *chunk = cluster_take(cluster, sizeof *chunk);
    *chunk = (struct chunk){.slice = {.data = data,
                                      .is_inward = transfer->direction == RECEIVE,
                                      .host = transfer->run.bytes + offset,
                                      .offset = offset,
                                      .bytes = bytes,
                                      .copied = post_copied},
                            .completion.done = crossed,
                            .transfer = transfer};
    cluster->run_bytes += offset == 0 ? length : 0;
    return chunk;
}

static void copy_chunk(struct chunk *chunk)
{
    const struct job *job = chunk->transfer->job;
    gpu_post_slice(node_gpu(job->node, job->memory), &chunk->slice);
}

/* Each has its own RUN, since the chunks of several values go out mixed. */
static void start_send(struct chunk *chunk)
{
    struct transfer *transfer = chunk->transfer;
    const struct slice *slice = &chunk->slice;
    struct message *message =
        transfer_tell(transfer, MESSAGE_RUN, slice->has_failed ? HAS_FAILED : 0, 0);
    message->value = slice->offset;
    message->length = transfer->run.length;
    post_send_run(&transfer->cluster->post, transfer->peer, slice->host, slice->bytes,
                  &chunk->completion);
}

static struct peer *peer_of(const struct chunk *chunk)
{
    return &chunk->transfer->cluster->peers[chunk->transfer->peer];
}

static void fill_window(struct peer *peer)
{
    for (; peer->backlog.first && peer->chunks_in_flight < WINDOW; peer->chunks_in_flight++)
        start_send(CONTAINER(fifo_pop(&peer->backlog), struct chunk, slice.link));
}

static void send_chunk(struct chunk *chunk)
{
    fifo_push(&peer_of(chunk)->backlog, &chunk->slice.link);
    fill_window(peer_of(chunk));
}

static void end_send(struct completion *completion)
{
    struct chunk *chunk = CONTAINER(completion, struct chunk, completion);
    peer_of(chunk)->chunks_in_flight--;
    fill_window(peer_of(chunk));
    end_chunk(chunk);
}

void run_send(struct transfer *transfer)
{
    struct data *data = data_of(transfer);
    bool is_from_gpu = uses_gpu(transfer);
    if (transfer->run.staging)
        data_pack(data, transfer->run.bytes);
    size_t length = transfer->run.length = transfer_length(transfer);
    counter_add(&transfer->cluster->bytes_sent, length);
    for (size_t offset = 0; offset < length; offset += transfer->cluster->chunk)
        (is_from_gpu ? copy_chunk : send_chunk)(create_chunk(transfer, offset, end_send));
}

static void pass_on(struct chunk *chunk)
{
    struct transfer *transfer = chunk->transfer;
    if (transfer->run.awaits_gpu)
        fifo_push(&transfer->run.landed_chunks, &chunk->slice.link);
    else if (uses_gpu(transfer))
        copy_chunk(chunk);
    else
        end_chunk(chunk);
}

static void end_receive(struct completion *completion)
{
    struct chunk *chunk = CONTAINER(completion, struct chunk, completion);
    struct transfer *transfer = chunk->transfer;
    struct data *data = data_of(transfer);
    transfer->run.landed += chunk->slice.bytes;
    if (transfer->run.landed == transfer->run.length)
        wire_record(&transfer->cluster->peers[transfer->peer].wire, transfer->run.length,
                    transfer->run.start_time, clock_now(),
                    data->host.block && data->host.block->is_untouched);
    pass_on(chunk);
}

void run_receive(struct transfer *transfer, const struct message *message)
{
    struct run *run = &transfer->run;
    run->length = message->length;
    struct chunk *chunk = create_chunk(transfer, message->value, end_receive);
    bool is_first = run->started == 0;
    /* The rank where it failed reports the cause. */
    run->has_failed |= message->header.flags & HAS_FAILED;
    run->started += chunk->slice.bytes;
    post_receive_run(&transfer->cluster->post, transfer->peer, chunk->slice.host,
                     chunk->slice.bytes, &chunk->completion);
    if (run->started < run->length)
        transfer_wait_for_peer(transfer);
    if (!is_first)
        return;
    run->start_time = clock_now();
    /* Only now, since a GPU's buffer must not be held for a value that may be long in coming. */
    run->awaits_gpu = transfer->may_overlap;
    if (run->awaits_gpu)
        transfer_redirect(transfer, COURIER_GPU, NULL);
}

void run_resume(struct transfer *transfer)
{
    struct fifo landed = transfer->run.landed_chunks;
    transfer->run.awaits_gpu = false;
    while (landed.first)
        pass_on(CONTAINER(fifo_pop(&landed), struct chunk, slice.link));
}

void transfer_take_copied(struct fifo slices)
{
    while (slices.first) {
        struct chunk *chunk = CONTAINER(fifo_pop(&slices), struct chunk, slice.link);
        chunk->transfer->run.has_failed |= chunk->slice.has_failed;
        (chunk->slice.is_inward ? end_chunk : send_chunk)(chunk);
    }
}
