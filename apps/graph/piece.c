/* Turns lines of data into entries. */
#include "graph/piece.h"
#include "common/arithmetic.h"
#include "common/random.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* No sum of distances over paths of such weights can overflow. */
static const double largest_weight = 1e280;

__attribute__((format(printf, 2, 3))) static void complain(struct piece *piece, const char *format,
                                                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece->message, sizeof piece->message, format, arguments);
    va_end(arguments);
    piece->result = OUTCOME_USAGE;
}

#define REFUSE(piece, ...) (complain(piece, __VA_ARGS__), false)

void piece_count(struct piece *piece)
{
    struct totals totals = {0};
    for (struct span rest = piece->text; rest.begin < rest.end; totals.lines++)
        totals.rows += !is_comment(next_line(&rest));
    totals.open_lines = totals.lines > 0 && piece->text.end[-1] != '\n';
    piece->totals = totals;
}

static bool add(struct piece *piece, struct entry entry)
{
    if (piece->totals.entries == piece->capacity) {
        size_t capacity = larger(2 * piece->capacity, 64);
        struct entry *entries = realloc(piece->entries, capacity * sizeof *entries);
        if (!entries) {
            complain(piece, "out of memory");
            piece->result = OUTCOME_FAILED;
            return false;
        }
        piece->entries = entries;
        piece->capacity = capacity;
    }
    piece->entries[piece->totals.entries++] = entry;
    return true;
}

static bool read_id(struct piece *piece, const struct layout *layout, struct span field,
                    uint64_t *id)
{
    bool is_whole = parse_whole(field, id);
    if (layout->vertices && (!is_whole || *id - 1 >= layout->vertices))
        return REFUSE(piece, "vertex '%.*s' is not a whole number from 1 to %zu%s", SHOWN(field),
                      layout->vertices,
                      layout->format == FORMAT_METIS ? "; an edge list needs --format edges" : "");
    return is_whole || REFUSE(piece,
                              "vertex '%.*s' is not a whole number from 0 to 2^64 - 1, with all "
                              "its digits and no separators",
                              SHOWN(field));
}

static bool read_weight(struct piece *piece, const struct layout *layout, struct span field,
                        double *weight)
{
    const char *objection = parse_real(field, layout->decimal, weight);
    if (!objection && isnan(*weight))
        objection = "is NaN, not a number";
    else if (!objection && *weight < 0)
        objection = "is negative, and shortest paths need weights of 0 or more";
    else if (!objection && *weight > largest_weight)
        objection = "is beyond the limit of 1e280";
    piece->totals.pointed_weights += memchr(field.begin, '.', span_length(field)) != NULL;
    piece->totals.comma_weights += memchr(field.begin, ',', span_length(field)) != NULL;
    /* Minus zero has other bits than zero. */
    *weight = fabs(*weight);
    const char *hint = layout->format == FORMAT_EDGES ? "; --columns SRC,DST reads no weights" : "";
    return !objection || REFUSE(piece, "the weight '%.*s' %s%s", SHOWN(field), objection, hint);
}

static bool refuse_width(struct piece *piece, const struct layout *layout, struct span line,
                         size_t width)
{
    const struct columns *columns = &layout->columns;
    if (layout->format != FORMAT_EDGES)
        return REFUSE(piece, "expected %zu fields between blanks, but found %zu in '%.*s'",
                      columns->least, width, SHOWN(line));
    const char *metis = layout->first.width > 1 ? "; for METIS, give --format metis" : "";
    if (width > columns->most)
        return REFUSE(piece,
                      "%zu columns, and no header names them: give --columns SRC,DST[,WEIGHT]%s",
                      width, metis);
    return REFUSE(piece, "expected at least %zu columns, but found %zu in '%.*s'%s",
                  width < columns->least ? columns->least : layout->width, width, SHOWN(line),
                  metis);
}

static bool read_edge(struct piece *piece, const struct layout *layout, struct span line,
                      bool is_open)
{
    const struct columns *columns = &layout->columns;
    struct span fields[MOST_COLUMNS];
    struct span weight;
    bool has_attributes = layout->format == FORMAT_EDGES && take_attributes(&line, &weight);
    struct cutter cutter = cutter_start(line, layout->separator);
    size_t width = cutter_take(&cutter, fields, MOST_COLUMNS);
    if (has_attributes && width < MOST_COLUMNS)
        fields[width++] = weight;
    is_open &= !has_attributes;
    if (width == 0 || (layout->format == FORMAT_DIMACS && span_is(fields[0], "c")))
        return true;
    if (layout->format == FORMAT_DIMACS && !span_is(fields[0], "a"))
        return REFUSE(piece, "expected 'a FROM TO WEIGHT' or a comment, not '%.*s'", SHOWN(line));
    if (cutter.has_open_quote)
        return REFUSE(piece, "a quote is not closed on its line");
    if (width < columns->least || width > columns->most || (is_open && width < layout->width))
        return refuse_width(piece, layout, line, width);

    struct entry entry = {.weight = 1};
    if (!read_id(piece, layout, fields[columns->from], &entry.ends[0]) ||
        !read_id(piece, layout, fields[columns->to], &entry.ends[1]))
        return false;
    piece->totals.numbered_rows += piece->line - entry.ends[0] == layout->row_offset;
    piece->totals.path_steps += entry.ends[1] == entry.ends[0] + 1;
    if (!layout->reads_weights || columns->weight == NO_COLUMN)
        return add(piece, entry);
    if (columns->weight < width && span_length(fields[columns->weight]) > 0)
        return read_weight(piece, layout, fields[columns->weight], &entry.weight) &&
               add(piece, entry);
    piece->totals.missing_weights++;
    return add(piece, entry);
}

/* Each edge is listed at both ends and kept at one, by a rule that spreads them over the file. */
static bool add_neighbour(struct piece *piece, struct entry entry)
{
    uint64_t low = smaller(entry.ends[0], entry.ends[1]);
    uint64_t high = larger(entry.ends[0], entry.ends[1]);
    if (low == high)
        return add(piece, entry);
    uint64_t weight = 0;
    memcpy(&weight, &entry.weight, sizeof weight);
    uint64_t hash = random_bits(random_bits(low, high), weight);
    bool is_kept = (entry.ends[0] == low) == (hash & 1);
    piece->totals.asymmetry += is_kept ? hash : -hash;
    piece->totals.neighbours++;
    return !is_kept || add(piece, entry);
}

static bool read_neighbours(struct piece *piece, const struct layout *layout, struct span line)
{
    struct cutter cutter = cutter_start(line, ' ');
    struct span field;
    if (++piece->row > layout->vertices && cutter_next(&cutter, &field))
        return REFUSE(piece,
                      "more lines than the header's %zu vertices; in METIS a blank line is a "
                      "vertex too, and an edge list needs --format edges",
                      layout->vertices);
    for (size_t i = 0; piece->row <= layout->vertices && i < layout->vertex_fields; i++)
        if (!cutter_next(&cutter, &field))
            return REFUSE(piece, "expected the vertex's own %zu numbers before its neighbours",
                          layout->vertex_fields);
    while (cutter_next(&cutter, &field)) {
        struct entry entry = {.ends = {piece->row}, .weight = 1};
        if (!read_id(piece, layout, field, &entry.ends[1]))
            return false;
        if (layout->has_edge_weights && !cutter_next(&cutter, &field))
            return REFUSE(piece, "the last neighbour has no weight");
        if (layout->has_edge_weights && layout->reads_weights &&
            !read_weight(piece, layout, field, &entry.weight))
            return false;
        if (!add_neighbour(piece, entry))
            return false;
    }
    return true;
}

void piece_parse(struct piece *piece, const struct layout *layout)
{
    /* Looking at each line costs more than looking at the piece first. */
    bool may_not_be_text = text_objection(piece->text);
    for (struct span rest = piece->text; rest.begin < rest.end && !piece->result;) {
        struct span line = next_line(&rest);
        bool is_open = rest.begin[-1] != '\n';
        const char *objection = may_not_be_text ? text_objection(line) : NULL;
        piece->line++;
        if (objection)
            complain(piece, "%s", objection);
        else if (is_comment(line))
            continue;
        else if (layout->format == FORMAT_METIS)
            read_neighbours(piece, layout, line);
        else
            read_edge(piece, layout, line, is_open);
        if (piece->result && is_open && !objection) {
            size_t used = strlen(piece->message);
            snprintf(piece->message + used, sizeof piece->message - used,
                     "; the file ends inside this line, so it may be truncated");
        }
    }
}
