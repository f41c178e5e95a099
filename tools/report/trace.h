/* What the report keeps of a trace. Times are in microseconds. */
#ifndef TOOLS_REPORT_TRACE_H
#define TOOLS_REPORT_TRACE_H

#include "common/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_RANKS = 1 << 16, MOST_ROWS = 1 << 16 /* of a rank */, NO_RANK = -1 };

/* Any further kernels share one more entry. */
enum { MOST_KERNELS = 1000 };

enum row_kind { ROW_CPU, ROW_STREAM, ROW_COPY, ROW_OTHER };
enum span_kind {
    SPAN_TASK,
    SPAN_PART,
    SPAN_COPY,
    SPAN_SEND,
    SPAN_RECEIVE,
    SPAN_MIGRATION,
    SPAN_RETURN
};

struct rank {
    json_t *host;
    int cpu_workers;
    int gpus;
    bool balances;
    bool is_crowded;
    bool lacks_multiple; /* Its MPI thread level is a lower one. */
};

struct row {
    json_t *name;
    int rank;
    enum row_kind kind;
    uint32_t worker;  /* The first row of the same CPU worker or GPU. */
    uint32_t streams; /* In a GPU's first row: how many it has. */
};

struct span {
    double start;
    double end;
    double submitted;
    double ready;
    double bytes;
    uint64_t id;     /* Or 0. */
    float predicted; /* Or 0. */
    uint32_t first_link;
    uint32_t link_count;
    uint32_t row;
    int peer; /* The other rank of a message or a migration, a guest's home, or NO_RANK. */
    uint16_t kernel;
    uint8_t kind;
    bool is_movable : 1;
    bool has_failed : 1;
    bool is_critical : 1;
    bool is_slow_start : 1;
};

/* A rank's load from `time` until its next. */
struct load {
    double time;
    double milliseconds;
    int rank;
};

struct trace {
    const char *name;
    double duration;
    /* From the first submission to the end of the last span. Never empty. */
    double start;
    double end;

    json_t *first_rank; /* Its policy and settings stand for the job's. */
    json_t *kernels;    /* Their names. */
    double clock_error; /* The largest. */
    double window_full;

    struct rank *ranks;
    size_t rank_count;
    struct row *rows;
    size_t row_count;
    struct span *spans;
    size_t span_count;
    /* What the spans are after: ids, which graph_link turns into places in `spans`. */
    uint64_t *links;
    size_t link_count;
    struct load *loads;
    size_t load_count;
};

/* Call trace_free afterwards, even if this fails. */
outcome trace_read(const char *name, struct trace *trace);
void trace_free(struct trace *trace);

static inline int rank_of(const struct trace *trace, const struct span *span)
{
    return trace->rows[span->row].rank;
}

static inline bool is_on_gpu(const struct trace *trace, const struct span *span)
{
    return trace->rows[span->row].kind == ROW_STREAM;
}

static inline bool runs_kernel(const struct span *span)
{
    return span->kind == SPAN_TASK || span->kind == SPAN_PART;
}

/* Only after graph_link. */
static inline struct span *link_of(const struct trace *trace, const struct span *span, size_t i)
{
    return &trace->spans[trace->links[span->first_link + i]];
}

#endif
