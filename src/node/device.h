/* The interface between the node and a kind of accelerator. Copies, eviction and pipelining are the
 * node's; a driver only does what it is told, without waiting. */
#ifndef COVEY_NODE_DEVICE_H
#define COVEY_NODE_DEVICE_H

#include <covey/kernel.h>

enum { MAX_DEVICES = 31 }; /* With the host, a set of memories fits 32 bits. */
enum { MAX_SM_GROUPS = 256 };

struct device_identity {
    unsigned char uuid[16];
    char bus_id[32]; /* PCI address, as "0000:3b:00.0"; empty if unknown. */
    char name[64];
    uint64_t bytes;
    int sms;
    int connections; /* So many streams can be busy before one may wait behind another. */
    bool has_gates;  /* Its streams can wait for a word, and write one. */
};

/* A device's SMs in equal groups, and after those one more of the SMs that are left over. */
struct device_split {
    void *groups; /* The driver's, from malloc. */
    int group_count;
    int group_sms;
    int spare_sms;
};

/* `height` runs of `width` bytes, each a pitch after the one before. */
struct device_copy {
    void *to;
    const void *from;
    size_t to_pitch;
    size_t from_pitch;
    size_t width;
    size_t height;
};

enum { MAX_PARAMETERS = 128 };

/* A function from a file, loaded on one device. */
struct device_function {
    void *handle;
    int ordinal;
    size_t parameter_count;
    struct device_parameter {
        size_t offset; /* Were the parameters the members of a struct. */
        size_t size;
    } parameters[MAX_PARAMETERS];
};

enum mark_state { MARK_PENDING, MARK_REACHED, MARK_FAILED };

/* Operations on one stream run in order, and a mark is a point in a stream. A call that fails sets
 * the error message. Calls that take no ordinal concern the device that the thread has entered. */
struct device_driver {
    /* How many devices there are. With none, the error message says why. */
    int (*list)(struct device_identity identities[MAX_DEVICES]);
    /* Makes a device the calling thread's own, with direct access to `peers` where it can. */
    covey_status (*enter)(int ordinal, const int *peers, int peer_count);

    /* From any thread. */
    covey_status (*allocate)(int ordinal, size_t bytes, void **ptr);
    void (*free)(int ordinal, void *ptr);
    covey_status (*pin)(int ordinal, void *ptr, size_t bytes);
    void (*unpin)(int ordinal, void *ptr);
    /* Fills in a function whose ordinal is set. A failure leaves nothing to unload. */
    covey_status (*load)(const char *file, const char *name, struct device_function *function);
    void (*unload)(struct device_function *function);
    /* Into the smallest groups that it allows. */
    covey_status (*split)(int ordinal, bool keeps_clusters, struct device_split *split);
    covey_status (*partition_create)(int ordinal, const struct device_split *split,
                                     const bool groups[MAX_SM_GROUPS], void **partition);
    void (*partition_destroy)(void *partition); /* Its streams have been destroyed. */
    covey_status (*stream_locate)(void *stream, int *ordinal); /* For one of the program's. */

    bool (*is_pinned)(const void *ptr);
    /* Without a partition it spans the device. Blocks of a higher priority, from 0, go first. */
    covey_status (*stream_create)(void *partition, int priority, void **stream);
    void (*stream_destroy)(void *stream);
    covey_status (*mark_create)(bool timed, void **mark);
    void (*mark_destroy)(void *mark);

    covey_status (*copy)(void *stream, const struct device_copy *copy);
    /* Calls a kernel's implementation, whose return value goes to `result`. */
    covey_status (*launch)(covey_function *function, const covey_call *call, int *result);
    /* The geometry has no zero count. `values` points to each parameter's, which is copied. */
    covey_status (*launch_loaded)(void *stream, const struct device_function *function,
                                  const covey_geometry *geometry, void **values);
    covey_status (*mark)(void *stream, void *mark);
    /* Later operations of the stream wait for the point that `mark` stands for now. */
    covey_status (*follow)(void *stream, void *mark);
    /* Later operations wait until a word of pinned memory is not 0. Some calls, from any thread,
     * wait for all that has been launched, and so for this too. */
    covey_status (*gate)(void *stream, const void *word);
    covey_status (*write)(void *stream, uint64_t *word, uint64_t value);
    enum mark_state (*poll)(void *mark);
    /* Seconds between two timed marks that were reached; negative if `to` came first. */
    double (*elapsed)(void *from, void *to);
};

#endif
