/* Each task adds only the changes at its two ends, which are summed up afterwards. */
#include "base/trace_load.h"

#include <math.h>
#include <string.h>

/* A change at `place`, counted in steps, holds for part of its own step and all later ones. */
static void change_at(struct load_step changes[LOAD_STEPS], double place, double tasks,
                      double seconds)
{
    if (!(place < LOAD_STEPS))
        return;
    place = fmax(place, 0);
    int step = (int)place;
    double late = place - step;
    changes[step].tasks += (1 - late) * tasks;
    changes[step].seconds += (1 - late) * seconds;
    if (step + 1 < LOAD_STEPS) {
        changes[step + 1].tasks += late * tasks;
        changes[step + 1].seconds += late * seconds;
    }
}

void trace_load(const struct trace *trace, double start, double end,
                struct load_step steps[LOAD_STEPS])
{
    double rate = LOAD_STEPS / (end - start);
    memset(steps, 0, LOAD_STEPS * sizeof *steps);
    for (span_index i = 1; i <= trace->spans.last; i++) {
        const struct span *span = trace_span(trace, i);
        bool has_left = span->kind == SPAN_MIGRATION || span->kind == SPAN_RETURN;
        if (!span_is_whole(span) || !(has_left || span->kind == SPAN_TASK))
            continue;
        double seconds = has_left ? fmax(span->predicted, 0) : span->end - span->start;
        change_at(steps, rate * (fmin(span->ready, span->start) - start), 1, seconds);
        change_at(steps, rate * (span->end - start), -1, -seconds);
    }
    for (int i = 1; i < LOAD_STEPS; i++) {
        steps[i].tasks += steps[i - 1].tasks;
        steps[i].seconds += steps[i - 1].seconds;
    }
}
