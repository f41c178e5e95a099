/* Finds truncated files, and tells a line of counts from an edge. */
#include "graph/counts.h"

#include <inttypes.h>

static outcome check_metis(const struct share *share, const struct input *end)
{
    const struct layout *layout = share->layout;
    const struct totals *totals = &share->totals;
    uint64_t edges = totals->neighbours / 2;
    /* Editors strip the blank lines of the last vertices, if those have no neighbours. */
    if (totals->rows < layout->vertices && (totals->asymmetry || edges < layout->promised))
        return BAD_INPUT(end,
                         "truncated: the file ends after %" PRIu64 " of %zu vertices; in METIS a "
                         "vertex without neighbours has a blank line",
                         totals->rows, layout->vertices);
    struct input header = {.name = share->name, .line = layout->promise_line};
    /* The header may count self-loops or not. */
    uint64_t with_loops = totals->asymmetry ? edges : totals->entries;
    if (layout->promised < edges || layout->promised > with_loops)
        return BAD_INPUT(&header,
                         "the header gives %" PRIu64 " edges, but the lines list %" PRIu64
                         " neighbours, not twice that: is the file truncated, or an edge list that "
                         "needs --format edges?",
                         layout->promised, totals->neighbours);
    if (totals->asymmetry)
        return BAD_INPUT(&header, "METIS lists each edge at both ends with one weight, but this "
                                  "file does not; a blank line is a vertex too");
    return OUTCOME_OK;
}

outcome counts_check(const struct share *share)
{
    const struct layout *layout = share->layout;
    uint64_t entries = share->totals.entries;
    struct input end = {.name = share->name, .line = share->totals.lines};
    if (layout->format == FORMAT_METIS)
        return check_metis(share, &end);
    if (layout->format != FORMAT_EDGES && entries != layout->promised)
        return BAD_INPUT(&end,
                         "%s: the file ends after %" PRIu64 " edges, but line %zu gives %" PRIu64,
                         entries < layout->promised ? "truncated" : "too many edges", entries,
                         layout->promise_line, layout->promised);
    /* A comment may count an undirected edge once, where the list has both directions. */
    if (layout->promise_line && entries < layout->promised)
        return BAD_INPUT(&end,
                         "truncated: the file ends after %" PRIu64
                         " edges, but line %zu gives %" PRIu64
                         "; to read a part, give --skip-lines %zu",
                         entries, layout->promise_line, layout->promised, layout->promise_line);
    return OUTCOME_OK;
}

static bool can_be_edge(const struct layout *layout)
{
    return !layout->first.is_above_header && layout->first.width >= layout->columns.least;
}

static bool looks_like_the_rest(const struct layout *layout)
{
    return can_be_edge(layout) && layout->first.width == layout->width;
}

/* Counts are EDGES or VERTICES; VERTICES EDGES; or, as in a matrix, VERTICES VERTICES EDGES. */
static uint64_t stated_edges(const struct first_line *first)
{
    return first->numbers[first->width - 1];
}

/* Whether the line could give more edges than any id, for vertices that have room for them. */
static bool states_many_edges(const struct first_line *first)
{
    uint64_t vertices = first->numbers[0];
    return vertices <= MOST_VERTICES && stated_edges(first) > vertices + 1 &&
           stated_edges(first) <= vertices * vertices;
}

bool first_line_is_plain(const struct share *share)
{
    const struct first_line *first = &share->layout->first;
    if (share->totals.entries == 0)
        return true;
    return looks_like_the_rest(share->layout) &&
           (first->numbers[0] != first->numbers[first->width - 2] ||
            (stated_edges(first) != share->totals.entries && !states_many_edges(first)));
}

static uint64_t largest_id(const struct edge_list *list)
{
    return list->ids[list->vertices - 1];
}

/* Ids may start from 0 or 1, or have gaps. */
static bool is_vertex_count(const struct edge_list *list, uint64_t number)
{
    return number == list->vertices || number - largest_id(list) <= 1;
}

/* For a line unlike the rest: one number counts the edges, and any other has room for the ids. */
static bool has_counts(const struct share *share)
{
    const struct first_line *first = &share->layout->first;
    uint64_t edges = share->totals.entries;
    if (first->width == 1)
        return first->numbers[0] == edges || is_vertex_count(share->list, first->numbers[0]);
    for (size_t i = 0; i < first->width; i++)
        if ((first->numbers[i] == edges || (edges % 2 == 0 && first->numbers[i] == edges / 2)) &&
            first->numbers[i == 0] >= share->list->vertices)
            return true;
    return false;
}

static outcome refuse_counts(const struct share *share)
{
    struct input place = {.name = share->name, .line = share->layout->first.line};
    return BAD_INPUT(&place,
                     "this line looks like counts, but %" PRIu64 " edges among %zu vertices "
                     "follow, so the file may be truncated: give --skip-lines %zu to ignore the "
                     "line, or --skip-lines %zu if it is an edge",
                     share->totals.entries, share->list->vertices, place.line, place.line - 1);
}

/* For a line that has the shape of an edge. Vertices without edges, and those of a part that was
 * cut off, would be counted but not seen. */
static outcome judge_by_numbers(const struct share *share, bool *is_edge)
{
    const struct first_line *first = &share->layout->first;
    const struct edge_list *list = share->list;
    uint64_t vertices = first->numbers[0];
    bool covers_ids = vertices >= largest_id(list) && vertices / 2 <= list->vertices;
    if (stated_edges(first) != share->totals.entries) {
        *is_edge = !covers_ids;
        return *is_edge ? OUTCOME_OK : refuse_counts(share);
    }
    *is_edge = !covers_ids && !is_vertex_count(list, vertices);
    /* A small tree's first edge can match both counts by chance. With more edges, it would also
     * have to end at an id beyond the count of vertices. */
    if (*is_edge || (is_vertex_count(list, vertices) && stated_edges(first) > vertices + 1))
        return OUTCOME_OK;
    struct input place = {.name = share->name, .line = first->line};
    return BAD_INPUT(&place,
                     "this line could be an edge, or the counts of vertices and edges: give "
                     "--skip-lines %zu if it is an edge, or --skip-lines %zu if not",
                     first->line - 1, first->line);
}

outcome first_line_judge(const struct share *share, bool *is_edge)
{
    if (looks_like_the_rest(share->layout))
        return judge_by_numbers(share, is_edge);
    *is_edge = false;
    if (has_counts(share))
        return OUTCOME_OK;
    *is_edge =
        can_be_edge(share->layout) && share->layout->first.numbers[0] < share->list->vertices;
    return *is_edge ? OUTCOME_OK : refuse_counts(share);
}
