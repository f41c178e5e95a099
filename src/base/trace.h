/* What a rank remembers for its trace: spans of time, and which of them waited for which. */
#ifndef COVEY_BASE_TRACE_H
#define COVEY_BASE_TRACE_H

#include "base/spinlock.h"

#include <stddef.h>
#include <stdint.h>

enum span_kind {
    SPAN_NONE, /* It has not happened, and may never. */
    SPAN_TASK,
    SPAN_AWAY, /* A task of this home that ran on another rank, which has its times. */
    SPAN_PART,
    SPAN_COPY_IN,
    SPAN_COPY_OUT,
    SPAN_COPY_ACROSS,
    SPAN_SEND,
    SPAN_RECEIVE,
    SPAN_MIGRATION,
    SPAN_RETURN
};

/* The lowest bits of an id. The rest is a number that each rank concerned works out for itself, so
 * no message carries an id. A guest is after the migration with its number, and a receive after the
 * send. */
enum id_tag { ID_OF_TASK = 1, ID_OF_MIGRATION, ID_OF_GUEST, ID_OF_SEND, ID_OF_RECEIVE };
enum { ID_TAGS = 8 };

/* Places in a trace's logs, from 1. Zero is none. */
typedef uint32_t span_index;
typedef uint32_t edge_index;

/* Times are those of clock_now. */
struct span {
    uint64_t id;
    union {
        const char *kernel; /* Lives until the trace is written. */
        size_t bytes;
    };
    double submitted;
    double ready;
    double start;
    double end;      /* 0 until it has one. */
    float predicted; /* Negative if there was nothing to go on. */
    edge_index after;
    int32_t peer; /* Of a guest, its home. */
    uint16_t row;
    uint8_t kind; /* An enum span_kind. */
    bool is_movable : 1;
    bool has_failed : 1;
};

/* A link in a list of spans. */
struct edge {
    span_index span;
    edge_index next;
};

/* Of one data: the span that last wrote it, and those that have read it since. Zero is none. */
struct last_uses {
    span_index writer;
    edge_index readers;
};

enum { TRACE_BLOCK = 1 << 16 };

/* It grows by blocks, so that nothing moves while other threads fill in their spans. */
struct trace_log {
    uint32_t last;
    void *blocks[TRACE_BLOCK];
};

struct trace {
    struct spinlock lock; /* Guards the logs' growth, and all `last_uses`. */
    bool is_incomplete;   /* Memory ran out. */
    atomic_size_t full_windows;
    struct trace_log spans;
    struct trace_log edges;
};

/* Rows of the timeline. The CPU workers' come first, and those of the GPUs' streams next. */
enum { ROW_SENDS = 9000, ROW_RECEIVES, ROW_MIGRATIONS };

static inline uint64_t trace_id(uint64_t number, enum id_tag tag)
{
    return number * ID_TAGS + tag;
}

static inline bool span_is_guest(const struct span *span)
{
    return span->id % ID_TAGS == ID_OF_GUEST;
}

/* The id of the span on another rank that this one is after, or 0. */
static inline uint64_t span_cause(const struct span *span)
{
    return span_is_guest(span) || span->kind == SPAN_RECEIVE ? span->id - 1 : 0;
}

/* Whether the trace shows it. */
static inline bool span_is_whole(const struct span *span)
{
    return span->kind != SPAN_NONE && span->end > 0;
}

static inline struct span *trace_span(const struct trace *trace, span_index index)
{
    return (struct span *)trace->spans.blocks[index / TRACE_BLOCK] + index % TRACE_BLOCK;
}

static inline struct edge *trace_edge(const struct trace *trace, edge_index index)
{
    return (struct edge *)trace->edges.blocks[index / TRACE_BLOCK] + index % TRACE_BLOCK;
}

/* NULL without memory. */
struct trace *trace_create(void);
void trace_destroy(struct trace *trace);

/* For any thread, which takes the lock. Zero without memory. */
span_index trace_add(struct trace *trace, struct span span);

/* The next three are under the lock. `mode` is READ, WRITE or UPDATE. */
void trace_follow(struct trace *trace, span_index span, span_index earlier);
/* Puts the span after those that its use of a data has waited for. */
void trace_follow_uses(struct trace *trace, span_index span, struct last_uses last, unsigned mode);
void trace_note_use(struct trace *trace, span_index span, struct last_uses *last, unsigned mode);

/* Once all is recorded: leaves no span after another twice, or after a migration that came to
 * nothing. False without memory. */
bool trace_prune_edges(struct trace *trace);

#endif
