/* Reads the line of sizes of Matrix Market, DIMACS and METIS files. */
#include "graph/headers.h"
#include "graph/edges.h"
#include "matrix/market.h"

#include <inttypes.h>

static outcome set_sizes(const struct input *input, uint64_t vertices, uint64_t edges,
                         struct layout *layout)
{
    if (vertices < 1 || vertices > MOST_VERTICES)
        return BAD_INPUT(input,
                         "the header gives %" PRIu64 " vertices, but the limits are 1 and %zu",
                         vertices, MOST_VERTICES);
    layout->vertices = vertices;
    layout->promised = edges;
    layout->promise_line = input->line;
    layout->separator = ' ';
    return OUTCOME_OK;
}

outcome header_market(struct reader *reader, struct layout *layout)
{
    const struct input *input = &reader->input;
    const struct market_header *header = &reader->market;
    outcome result = market_read_header(reader);
    if (result)
        return result;
    if (!header->is_coordinate)
        return BAD_INPUT(input, "an array does not say which edges exist: use coordinate format");
    if (reader->rows != reader->columns)
        return BAD_INPUT(input, "the matrix is %zu x %zu, but an adjacency matrix is square",
                         reader->rows, reader->columns);
    if (header->symmetry == SYMMETRY_SKEW && layout->reads_weights)
        return BAD_INPUT(input, "a skew-symmetric matrix has negative weights");
    size_t width = header->is_pattern ? 2 : 3;
    layout->format = FORMAT_MARKET;
    layout->columns = (struct columns){0, 1, header->is_pattern ? NO_COLUMN : 2, width, width};
    layout->is_undirected = header->symmetry != SYMMETRY_GENERAL;
    return set_sizes(input, reader->rows, header->entries, layout);
}

outcome header_dimacs(const struct input *input, struct span line, struct layout *layout)
{
    struct span fields[4];
    uint64_t vertices = 0;
    uint64_t arcs = 0;
    struct cutter cutter = cutter_start(line, ' ');
    if (cutter_take(&cutter, fields, 4) != 4 || !span_is(fields[1], "sp") ||
        !parse_whole(fields[2], &vertices) || !parse_whole(fields[3], &arcs))
        return BAD_INPUT(input, "expected DIMACS's shortest-path problem: 'p sp VERTICES ARCS'");
    layout->format = FORMAT_DIMACS;
    layout->columns = (struct columns){1, 2, 3, 4, 4};
    return set_sizes(input, vertices, arcs, layout);
}

outcome header_metis(const struct input *input, struct span line, struct layout *layout)
{
    enum { VERTICES, EDGES, FLAGS, VERTEX_WEIGHTS, FIELDS };
    struct span fields[FIELDS];
    uint64_t numbers[FIELDS] = {0};
    struct cutter cutter = cutter_start(line, ' ');
    size_t count = cutter_take(&cutter, fields, FIELDS);
    bool is_valid = count > EDGES && count <= FIELDS;
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = parse_whole(fields[i], &numbers[i]);
    /* Three digits: vertices have sizes, vertices have weights, edges have weights. */
    uint64_t flags = numbers[FLAGS];
    if (!is_valid || flags > 111 || flags / 10 % 10 > 1 || flags % 10 > 1 ||
        numbers[VERTEX_WEIGHTS] > LONGEST_LINE || numbers[VERTICES] == 0)
        return BAD_INPUT(input, "expected METIS's 'VERTICES EDGES [FORMAT [VERTEX_WEIGHTS]]'; for "
                                "an edge list, give --format edges");
    size_t vertex_weights = numbers[VERTEX_WEIGHTS] ? numbers[VERTEX_WEIGHTS] : 1;
    layout->format = FORMAT_METIS;
    layout->vertex_fields = flags / 100 + flags / 10 % 10 * vertex_weights;
    layout->has_edge_weights = flags % 10;
    layout->is_undirected = true;
    return set_sizes(input, numbers[VERTICES], numbers[EDGES], layout);
}
