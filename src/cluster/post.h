/* All of a runtime's MPI traffic: small messages gathered into packets, runs of bytes, and the
 * requests in flight. For one thread at a time. */
#ifndef COVEY_CLUSTER_POST_H
#define COVEY_CLUSTER_POST_H

#include "base/chain.h"
#include "base/map.h"
#include "base/pool.h"

#include <covey/status.h>
#include <mpi.h>

enum {
    POSTED_RECEIVES = 8,
    PACKET_BYTES = 4000 /* Common transports send this much without a handshake. */
};

/* Told once all the requests that name it have ended. */
struct completion {
    struct chain link;
    void (*done)(struct completion *completion);
    size_t missing;
};

struct post_config {
    MPI_Comm comm;
    int rank_count;
    size_t largest_message; /* The same on every rank. */
    /* Takes the message at the start of `bytes`, and returns its size. */
    size_t (*deliver)(void *context, int peer, const void *bytes);
    void *context;
};

struct post {
    struct post_config config;
    size_t packet_capacity;
    uint64_t packets_sent;
    uint64_t packets_received;

    MPI_Request ring[POSTED_RECEIVES];
    char *ring_bytes;
    int ring_head;

    struct outbox *outboxes; /* By peer. */
    struct fifo unflushed;
    struct fifo spare_packets;

    MPI_Request *requests;
    struct completion **completions;
    int *ended;
    int request_count;
    int request_capacity;
};

/* After a failure, call post_close. */
covey_status post_open(struct post *post, const struct post_config *config);

/* Once every packet has been received. Accepts a zeroed struct. */
void post_close(struct post *post);

/* Room for a message to a peer. `size` is a multiple of 8. Messages arrive in order. */
void *post_write(struct post *post, int peer, size_t size);
void post_flush(struct post *post);

/* Both ends must start the runs between them in the same order. `size` fits an int. */
void post_send_run(struct post *post, int peer, const void *bytes, size_t size,
                   struct completion *completion);
void post_receive_run(struct post *post, int peer, void *bytes, size_t size,
                      struct completion *completion);

/* Where to store a request that is about to be started. */
MPI_Request *post_track(struct post *post, struct completion *completion);

/* Delivers messages and completions. */
void post_poll(struct post *post);

/* After an allocation that messages depend on has failed, and before it is tried again. Once the
 * reserve is gone it ends the job, or the others would wait for ever for a rank that cannot even
 * say that it has failed. */
void post_free_memory(const struct post *post);
/* These do that until they succeed. */
void *post_resize(const struct post *post, void *memory, size_t bytes); /* As realloc. */
void *post_take(const struct post *post, struct pool *pool, size_t bytes);
void post_map(const struct post *post, struct map *map, uint64_t key, void *value);

#endif
