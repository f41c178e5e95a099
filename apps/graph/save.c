/* Formats lines with rank 0's threads, a batch at a time, and writes them in order. */
#include "graph/save.h"
#include "common/arithmetic.h"
#include "common/files.h"
#include "common/job.h"
#include "common/output.h"
#include "common/progress.h"
#include "graph/flags.h"
#include "graph/ranges.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* An item is a vertex or an edge, which may take two lines of two ids and a number. */
enum { BATCH_RANGES = 16, BATCH = BATCH_RANGES * RANGE_LENGTH, LONGEST_ITEM = 2 * 72 };

struct writer {
    struct output output;
    const struct edge_list *list;
    char separator;
    char *(*format)(char *text, const struct writer *writer, size_t item);
    size_t first; /* The batch's first item. */
    char *text;   /* The batch's ranges, each with room for the longest items. */
    size_t *lengths;

    /* What is written: a result, or a batch of edges. */
    const uint32_t *parents;
    const uint32_t *depths;
    const double *distances;
    struct edge *edges;
    double *weights;
    bool is_market;
    bool shows_weights;
};

/* Several times as fast as sprintf, which matters for a graph of a billion numbers. */
static char *put_whole(char *text, uint64_t value, char after)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + value % 10);
    while (value /= 10);
    while (count > 0)
        *text++ = digits[--count];
    *text++ = after;
    return text;
}

/* Seventeen digits read back as the same double. */
static char *put_last_real(char *text, double value)
{
    if (value >= 0 && value <= 0x1p53 && value == (double)(uint64_t)value)
        return put_whole(text, (uint64_t)value, '\n');
    return text + sprintf(text, "%.17g\n", value);
}

static char *format_depth(char *text, const struct writer *writer, size_t vertex)
{
    if (writer->depths[vertex] == NO_DEPTH)
        return text;
    text = put_whole(text, edge_list_id(writer->list, (uint32_t)vertex), writer->separator);
    text = put_whole(text, writer->depths[vertex], writer->separator);
    return put_whole(text, edge_list_id(writer->list, writer->parents[vertex]), '\n');
}

static char *format_distance(char *text, const struct writer *writer, size_t vertex)
{
    if (writer->distances[vertex] == INFINITY)
        return text;
    text = put_whole(text, edge_list_id(writer->list, (uint32_t)vertex), writer->separator);
    return put_last_real(text, writer->distances[vertex]);
}

static char *put_edge(char *text, const struct writer *writer, uint64_t from, uint64_t to,
                      double weight)
{
    text = put_whole(text, from, writer->separator);
    if (!writer->shows_weights)
        return put_whole(text, to, '\n');
    return put_last_real(put_whole(text, to, writer->separator), weight);
}

static char *format_edge(char *text, const struct writer *writer, size_t index)
{
    const struct edge_list *list = writer->list;
    struct edge edge = writer->edges[index];
    double weight = list->weights ? writer->weights[index] : 1;
    /* A symmetric matrix stores its lower triangle. */
    if (writer->is_market && list->is_undirected && edge.from < edge.to)
        edge = (struct edge){edge.to, edge.from};
    if (writer->is_market)
        return put_edge(text, writer, edge.from + 1, edge.to + 1, weight);
    uint64_t ends[] = {edge_list_id(list, edge.from), edge_list_id(list, edge.to)};
    text = put_edge(text, writer, ends[0], ends[1], weight);
    /* An edge list has no way to say that it is undirected. */
    if (list->is_undirected && edge.from != edge.to)
        text = put_edge(text, writer, ends[1], ends[0], weight);
    return text;
}

static size_t format_range(size_t begin, size_t end, const void *context)
{
    const struct writer *writer = context;
    char *start = writer->text + begin * LONGEST_ITEM;
    char *text = start;
    for (size_t i = begin; i < end; i++)
        text = writer->format(text, writer, writer->first + i);
    writer->lengths[begin / RANGE_LENGTH] = (size_t)(text - start);
    return NOT_FOUND;
}

static void write_items(struct writer *writer, size_t count)
{
    size_t lengths[BATCH_RANGES] = {0};
    for (size_t first = 0; first < count && !writer->output.error; first += BATCH) {
        struct writer batch = *writer;
        batch.first = first;
        batch.lengths = lengths;
        size_t items = smaller(BATCH, count - first);
        ranges_visit(items, format_range, &batch);
        for (size_t i = 0; i < divide_up(items, RANGE_LENGTH); i++)
            output_write(&writer->output, writer->text + i * RANGE_LENGTH * LONGEST_ITEM,
                         lengths[i]);
    }
}

static char separator_for(const char *name)
{
    if (has_extension(name, ".csv"))
        return ',';
    if (has_extension(name, ".tsv"))
        return '\t';
    return ' ';
}

/* On rank 0. Follow success with output_commit, and free `text` in any case. */
static outcome open_writer(struct writer *writer, const char *name)
{
    progress_show("writing %s", name);
    writer->separator = separator_for(name);
    writer->text = malloc((size_t)BATCH * LONGEST_ITEM);
    return writer->text ? output_open(&writer->output, name) : OUT_OF_MEMORY();
}

static outcome save_result(const char *name, struct writer *writer, const char *header)
{
    if (job_rank() != 0)
        return job_agree(OUTCOME_OK);
    outcome result = open_writer(writer, name);
    if (!result) {
        for (; *header; header++)
            output_write(&writer->output, *header == ' ' ? &writer->separator : header, 1);
        write_items(writer, writer->list->vertices);
        result = output_commit(&writer->output);
    }
    free(writer->text);
    return job_agree(result);
}

outcome save_depths(const char *name, const struct edge_list *list, const uint32_t *parents,
                    const uint32_t *depths)
{
    struct writer writer = {
        .list = list, .format = format_depth, .parents = parents, .depths = depths};
    return save_result(name, &writer, "vertex depth parent\n");
}

outcome save_distances(const char *name, const struct edge_list *list, const double *distances)
{
    struct writer writer = {.list = list, .format = format_distance, .distances = distances};
    return save_result(name, &writer, "vertex distance\n");
}

static void write_market_header(struct writer *writer)
{
    const struct edge_list *list = writer->list;
    const char *field = list->has_integer_weights ? "integer" : "real";
    int length =
        sprintf(writer->text, "%%%%MatrixMarket matrix coordinate %s %s\n%zu %zu %" PRIu64 "\n",
                list->weights ? field : "pattern", list->is_undirected ? "symmetric" : "general",
                list->vertices, list->vertices, list->total);
    output_write(&writer->output, writer->text, (size_t)length);
}

/* Copies some of `owner`'s array to rank 0. Synchronous, or batches would pile up there. */
static void fetch(int owner, const void *from, void *to, size_t bytes)
{
    if (owner == 0)
        MPI_Sendrecv(from, (int)bytes, MPI_BYTE, 0, 0, to, (int)bytes, MPI_BYTE, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
    else if (job_rank() == 0)
        MPI_Recv(to, (int)bytes, MPI_BYTE, owner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(from, (int)bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void write_share(struct writer *writer, int owner)
{
    const struct edge_list *list = writer->list;
    size_t count = 0;
    fetch(owner, &list->count, &count, sizeof count);
    if (job_rank() == owner)
        count = list->count;
    for (size_t first = 0; first < count; first += BATCH) {
        size_t items = smaller(BATCH, count - first);
        size_t own = job_rank() == owner ? first : 0;
        fetch(owner, list->edges + own, writer->edges, items * sizeof *list->edges);
        if (list->weights)
            fetch(owner, list->weights + own, writer->weights, items * sizeof *list->weights);
        if (job_rank() == 0)
            write_items(writer, items);
    }
}

outcome save_graph(const char *name, const struct edge_list *list)
{
    bool writes = job_rank() == 0;
    struct writer writer = {.list = list,
                            .format = format_edge,
                            .is_market = has_extension(name, ".mtx"),
                            .shows_weights = list->weights || has_extension(name, ".wel")};
    outcome result = OUTCOME_OK;
    if (writes) {
        writer.edges = malloc(BATCH * sizeof *writer.edges);
        writer.weights = malloc(BATCH * sizeof *writer.weights);
        result = writer.edges && writer.weights ? open_writer(&writer, name) : OUT_OF_MEMORY();
    }
    result = job_agree(result);
    if (!result) {
        if (writes && writer.is_market)
            write_market_header(&writer);
        /* The ranks sleep between turns, and leave their cores to rank 0's threads. */
        for (int owner = 0; owner < job_rank_count(); owner++) {
            if (writes || owner == job_rank())
                write_share(&writer, owner);
            job_agree(OUTCOME_OK);
        }
        result = job_agree(writes ? output_commit(&writer.output) : OUTCOME_OK);
    }
    free(writer.text);
    free(writer.weights);
    free(writer.edges);
    return result;
}
