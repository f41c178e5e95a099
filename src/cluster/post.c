/* Two fixed tags: one for packets, whose receives are always posted, and one for runs. */
#include "cluster/post.h"
#include "base/list.h"
#include "base/reserve.h"
#include "base/status.h"

#include <stdlib.h>

enum { TAG_PACKET, TAG_RUN };

enum { FIRST_REQUEST_CAPACITY = 64 };

struct packet {
    struct completion completion;
    struct post *post;
    size_t size;
    char bytes[];
};

struct outbox {
    struct chain link;
    bool is_listed;
    struct packet *packet;
};

void post_free_memory(const struct post *post)
{
    if (reserve_spend())
        return;
    warn("no memory is left for messages between ranks, so the job ends");
    MPI_Abort(post->config.comm, EXIT_FAILURE);
    abort();
}

void *post_resize(const struct post *post, void *memory, size_t bytes)
{
    for (;; post_free_memory(post)) {
        void *resized = realloc(memory, bytes);
        if (resized)
            return resized;
    }
}

void *post_take(const struct post *post, struct pool *pool, size_t bytes)
{
    for (;; post_free_memory(post)) {
        void *object = pool_take(pool, bytes);
        if (object)
            return object;
    }
}

void post_map(const struct post *post, struct map *map, uint64_t key, void *value)
{
    while (!map_add(map, key, value))
        post_free_memory(post);
}

static char *ring_slot(const struct post *post, int slot)
{
    return post->ring_bytes + (size_t)slot * post->packet_capacity;
}

covey_status post_open(struct post *post, const struct post_config *config)
{
    post->config = *config;
    post->packet_capacity =
        config->largest_message > PACKET_BYTES ? config->largest_message : PACKET_BYTES;
    post->outboxes = calloc((size_t)config->rank_count, sizeof *post->outboxes);
    post->ring_bytes = post->outboxes ? malloc(POSTED_RECEIVES * post->packet_capacity) : NULL;
    if (!post->ring_bytes)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for messages between ranks");
    for (int slot = 0; slot < POSTED_RECEIVES; slot++) {
        MPI_Recv_init(ring_slot(post, slot), (int)post->packet_capacity, MPI_BYTE, MPI_ANY_SOURCE,
                      TAG_PACKET, config->comm, &post->ring[slot]);
        MPI_Start(&post->ring[slot]);
    }
    return COVEY_OK;
}

static void complete_requests(struct post *post)
{
    int count = 0;
    /* MPICH's constant is the address 1, and GCC would warn that no array is there. */
    MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;
    if (post->request_count)
        MPI_Testsome(post->request_count, post->requests, &count, post->ended, no_statuses);
    if (count <= 0)
        return;
    struct fifo done = {0};
    int kept = 0;
    for (int i = 0; i < post->request_count; i++) {
        struct completion *completion = post->completions[i];
        if (post->requests[i] != MPI_REQUEST_NULL) {
            post->requests[kept] = post->requests[i];
            post->completions[kept++] = completion;
        } else if (--completion->missing == 0) {
            fifo_push(&done, &completion->link);
        }
    }
    post->request_count = kept;
    while (done.first) {
        struct completion *completion = CONTAINER(fifo_pop(&done), struct completion, link);
        completion->done(completion);
    }
}

void post_close(struct post *post)
{
    while (post->request_count)
        complete_requests(post);
    for (int slot = 0; post->ring_bytes && slot < POSTED_RECEIVES; slot++) {
        MPI_Cancel(&post->ring[slot]);
        MPI_Wait(&post->ring[slot], MPI_STATUS_IGNORE);
        MPI_Request_free(&post->ring[slot]);
    }
    while (post->spare_packets.first)
        free(CONTAINER(fifo_pop(&post->spare_packets), struct packet, completion.link));
    free(post->ring_bytes);
    free(post->outboxes);
    free(post->requests);
    free(post->completions);
    free(post->ended);
}

static void grow_requests(struct post *post)
{
    post->request_capacity =
        post->request_capacity ? 2 * post->request_capacity : FIRST_REQUEST_CAPACITY;
    size_t count = (size_t)post->request_capacity;
    post->requests = post_resize(post, post->requests, count * sizeof(MPI_Request));
    post->completions = post_resize(post, post->completions, count * sizeof(void *));
    post->ended = post_resize(post, post->ended, count * sizeof(int));
}

MPI_Request *post_track(struct post *post, struct completion *completion)
{
    if (post->request_count == post->request_capacity)
        grow_requests(post);
    completion->missing++;
    post->completions[post->request_count] = completion;
    return &post->requests[post->request_count++];
}

static void recycle(struct completion *completion)
{
    fifo_push(&CONTAINER(completion, struct packet, completion)->post->spare_packets,
              &completion->link);
}

static struct packet *empty_packet(struct post *post)
{
    struct chain *spare = fifo_pop(&post->spare_packets);
    struct packet *packet = spare ? CONTAINER(spare, struct packet, completion.link)
                                  : post_resize(post, NULL, sizeof *packet + post->packet_capacity);
    *packet = (struct packet){.completion.done = recycle, .post = post};
    return packet;
}

static void send_packet(struct post *post, struct outbox *outbox)
{
    struct packet *packet = outbox->packet;
    outbox->packet = NULL;
    post->packets_sent++;
    MPI_Isend(packet->bytes, (int)packet->size, MPI_BYTE, (int)(outbox - post->outboxes),
              TAG_PACKET, post->config.comm, post_track(post, &packet->completion));
}

void *post_write(struct post *post, int peer, size_t size)
{
    struct outbox *outbox = &post->outboxes[peer];
    if (outbox->packet && outbox->packet->size + size > PACKET_BYTES)
        send_packet(post, outbox);
    if (!outbox->packet)
        outbox->packet = empty_packet(post);
    if (!outbox->is_listed)
        fifo_push(&post->unflushed, &outbox->link);
    outbox->is_listed = true;
    char *room = outbox->packet->bytes + outbox->packet->size;
    outbox->packet->size += size;
    return room;
}

void post_flush(struct post *post)
{
    while (post->unflushed.first) {
        struct outbox *outbox = CONTAINER(fifo_pop(&post->unflushed), struct outbox, link);
        outbox->is_listed = false;
        send_packet(post, outbox);
    }
}

void post_send_run(struct post *post, int peer, const void *bytes, size_t size,
                   struct completion *completion)
{
    MPI_Isend(bytes, (int)size, MPI_BYTE, peer, TAG_RUN, post->config.comm,
              post_track(post, completion));
}

void post_receive_run(struct post *post, int peer, void *bytes, size_t size,
                      struct completion *completion)
{
    MPI_Irecv(bytes, (int)size, MPI_BYTE, peer, TAG_RUN, post->config.comm,
              post_track(post, completion));
}

/* MPI matches receives in the order that they were posted, so the ring keeps each peer's order. */
static bool receive_packet(struct post *post)
{
    int has_arrived = 0;
    int size = 0;
    MPI_Status status;
    MPI_Test(&post->ring[post->ring_head], &has_arrived, &status);
    if (!has_arrived)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    const char *bytes = ring_slot(post, post->ring_head);
    for (size_t offset = 0; offset < (size_t)size;)
        offset += post->config.deliver(post->config.context, status.MPI_SOURCE, bytes + offset);
    post->packets_received++;
    MPI_Start(&post->ring[post->ring_head]);
    post->ring_head = (post->ring_head + 1) % POSTED_RECEIVES;
    return true;
}

void post_poll(struct post *post)
{
    for (int i = 0; i < POSTED_RECEIVES && receive_packet(post); i++) {
    }
    complete_requests(post);
}
