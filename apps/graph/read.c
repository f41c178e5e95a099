/* Rank 0 reads the top of the file, and then all ranks parse its data, a round at a time. */
#include "graph/read.h"
#include "common/job.h"
#include "common/progress.h"
#include "graph/blocks.h"
#include "graph/counts.h"

#include <inttypes.h>
#include <stdio.h>

/* An edge list's size is not known beforehand, so memory is checked as it grows. */
enum { FIRST_MEMORY_CHECK = 1 << 22 };

struct reading {
    const struct graph_flags *flags;
    struct graph_needs needs;
    struct reader reader;
    struct layout layout;
    struct share share;
    bool has_count_line;
};

static outcome check_memory(const struct reading *reading, uint64_t line, size_t vertices,
                            uint64_t edges)
{
    char what[FAILURE_CAPACITY];
    snprintf(what, sizeof what, "%s:%" PRIu64 ": a graph of %zu vertices and %" PRIu64 " edges",
             reading->flags->graph, line, vertices, edges);
    return job_check_memory(
        graph_bytes(reading->needs, vertices, edges / (uint64_t)job_rank_count()), what);
}

/* A header that gives the ids spares reading a long file for a source that it lacks. */
static outcome check_source(const struct graph_flags *flags, const struct layout *layout)
{
    if (!flags->source || !layout->vertices)
        return OUTCOME_OK;
    uint64_t id = 0;
    outcome result = graph_flag_number("source", flags->source, &id);
    if (result || id - 1 < layout->vertices)
        return result;
    struct input header = {.name = flags->graph, .line = layout->promise_line};
    return BAD_INPUT(&header, "--source %" PRIu64 " is not a vertex: the ids go from 1 to %zu", id,
                     layout->vertices);
}

static outcome read_top(struct reading *reading)
{
    struct input *input = &reading->reader.input;
    struct layout *layout = &reading->layout;
    outcome result = OUTCOME_OK;
    if (job_rank() == 0)
        result = input_open(input, reading->flags->graph);
    if (job_rank() == 0 && !result)
        result = layout_read(&reading->reader, reading->flags, reading->needs.weights, layout);
    if (job_rank() == 0 && !result)
        result = check_source(reading->flags, layout);
    result = job_agree(result);
    if (result)
        return result;
    reading->share.totals.lines = input->line;
    MPI_Bcast(&reading->share.totals.lines, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    MPI_Bcast(layout, sizeof *layout, MPI_BYTE, 0, MPI_COMM_WORLD);
    return check_memory(reading, layout->promise_line, layout->vertices, layout->promised);
}

static outcome read_data(struct reading *reading)
{
    struct share *share = &reading->share;
    struct input *input = &reading->reader.input;
    struct blocks blocks;
    uint64_t next_check = FIRST_MEMORY_CHECK;
    outcome result = blocks_open(&blocks, input, share->name);
    while (!result && !blocks.is_done) {
        progress_show("reading %s: %" PRIu64 " edges", share->name, share->totals.entries);
        input->line = share->totals.lines;
        struct span text;
        result = blocks_next(&blocks, &text);
        if (!result)
            result = share_add(share, text);
        if (!result && share->totals.entries >= next_check) {
            next_check = share->totals.entries + share->totals.entries / 8;
            result =
                check_memory(reading, share->totals.lines, share->ids.count, share->totals.entries);
        }
    }
    blocks_close(&blocks);
    return result;
}

static outcome settle_first_line(struct reading *reading)
{
    struct share *share = &reading->share;
    const struct first_line *first = &reading->layout.first;
    bool is_edge = first_line_is_plain(share);
    outcome result = is_edge ? OUTCOME_OK : id_table_unite(&share->ids, share->list);
    if (!result && !is_edge)
        result = first_line_judge(share, &is_edge);
    reading->has_count_line = !is_edge;
    if (result || !is_edge)
        return result;
    uint64_t lines = share->totals.lines;
    share->totals.lines = first->line - 1;
    result = share_add(share, span_of(job_rank() == 0 ? first->text : ""));
    share->totals.lines = lines;
    return result;
}

/* The ids of a path count up too. */
static outcome check_row_numbers(const struct reading *reading)
{
    const struct totals *totals = &reading->share.totals;
    struct input header = {.name = reading->share.name, .line = reading->layout.header_line};
    if (reading->layout.may_number_rows && totals->entries > 2 &&
        totals->numbered_rows == totals->entries && 2 * totals->path_steps < totals->entries)
        return BAD_INPUT(
            &header, "this line has two fields, but the rows have three, and the first counts up: "
                     "give --columns 2,3 if it numbers the rows, or else --columns 1,2,3");
    return OUTCOME_OK;
}

static outcome check_weights(const struct reading *reading)
{
    const struct totals *totals = &reading->share.totals;
    if (reading->layout.decimal == DECIMAL_AUTO && totals->comma_weights && totals->pointed_weights)
        return FAILURE(OUTCOME_USAGE,
                       "%s: some weights have a comma and others a point, so one may "
                       "separate thousands: give --decimal comma or point",
                       reading->share.name);
    if (reading->flags->columns && totals->missing_weights == totals->entries)
        return FAILURE(OUTCOME_USAGE,
                       "%s: no line has a weight in column %zu, which --columns gives",
                       reading->share.name, reading->layout.columns.weight + 1);
    return OUTCOME_OK;
}

static outcome number_vertices(struct reading *reading)
{
    struct share *share = &reading->share;
    struct edge_list *list = share->list;
    if (reading->layout.vertices) {
        list->vertices = reading->layout.vertices;
        list->first_id = 1;
        return OUTCOME_OK;
    }
    outcome result = reading->has_count_line ? OUTCOME_OK : id_table_unite(&share->ids, list);
    if (result)
        return result;
    if (list->vertices == 0)
        return FAILURE(OUTCOME_USAGE, "%s: there are no edges", share->name);
    id_table_renumber(&share->ids, list);
    return check_memory(reading, share->totals.lines, list->vertices, list->total);
}

static void describe(const struct reading *reading)
{
    static const char *const names[] = {[FORMAT_EDGES] = "edge list",
                                        [FORMAT_MARKET] = "Matrix Market",
                                        [FORMAT_DIMACS] = "DIMACS",
                                        [FORMAT_METIS] = "METIS"};
    const struct layout *layout = &reading->layout;
    const struct totals *totals = &reading->share.totals;
    struct edge_list *list = reading->share.list;
    edge_list_describe(list, "%s", names[layout->format]);
    if (layout->format != FORMAT_EDGES)
        return;
    edge_list_describe(list, "from column %zu to %zu", layout->columns.from + 1,
                       layout->columns.to + 1);
    if (list->weights)
        edge_list_describe(list, "weights in column %zu", layout->columns.weight + 1);
    if (list->weights && totals->missing_weights)
        edge_list_describe(list, "%" PRIu64 " missing and taken as 1", totals->missing_weights);
    if (layout->header_line)
        edge_list_describe(list, "header to line %zu", layout->header_line);
    if (reading->has_count_line)
        edge_list_describe(list, "counts on line %zu", layout->first.line);
}

static void warn(const struct reading *reading)
{
    const char *name = reading->flags->graph;
    /* Editors save whole files without a last line feed too, so this cannot be an error. */
    if (reading->share.totals.open_lines && gzdirect(reading->reader.input.file))
        fprintf(stderr, "warning: %s does not end with a line feed, so it may be truncated\n",
                name);
    if (reading->layout.says_symmetric && !reading->flags->undirected &&
        reading->layout.format == FORMAT_EDGES)
        fprintf(stderr,
                "warning: %s calls itself undirected, but an edge list is directed without "
                "--undirected\n",
                name);
}

static outcome read_all(struct reading *reading)
{
    outcome result = read_top(reading);
    if (!result)
        result = read_data(reading);
    if (!result && reading->layout.first.line)
        result = settle_first_line(reading);
    if (!result)
        result = counts_check(&reading->share);
    if (!result)
        result = share_finish(&reading->share);
    if (!result)
        result = number_vertices(reading);
    if (!result)
        result = check_row_numbers(reading);
    return result ? result : check_weights(reading);
}

outcome read_graph(const struct graph_flags *flags, struct graph_needs needs,
                   struct edge_list *list)
{
    struct reading reading = {.flags = flags, .needs = needs};
    reading.share = (struct share){.name = flags->graph, .layout = &reading.layout, .list = list};
    outcome result = read_all(&reading);
    if (!result) {
        list->is_undirected = reading.layout.is_undirected;
        describe(&reading);
    }
    if (!result && job_rank() == 0)
        warn(&reading);
    share_free(&reading.share);
    reader_close(&reading.reader);
    return result;
}
