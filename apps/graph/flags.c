/* Declares the graph flags, and checks them before any long work. */
#include "graph/flags.h"
#include "common/arithmetic.h"
#include "common/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void graph_flags_declare(struct graph_flags *flags, struct flag *table)
{
    const struct flag rows[] = {
        {"graph", "FILE", "an edge list, or Matrix Market, DIMACS or METIS; may be gzipped",
         .text = &flags->graph, .file = FILE_READ},
        {"kronecker", "SCALE", "generate Graph500's graph of 2^SCALE vertices",
         .count = &flags->kronecker},
        {"weights", "real|integer", "generate weights in [0, 1) (default), or from 1 to 255",
         .choice = &flags->weights},
        {"format", "auto|edges|mtx|dimacs|metis", "the file's format (default auto)",
         .choice = &flags->format},
        {"columns", "SRC,DST[,WEIGHT]", "an edge list's columns, counted from 1",
         .text = &flags->columns},
        {"skip-lines", "N", "ignore the first N lines, and take no other for a line of counts",
         .text = &flags->skip_lines},
        {"decimal", "auto|point|comma", "the decimal mark, where 1,234 could mean either",
         .choice = &flags->decimal},
        {"undirected", NULL, "add each edge's reverse", .given = &flags->undirected},
        {"source", "ID", "search from this vertex (default: 16 seeded ones)",
         .text = &flags->source},
        {"save-graph", "FILE", "write the graph: Matrix Market if FILE.mtx, else an edge list",
         .text = &flags->save_graph, .file = FILE_WRITTEN},
        {"out", "FILE", "write a line for each reached vertex", .text = &flags->out,
         .file = FILE_WRITTEN}};
    _Static_assert(COUNT_OF(rows) == GRAPH_FLAG_COUNT, "a row for each flag");
    memcpy(table, rows, sizeof rows);
}

outcome graph_flag_number(const char *name, const char *text, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return FAILURE(OUTCOME_USAGE, "--%s takes a whole number from 0 to 2^64 - 1, not '%s'",
                       name, text);
    return OUTCOME_OK;
}

static outcome check_outputs(const struct graph_flags *flags)
{
    const char *saved = flags->save_graph;
    if (flags->out && has_extension(flags->out, ".gz"))
        return FAILURE(OUTCOME_USAGE, "--out writes plain text, which %s would misname",
                       flags->out);
    const char *const others[] = {".gz", ".gr", ".graph", ".metis"};
    for (size_t i = 0; saved && i < COUNT_OF(others); i++)
        if (has_extension(saved, others[i]))
            return FAILURE(OUTCOME_USAGE,
                           "--save-graph writes a plain edge list or .mtx file, not %s", others[i]);
    return OUTCOME_OK;
}

outcome graph_flags_check(const struct graph_flags *flags)
{
    if (!flags->graph == !flags->kronecker)
        return FAILURE(OUTCOME_USAGE, "give either --graph FILE or --kronecker SCALE");
    if (flags->graph && flags->weights)
        return FAILURE(OUTCOME_USAGE, "--weights is for --kronecker: a file has its own");
    if (!flags->graph && (flags->format || flags->columns || flags->skip_lines || flags->decimal))
        return FAILURE(OUTCOME_USAGE,
                       "--format, --columns, --skip-lines and --decimal are for --graph");
    uint64_t id = 0;
    outcome result = flags->source ? graph_flag_number("source", flags->source, &id) : OUTCOME_OK;
    return result ? result : check_outputs(flags);
}
