/* What the parts of a transfer share. The protocol:
 *
 *   small, with credit:     VALUE ->
 *   small, without:         OFFER ->   <- ASK   VALUE ->
 *   large:                  OFFER ->   <- ASK   RUN ->, and then the bytes, for each chunk
 *   large, GPU to GPU:      OFFER ->   <- ASK   PROPOSAL ->   <- AGREEMENT, and then the courier
 *
 * A receiver that wants a large value on the host asks without waiting for the OFFER, which then
 * only ensures that ends that disagree about its size find out. Between GPUs, each end holds a
 * settled buffer before it goes on; one that cannot get it at once answers as if it had no GPU.
 * A courier that fails sends BREAK to every other. Transfers that are past their ASK then fail, and
 * the rest go by the host. A value whose maker failed crosses as a VALUE without bytes, and a large
 * one of which little is in use as a VALUE in place of the RUN. */
#ifndef COVEY_CLUSTER_TRANSFER_STATE_H
#define COVEY_CLUSTER_TRANSFER_STATE_H

#include "cluster/transfer.h"
#include "node/access.h"
#include "node/gpu.h"

enum {
    HAS_FAILED = 1, /* In an ASK: the receiver has, and wants no bytes. */
    IS_ON_CREDIT = 2,
    IS_FROM_USER_MEMORY = 4,
    IS_DIRECT = 8 /* An OFFER or an ASK for the courier. */
};

struct message {
    struct header header;
    uint64_t number; /* Of the transfer; in a CREDIT, the amount. */
    uint64_t value;  /* In a RUN, the chunk's offset; in a PROPOSAL or AGREEMENT, a turn's time. */
    uint64_t stamp;  /* By which guests can find the value, or 0. */
    uint64_t length; /* In a RUN, the bytes of all the chunks. */
    char bytes[];
};

/* A large value on its way by MPI. */
struct run {
    char *bytes;           /* Where it lies packed on the host. */
    struct block *staging; /* That place, unless it is the host's replica. */
    size_t length;
    size_t copied_out; /* The GPU thread's own. */
    /* The bytes that MPI has been asked for, that it has brought, and that are through. */
    size_t started;
    size_t landed;
    size_t ended;
    double start_time;
    struct fifo landed_chunks; /* While the job `awaits_gpu`. */
    bool awaits_gpu;
    bool has_failed; /* Kept apart from the job's mark, which the GPU's thread may be reading. */
};

/* The payload of an access job. */
struct transfer {
    struct job *job;
    struct cluster *cluster;
    enum direction direction;
    int peer;
    uint64_t number;
    uint64_t value;
    uint64_t stamp;
    bool is_stamped;
    bool has_asked;
    bool may_go_direct;
    bool is_delivered;
    bool may_overlap; /* Its chunks may be copied from or to a GPU one by one. */
    struct run run;
    struct parcel parcel;
};

static inline struct data *data_of(const struct transfer *transfer)
{
    return transfer->job->uses[0].data;
}

static inline bool transfer_is_large(const struct transfer *transfer)
{
    return data_of(transfer)->bytes > transfer->cluster->eager;
}

/* For a sender that has the value. */
static inline size_t transfer_length(const struct transfer *transfer)
{
    const struct data *data = data_of(transfer);
    return data->shape.form == FORM_COUNTED ? data_used_bytes(data, data->host.ptr) : data->bytes;
}

/* A sender that might read from a GPU starts in no memory, and chooses one once it is asked. */
static inline covey_memory transfer_first_memory(const struct transfer *transfer)
{
    bool is_open =
        transfer->may_go_direct || (transfer->may_overlap && transfer->direction == SEND);
    return is_open ? NO_MEMORY : COVEY_HOST;
}

static inline bool transfer_has_value(const struct transfer *transfer)
{
    return !transfer->job->failed && !data_has_failed(data_of(transfer));
}

/* transfer.c */
struct message *transfer_tell(const struct transfer *transfer, enum message_kind kind,
                              unsigned flags, size_t bytes);
void transfer_wait_for_peer(struct transfer *transfer);
void transfer_finish(struct transfer *transfer);
/* Takes the job to another memory, and handles `message`, if any, again once it is there. */
void transfer_redirect(struct transfer *transfer, covey_memory memory,
                       const struct message *message);

/* transfer_host.c */
void transfer_volunteer(struct transfer *transfer);
void transfer_ask(struct transfer *transfer);
void transfer_answer(struct transfer *transfer, const struct message *ask);
void transfer_accept_value(struct transfer *transfer, const struct message *message);

/* transfer_run.c */
/* False after failing the job. */
bool run_find_buffer(struct transfer *transfer);
/* A job that is on a GPU has claimed the copy to the host. */
void run_send(struct transfer *transfer);
void run_receive(struct transfer *transfer, const struct message *message);
/* Once the job that `awaits_gpu` has arrived there, with a buffer or without. */
void run_resume(struct transfer *transfer);

/* transfer_direct.c. The first three return false if the transfer is to go on by the host's way. */
bool direct_start(struct transfer *transfer);
bool direct_take_offer(struct transfer *transfer, const struct message *offer);
bool direct_take_ask(struct transfer *transfer, const struct message *ask);
void direct_take_time(struct transfer *transfer, const struct message *message);

#endif
