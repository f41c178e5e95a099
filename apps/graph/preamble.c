/* Tells the lines above an edge list from its data, and does not guess where they could be both. */
#include "graph/preamble.h"
#include "common/arithmetic.h"
#include "graph/columns.h"

#include <stdio.h>

enum { MOST_TITLES = 32 };

struct row {
    struct span fields[MOST_COLUMNS];
    size_t width;
};

static void cut(struct span line, struct row *row)
{
    struct cutter cutter = cutter_start(line, separator_of(line));
    row->width = cutter_take(&cutter, row->fields, MOST_COLUMNS);
}

static void keep_header(struct preamble *preamble, struct span line)
{
    snprintf(preamble->header, sizeof preamble->header, "%.*s", (int)span_length(line), line.begin);
    preamble->header_line = preamble->input->line;
}

/* SNAP writes "# Nodes: N Edges: M". KONECT writes "% sym unweighted", then perhaps "% M N N". */
void preamble_comment(struct preamble *preamble, struct span line)
{
    struct layout *layout = preamble->layout;
    size_t number = preamble->input->line;
    if (!layout->first.line && columns_are_named(line))
        keep_header(preamble, line);
    struct row row;
    cut((struct span){line.begin + 1, line.end}, &row);
    const struct span *words = row.fields;
    if (*line.begin == '%' && row.width == 2 &&
        (span_is(words[0], "sym") || span_is(words[0], "asym") || span_is(words[0], "bip"))) {
        preamble->konect_line = number;
        preamble->is_bipartite = span_is(words[0], "bip");
        layout->says_symmetric = span_is(words[0], "sym");
    }
    layout->says_symmetric |= row.width > 1 && span_is(words[0], "Undirected");
    bool is_snap = row.width == 4 && span_is(words[0], "Nodes:") && span_is(words[2], "Edges:");
    bool is_konect = row.width == 3 && preamble->konect_line;
    if ((is_snap || is_konect) && parse_whole(words[is_snap ? 3 : 0], &layout->promised))
        layout->promise_line = number;
}

static const char *choose_columns(const struct preamble *preamble, struct span data,
                                  struct columns *columns)
{
    *columns = preamble->layout->columns;
    if (preamble->flags->columns)
        return NULL;
    const char *objection =
        columns_choose(span_of(preamble->header), data, preamble->layout->reads_weights, columns);
    /* KONECT's banner stands for a header: the weight, and then a time. */
    if (preamble->konect_line)
        columns->most = larger(columns->most, 4);
    return objection;
}

static bool is_number_at(const struct row *row, size_t column)
{
    double value = 0;
    return column < row->width && !parse_real(row->fields[column], DECIMAL_AUTO, &value);
}

static size_t count_numeric_ends(const struct preamble *preamble, struct span line,
                                 const struct row *row)
{
    struct columns columns;
    choose_columns(preamble, line, &columns);
    return (size_t)is_number_at(row, columns.from) + is_number_at(row, columns.to);
}

bool preamble_is_numeric(const struct preamble *preamble, struct span line)
{
    struct row row;
    cut(line, &row);
    size_t numbers = 0;
    while (numbers < MOST_COLUMNS && is_number_at(&row, numbers))
        numbers++;
    return numbers == row.width || count_numeric_ends(preamble, line, &row) == 2;
}

static bool hold_first(struct preamble *preamble, struct span line, const struct row *row)
{
    struct first_line first = {.line = preamble->input->line, .width = row->width};
    const struct layout *layout = preamble->layout;
    /* Below a header or a stated count, only what is too short for an edge can be counts. */
    bool is_announced = layout->promise_line || columns_are_named(span_of(preamble->header));
    if (layout->first.line || preamble->flags->skip_lines || (is_announced && row->width > 1) ||
        row->width > COUNT_OF(first.numbers) || span_length(line) + 1 >= sizeof first.text)
        return false;
    for (size_t i = 0; i < row->width; i++)
        if (!parse_whole(row->fields[i], &first.numbers[i]))
            return false;
    snprintf(first.text, sizeof first.text, "%.*s\n", (int)span_length(line), line.begin);
    preamble->layout->first = first;
    return true;
}

static outcome refuse_words(const struct preamble *preamble)
{
    struct span line = span_of(preamble->header);
    return BAD_INPUT(preamble->input,
                     "found no edge: vertex ids are whole numbers, in the first two columns unless "
                     "--columns gives others, but line %zu is '%.*s'",
                     preamble->header_line, SHOWN(line));
}

outcome preamble_offer(struct preamble *preamble, struct span line, bool *is_data)
{
    struct layout *layout = preamble->layout;
    struct row row;
    cut(line, &row);
    bool is_header = columns_are_named(line);
    if (preamble_is_numeric(preamble, line) && !columns_are_numbered(line)) {
        *is_data = !hold_first(preamble, line, &row);
        return OUTCOME_OK;
    }
    *is_data = layout->first.line && !is_header;
    if (*is_data)
        return OUTCOME_OK;
    layout->first.is_above_header = layout->first.line > 0;
    bool is_second = preamble->titles && row.width == preamble->title_width;
    if (is_header) {
        preamble->suspect_line = 0;
    } else if (!preamble->suspect_line && (is_second || count_numeric_ends(preamble, line, &row))) {
        preamble->suspect_line = preamble->input->line;
        preamble->suspect_width = row.width;
    }
    preamble->title_width = row.width;
    layout->header_line = preamble->input->line;
    keep_header(preamble, line);
    return ++preamble->titles > MOST_TITLES ? refuse_words(preamble) : OUTCOME_OK;
}

static void watch_row_numbers(const struct preamble *preamble, const struct row *row)
{
    struct layout *layout = preamble->layout;
    uint64_t number = 0;
    layout->may_number_rows = !preamble->flags->columns && layout->columns.from == 0 &&
                              preamble->title_width == 2 && row->width == 3 &&
                              parse_whole(row->fields[0], &number);
    /* The line of the data is still unread. */
    layout->row_offset = preamble->input->line + 1 - number;
}

outcome preamble_finish(struct preamble *preamble, struct span data)
{
    struct layout *layout = preamble->layout;
    struct input place = {.name = preamble->input->name};
    struct span first = span_of(layout->first.text);
    bool has_words = preamble->titles && !columns_are_named(span_of(preamble->header));
    if (span_length(data) == 0 && !layout->first.line)
        return has_words ? refuse_words(preamble) : BAD_INPUT(&place, "there are no edges");
    if (span_length(data) == 0)
        data = next_line(&first);
    struct row row;
    cut(data, &row);
    layout->format = FORMAT_EDGES;
    layout->separator = separator_of(data);
    layout->width = row.width;

    place.line = preamble->konect_line;
    if (preamble->is_bipartite)
        return BAD_INPUT(&place,
                         "a bipartite graph numbers each side from 1, so the sides would merge; if "
                         "their ids differ, give --skip-lines %zu",
                         place.line);
    place.line = preamble->suspect_line;
    if (place.line && preamble->suspect_width == row.width)
        return BAD_INPUT(&place,
                         "this is not an edge, whose ids are whole numbers; if it is a title or a "
                         "header, give --skip-lines %zu",
                         place.line);
    place.line = preamble->header_line;
    const char *objection = choose_columns(preamble, data, &layout->columns);
    watch_row_numbers(preamble, &row);
    return objection ? BAD_INPUT(&place, "%s: give --columns SRC,DST[,WEIGHT]", objection)
                     : OUTCOME_OK;
}
