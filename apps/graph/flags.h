/* The flags that say which graph to search, from where, and where the results go. */
#ifndef APPS_GRAPH_FLAGS_H
#define APPS_GRAPH_FLAGS_H

#include "common/options.h"

#include <stdint.h>

enum graph_format { FORMAT_AUTO, FORMAT_EDGES, FORMAT_MARKET, FORMAT_DIMACS, FORMAT_METIS };
enum decimal_mark { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA };
enum generated_weights { WEIGHTS_REAL, WEIGHTS_INTEGER };

/* Zeroed, it holds the defaults. */
struct graph_flags {
    const char *graph;
    size_t kronecker;
    int weights; /* enum generated_weights */
    int format;  /* enum graph_format */
    const char *columns;
    const char *skip_lines;
    int decimal; /* enum decimal_mark */
    bool undirected;
    const char *source;
    const char *save_graph;
    const char *out;
};

enum { GRAPH_FLAG_COUNT = 11 };

/* Fills the first GRAPH_FLAG_COUNT rows of a program's table. */
void graph_flags_declare(struct graph_flags *flags, struct flag *table);

/* Refuses flags that contradict each other, or whose values are malformed. */
outcome graph_flags_check(const struct graph_flags *flags);

/* The value of a flag that takes any whole number of 64 bits. */
outcome graph_flag_number(const char *name, const char *text, uint64_t *number);

#endif
