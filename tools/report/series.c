/* Spreads intervals over the steps that they cover. */
#include "report/series.h"
#include "common/arithmetic.h"
#include "report/tree.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 1000, FEWEST_STEPS = 8, MOST_VALUES = 100000 };

outcome series_create(struct series *series, const struct trace *trace, size_t lines)
{
    size_t steps = larger(FEWEST_STEPS, smaller(MOST_STEPS, MOST_VALUES / lines));
    *series = (struct series){.means = calloc(lines * steps, sizeof(double)),
                              .lines = lines,
                              .steps = steps,
                              .start = trace->start,
                              .step = (trace->end - trace->start) / (double)steps};
    return series->means ? OUTCOME_OK : OUT_OF_MEMORY();
}

void series_add(struct series *series, size_t line, double from, double to, double value)
{
    double first = fmax(0, (from - series->start) / series->step);
    double last = fmin((double)series->steps, (to - series->start) / series->step);
    if (value == 0 || first >= last)
        return;
    double *means = &series->means[line * series->steps];
    for (size_t i = (size_t)first; (double)i < last; i++)
        means[i] += value * (fmin(last, (double)i + 1) - fmax(first, (double)i));
}

json_t *series_tree(const struct series *series, double scale)
{
    json_t *lines = json_array();
    for (size_t line = 0; line < series->lines; line++) {
        json_t *means = json_array();
        for (size_t i = 0; i < series->steps; i++)
            append(&means, whole(scale * series->means[line * series->steps + i]));
        append(&lines, means);
    }
    return lines;
}
