/* A handle's value on this rank: its queue of uses, and its replica in each memory. */
#ifndef COVEY_NODE_DATA_H
#define COVEY_NODE_DATA_H

#include "base/label.h"
#include "node/node.h"

#define NO_MEMORY (-1)

enum form {
    FORM_PLAIN,
    FORM_COUNTED, /* Its bytes begin with the number of rows in use, so that goes where they go. */
    FORM_SCRATCH,
    FORM_EVENT /* It comes after a task's other uses, and the kernel does not see it. */
};

/* A cache line, which keeps the rows aligned and apart from a count that threads add to. */
enum { COUNT_BYTES = 64 };

struct shape {
    size_t rows;
    size_t columns;
    size_t element_size;
    size_t form; /* An enum form, this wide because shapes cross ranks as bytes. */
};

static inline size_t shape_bytes(struct shape shape)
{
    return shape.rows * shape.columns * shape.element_size +
           (shape.form == FORM_COUNTED ? COUNT_BYTES : 0);
}

/* A buffer, and the operations on it that GPUs have in flight. Under the data's lock. */
struct replica {
    void *ptr;
    size_t stride;
    struct block *block; /* NULL unless the buffer is from an arena. */
    unsigned reads;
    unsigned writes;
};

struct gpu_replica {
    struct replica replica;
    unsigned loans; /* Those of its reads that another GPU makes, which no mark here follows. */
    unsigned holds; /* While the program holds it, it is not evicted. */

    /* The rest is the GPU thread's own. */
    struct data *data;
    struct list age;  /* In the GPU's `ages`, or in its `victims` if `is_victim`. */
    uint64_t order;   /* Of the next job that wants it here if `is_expected`, else of the last. */
    uint64_t due;     /* The order of the next, by the latest forecast. */
    uint64_t written; /* The serial of the last operation that writes it, on `write_stream`. */
    uint64_t read;    /* The serial of the last that reads it, on one of `read_streams`. */
    uint64_t read_streams;
    uint64_t reservation;
    uint8_t write_stream;
    bool is_expected;
    bool is_victim;
    bool has_sent_head; /* Of a counted value, whose copy to the host goes on from there. */
};

enum pinning { PINNING_UNKNOWN, PINNING_PINNED, PINNING_PAGEABLE };

struct data {
    struct spinlock lock;
    bool has_writer;  /* Or commuters. */
    uint8_t commutes; /* What the commuters are: an enum commuting. */
    unsigned readers;
    struct fifo queue; /* Uses that are not granted yet. */
    unsigned commuters;

    /* The memories that have the current value, or will have once their writes end. */
    uint32_t valid;
    atomic_int last_writer;
    _Atomic uint64_t failed_epoch; /* 0 unless the value's maker failed. */
    _Atomic(struct passport *) passport;
    struct replica host;
    struct fifo waiters; /* Jobs to wake when an operation on a replica ends. */

    struct node *node;
    struct shape shape;
    size_t bytes;
    uint64_t shape_hash;
    struct label label;
    covey_memory user_memory; /* Where the user's buffer is, or NO_MEMORY. */
    bool mirrors_user_memory; /* A copy of another rank's value that is in the user's memory. */
    _Atomic(enum pinning) pinning; /* Of the host replica. */
    struct list away; /* In the node's `away` if `is_away`, else perhaps in its `returned`. */
    bool is_away;
    bool is_prefilled; /* It has had a host buffer of Covey's since before its first job. */
    bool is_dropped;   /* Like `away`, under the submission lock. */
    /* Under the node's `commuting` lock: a commuter has its turn, and its rivals wait. */
    bool is_in_turn;
    struct fifo rivals;
    struct chain request;    /* In the inbox of a GPU that is asked to copy it to the host. */
    struct lineage *lineage; /* NULL until a queue has to do with it. Under the submission lock. */
    struct last_uses last_uses; /* Under the trace's lock. */
    struct gpu_replica gpus[];
};

/* Where a new data's first value is. */
struct origin {
    void *ptr; /* NULL for zeros in Covey's memory. */
    size_t stride;
    covey_memory memory;
};

/* The most that a data and its drop take from the node's pool. */
size_t data_footprint(const struct node *node);

/* Under the submission lock. It has no value, so its first use must write. NULL without memory. */
struct data *data_create_empty(struct node *node, struct shape shape, struct label label);

/* For a data without a value: gives it the user's buffer, and what is in that. */
void data_adopt(struct data *data, const struct origin *origin);

/* Takes the submission lock. */
covey_status data_create(struct node *node, struct shape shape, struct label label,
                         const struct origin *origin, struct data **result);

/* Under the submission lock, with data_footprint reserved. Frees it after its submitted uses. */
void data_drop(struct data *data);
/* The same, and the uses of `heir` that follow wait until the user's buffer has been left alone. */
void data_drop_before(struct data *data, struct data *heir);

/* Under the submission lock: a job that may take the value to a GPU or a rank is submitted. */
void data_note_travel(struct data *data);

/* Under the submission lock. The first submits jobs that bring each value in the user's memory
 * there, and the second jobs that outdate their other copies. False if memory ran out. */
bool data_bring_all_home(struct node *node);
bool data_outdate_user_copies(struct node *node);

/* How many bytes of this value matter, given its first ones in host memory. */
size_t data_used_bytes(const struct data *data, const void *value);

/* Copy the host's replica, which is the caller's and is not empty, to and from packed bytes. */
void data_pack(const struct data *data, void *bytes);
void data_unpack(struct data *data, const void *bytes);

static inline uint32_t memory_bit(covey_memory memory)
{
    return (uint32_t)1 << memory;
}

static inline struct replica *data_replica(struct data *data, covey_memory memory)
{
    return memory == COVEY_HOST ? &data->host : &data->gpus[memory - 1].replica;
}

static inline bool data_is_packed(const struct data *data, covey_memory memory)
{
    size_t stride =
        memory == COVEY_HOST ? data->host.stride : data->gpus[memory - 1].replica.stride;
    return stride == data->shape.rows || data->shape.columns == 1;
}

/* NO_MEMORY gives the shape alone. */
static inline void data_describe(struct data *data, covey_memory memory, covey_data *view)
{
    bool is_placed = memory != NO_MEMORY;
    char *ptr = is_placed ? data_replica(data, memory)->ptr : NULL;
    size_t stride = is_placed ? data_replica(data, memory)->stride : data->shape.rows;
    bool is_counted = data->shape.form == FORM_COUNTED && ptr;
    *view = (covey_data){.ptr = is_counted ? ptr + COUNT_BYTES : ptr,
                         .rows = data->shape.rows,
                         .columns = data->shape.columns,
                         .stride = stride,
                         .element_size = data->shape.element_size,
                         .used = is_counted ? (void *)ptr : NULL};
}

/* A default wait hands the user's buffers back, and what is in them then counts as good. */
static inline bool data_has_failed(const struct data *data)
{
    uint64_t epoch = atomic_load_explicit(&data->failed_epoch, memory_order_relaxed);
    return epoch && (data->user_memory == NO_MEMORY || epoch == atomic_load(&data->node->epoch));
}

static inline void data_set_failed(struct data *data, bool failed)
{
    atomic_store_explicit(&data->failed_epoch, failed ? atomic_load(&data->node->epoch) : 0,
                          memory_order_relaxed);
}

#endif
