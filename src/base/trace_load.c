/* Each task adds only the changes at its two ends, which are summed up afterwards. */
#include "base/trace_load.h"
#include "base/map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums over the tasks that the rank ran. */
struct measured {
    struct load_step all;
    struct map by_kernel; /* By the address of its name. */
};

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

static void add_time(struct load_step *sum, const struct span *task)
{
    sum->tasks++;
    sum->seconds += task->end - task->start;
}

/* False without memory. */
static bool measure_tasks(const struct trace *trace, struct measured *measured)
{
    for (span_index i = 1; i <= trace->spans.last; i++) {
        const struct span *span = trace_span(trace, i);
        if (span->kind != SPAN_TASK || !span_is_whole(span))
            continue;
        struct load_step *sum = map_find(&measured->by_kernel, (uintptr_t)span->kernel);
        if (!sum) {
            sum = calloc(1, sizeof *sum);
            if (!sum || !map_add(&measured->by_kernel, (uintptr_t)span->kernel, sum)) {
                free(sum);
                return false;
            }
        }
        add_time(sum, span);
        add_time(&measured->all, span);
    }
    return true;
}

/* Only the rank that ran a task has its time. */
static double time_of(const struct span *span, const struct measured *measured)
{
    if (span->kind == SPAN_TASK)
        return span->end - span->start;
    if (span->predicted >= 0)
        return span->predicted;
    const struct load_step *sum = map_find(&measured->by_kernel, (uintptr_t)span->kernel);
    sum = sum ? sum : &measured->all;
    return sum->seconds / fmax(1, sum->tasks);
}

bool trace_load(const struct trace *trace, double start, double end,
                struct load_step steps[LOAD_STEPS])
{
    struct measured measured = {0};
    bool is_measured = measure_tasks(trace, &measured);
    double rate = LOAD_STEPS / (end - start);
    memset(steps, 0, LOAD_STEPS * sizeof *steps);
    for (span_index i = 1; i <= trace->spans.last; i++) {
        const struct span *span = trace_span(trace, i);
        bool has_left = span->kind == SPAN_MIGRATION || span->kind == SPAN_RETURN;
        if (!span_is_whole(span) || !(has_left || span->kind == SPAN_TASK))
            continue;
        double seconds = time_of(span, &measured);
        change_at(steps, rate * (fmin(span->ready, span->start) - start), 1, seconds);
        change_at(steps, rate * (span->end - start), -1, -seconds);
    }
    for (int i = 1; i < LOAD_STEPS; i++) {
        steps[i].tasks += steps[i - 1].tasks;
        steps[i].seconds += steps[i - 1].seconds;
    }
    map_free(&measured.by_kernel, free);
    return is_measured;
}
