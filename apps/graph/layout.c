/* Walks down the top of a file until a line shows its format. */
#include "graph/layout.h"
#include "common/files.h"
#include "graph/columns.h"
#include "graph/headers.h"
#include "graph/preamble.h"

struct walk {
    struct reader *reader;
    struct preamble preamble;
    enum graph_format format; /* As --format gives it. */
    bool expects_metis;       /* Its first line could be an edge, so only the name can tell. */
    size_t line_bytes;        /* Of the line in view, with its end; 0 at the end of the file. */
    bool is_done;
};

static outcome view_line(struct walk *walk, struct span *line)
{
    struct input *input = &walk->reader->input;
    struct span text = {0};
    outcome result = input_peek_lines(input, 1, &text.begin, &walk->line_bytes);
    if (result || walk->line_bytes == 0)
        return result;
    text.end = text.begin + walk->line_bytes;
    *line = next_line(&text);
    input->line++;
    const char *objection = text_objection(*line);
    return objection ? BAD_INPUT(input, "%s", objection) : OUTCOME_OK;
}

static void leave_unread(struct walk *walk)
{
    walk->reader->input.line--;
    walk->line_bytes = 0;
    walk->is_done = true;
}

static bool allows(const struct walk *walk, enum graph_format format)
{
    return !walk->preamble.layout->first.line &&
           (walk->format == FORMAT_AUTO || walk->format == format);
}

static bool is_banner(struct span line)
{
    static const char word[] = "MatrixMarket";
    while (line.begin < line.end && strchr("% \t\"", *line.begin))
        line.begin++;
    return span_length(line) >= strlen(word) && strncasecmp(line.begin, word, strlen(word)) == 0;
}

static outcome refuse_format(const struct walk *walk)
{
    const char *header = walk->format == FORMAT_MARKET   ? "the %%MatrixMarket banner"
                         : walk->format == FORMAT_DIMACS ? "DIMACS's 'p sp VERTICES ARCS'"
                                                         : "METIS's 'VERTICES EDGES'";
    return BAD_INPUT(&walk->reader->input, "expected %s by this line", header);
}

static bool expects_edges(const struct walk *walk)
{
    return !walk->expects_metis && (walk->format == FORMAT_AUTO || walk->format == FORMAT_EDGES);
}

static outcome judge_content(struct walk *walk, struct span line)
{
    const struct input *input = &walk->reader->input;
    struct layout *layout = walk->preamble.layout;
    struct span word;
    struct cutter cutter = cutter_start(line, ' ');
    size_t words = cutter_take(&cutter, &word, 1);
    if (words > 0 && allows(walk, FORMAT_DIMACS)) {
        walk->is_done = span_is(word, "p") && words > 3;
        if (walk->is_done)
            return header_dimacs(input, line, layout);
        if (span_is(word, "c"))
            return OUTCOME_OK;
    }
    if (!expects_edges(walk)) {
        walk->is_done = preamble_is_numeric(&walk->preamble, line);
        if (!walk->is_done)
            return OUTCOME_OK;
        return walk->expects_metis ? header_metis(input, line, layout) : refuse_format(walk);
    }
    bool is_data = false;
    outcome result = preamble_offer(&walk->preamble, line, &is_data);
    if (result || !is_data)
        return result;
    leave_unread(walk);
    return preamble_finish(&walk->preamble, line);
}

static outcome judge(struct walk *walk, struct span line)
{
    if (is_banner(line) && allows(walk, FORMAT_MARKET)) {
        leave_unread(walk);
        return header_market(walk->reader, walk->preamble.layout);
    }
    if (is_comment(line)) {
        preamble_comment(&walk->preamble, line);
        return OUTCOME_OK;
    }
    struct cutter cutter = cutter_start(line, separator_of(line));
    return cutter_take(&cutter, NULL, 0) > 0 ? judge_content(walk, line) : OUTCOME_OK;
}

static outcome walk_down(struct walk *walk, uint64_t skipped)
{
    struct input *input = &walk->reader->input;
    outcome result = input_skip_mark(input);
    while (!result && !walk->is_done) {
        struct span line = span_of("");
        result = view_line(walk, &line);
        if (!result && walk->line_bytes == 0)
            return expects_edges(walk) ? preamble_finish(&walk->preamble, line)
                                       : refuse_format(walk);
        if (!result && input->line > skipped)
            result = judge(walk, line);
        input_consume(input, walk->line_bytes);
    }
    return result;
}

outcome layout_read(struct reader *reader, const struct graph_flags *flags, bool wants_weights,
                    struct layout *layout)
{
    *layout = (struct layout){.decimal = (enum decimal_mark)flags->decimal,
                              .reads_weights = wants_weights};
    bool is_named_metis =
        has_extension(flags->graph, ".graph") || has_extension(flags->graph, ".metis");
    struct walk walk = {.reader = reader,
                        .preamble = {.flags = flags, .input = &reader->input, .layout = layout},
                        .format = (enum graph_format)flags->format,
                        .expects_metis = flags->format == FORMAT_METIS ||
                                         (!flags->format && !flags->columns && is_named_metis)};
    uint64_t skipped = 0;
    outcome result = OUTCOME_OK;
    if (flags->skip_lines)
        result = graph_flag_number("skip-lines", flags->skip_lines, &skipped);
    if (!result && flags->columns)
        result = columns_parse(flags->columns, &layout->columns);
    if (!result)
        result = walk_down(&walk, skipped);
    if (result || !flags->columns)
        return result;
    if (layout->format != FORMAT_EDGES)
        return BAD_INPUT(&reader->input,
                         "--columns is for edge lists, but this format has its own");
    return OUTCOME_OK;
}
