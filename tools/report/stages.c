/* Works out from the graph what each task was waiting for, and until when. */
#include "report/stages.h"
#include "report/graph.h"
#include "report/loans.h"

#include <math.h>
#include <stdlib.h>

/* A task that is ready this soon after the last that it follows waited for Covey. A longer gap
 * has a cause that traces do not show, such as an acquire. */
static const double LONGEST_RELEASE = 100;

/* The most moments of a span: those of a guest. A return adds fewer to its task's. */
enum { MOST_MOMENTS = 10 };

/* A span's way through the stages, on one rank. */
struct walk {
    struct moments *moments;
    uint32_t row;
    double time;
    enum stage stage;
};

static void enter(struct walk *walk, enum stage stage)
{
    if (stage != walk->stage)
        walk->moments->items[walk->moments->count++] =
            (struct moment){walk->time, walk->row, (uint8_t)walk->stage, (uint8_t)stage};
    walk->stage = stage;
}

/* Returns for how long. */
static double stay(struct walk *walk, enum stage stage, double until)
{
    double time = fmax(0, until - walk->time);
    if (time > 0) {
        enter(walk, stage);
        walk->time = until;
    }
    return time;
}

/* When all of a task's inputs existed, on whatever rank. */
static double time_made(const struct trace *trace, const struct span *task)
{
    double made = task->submitted;
    for (size_t i = 0; i < task->link_count; i++) {
        const struct span *link = link_of(trace, task, i);
        const struct span *send =
            link->kind == SPAN_RECEIVE ? last_link(trace, link, SPAN_SEND) : NULL;
        made = fmax(made, send ? end_of_links(trace, send) : link->end);
    }
    return fmin(made, task->start);
}

static void wait_for_inputs(const struct trace *trace, const struct span *task, double ready,
                            struct walk *walk, struct usage *usage)
{
    const struct span *receive = last_link(trace, task, SPAN_RECEIVE);
    stay(walk, STAGE_BLOCKED, fmin(time_made(trace, task), ready));
    if (receive) {
        const struct span *send = last_link(trace, receive, SPAN_SEND);
        usage->unsent_time += stay(walk, STAGE_FETCHING, send ? fmin(send->end, ready) : 0);
        usage->flight_time += stay(walk, STAGE_FETCHING, fmin(receive->end, ready));
    }
    if (ready - walk->time > LONGEST_RELEASE)
        stay(walk, STAGE_BLOCKED, ready);
}

/* Until a task starts at home, or leaves it for good. */
static void wait_at_home(const struct trace *trace, const struct span *span, struct loans all,
                         struct walk *walk, struct usage *usage)
{
    struct loans loans = loans_take(all, trace, span);
    wait_for_inputs(trace, span,
                    fmin(loans.count ? loans.items[0].ready : span->start, span->ready), walk,
                    usage);
    for (size_t i = 0; i < loans.count; i++) {
        double back = i + 1 < loans.count ? loans.items[i + 1].ready : span->ready;
        stay(walk, STAGE_READY, fmin(loans.items[i].left, span->ready));
        usage->lent_time += stay(walk, STAGE_FETCHING, fmin(back, span->ready));
    }
    stay(walk, STAGE_READY, span->start);
}

static void wait_as_guest(const struct trace *trace, const struct span *task,
                          const struct span *migration, struct loans loans, struct walk *walk,
                          struct usage *usage)
{
    struct walk home = {walk->moments, migration->row, migration->submitted, STAGE_NONE};
    wait_at_home(trace, migration, loans, &home, usage);
    enter(&home, STAGE_NONE);
    walk->time = fmin(migration->start, task->start);
    usage->guest_time += stay(walk, STAGE_FETCHING, task->ready);
    stay(walk, STAGE_READY, task->start);
}

static void list_span(const struct trace *trace, const struct span *span, struct loans loans,
                      struct usage *usage, struct moments *moments)
{
    struct walk walk = {moments, span->row, span->submitted, STAGE_NONE};
    if (span->kind == SPAN_TASK && is_on_gpu(trace, span) == (usage->kind == ON_GPU)) {
        const struct span *migration = last_link(trace, span, SPAN_MIGRATION);
        if (migration && span->peer != NO_RANK)
            wait_as_guest(trace, span, migration, loans, &walk, usage);
        else
            wait_at_home(trace, span, loans, &walk, usage);
    }
    if (runs_kernel(span)) {
        stay(&walk, STAGE_BLOCKED, span->start);
        stay(&walk, STAGE_RUNNING, span->end);
    } else if (span->kind == SPAN_COPY) {
        stay(&walk, STAGE_COPYING, span->end);
    }
    enter(&walk, STAGE_NONE);
}

static int by_time(const void *first, const void *second)
{
    double a = ((const struct moment *)first)->time;
    double b = ((const struct moment *)second)->time;
    return (a > b) - (a < b);
}

outcome stages_list(const struct trace *trace, struct usage *usage, struct moments *moments)
{
    /* The pages that stay untouched cost nothing. */
    *moments =
        (struct moments){calloc(trace->span_count + 1, MOST_MOMENTS * sizeof(struct moment)), 0};
    struct loans loans = {0};
    outcome result = moments->items ? loans_list(trace, &loans) : OUT_OF_MEMORY();
    if (result)
        return result;
    for (size_t i = 0; i < trace->span_count; i++)
        list_span(trace, &trace->spans[i], loans, usage, moments);
    free(loans.items);
    qsort(moments->items, moments->count, sizeof *moments->items, by_time);
    return OUTCOME_OK;
}
