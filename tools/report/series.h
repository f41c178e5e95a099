/* Quantities over the run, as their means in equal steps of time. */
#ifndef TOOLS_REPORT_SERIES_H
#define TOOLS_REPORT_SERIES_H

#include "report/trace.h"

struct series {
    double *means; /* Line by line. Free it. */
    size_t lines;
    size_t steps; /* The more lines, the fewer. */
    double start;
    double step;
};

outcome series_create(struct series *series, const struct trace *trace, size_t lines);

/* Raises a line by `value` from one time to another. */
void series_add(struct series *series, size_t line, double from, double to, double value);

/* An array of whole numbers for each line: its means times `scale`. NULL without memory. */
json_t *series_tree(const struct series *series, double scale);

#endif
