/* Boils an analysis down to the numbers behind each part of the page. */
#include "report/figures.h"
#include "common/arithmetic.h"
#include "report/diagnosis.h"
#include "report/timeline.h"
#include "report/tree.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BANDS = 64, MOST_POINTS = 2000, MOST_STEPS = 8 };

json_t *summary_tree(const struct analysis *analysis)
{
    const struct trace *trace = &analysis->trace;
    return json_pack("{sf si so so so sf sf so}", "seconds", (trace->end - trace->start) / 1e6,
                     "ranks", (int)trace->rank_count, "tasks", whole(analysis->job.tasks),
                     "tasks_migrated", whole(analysis->migrated), "bytes_sent",
                     json_integer(llround(fmin(analysis->message_bytes, 1e18))), "utilisation",
                     analysis->usage.shares[CAUSE_BUSY], "critical_path_seconds",
                     analysis->path.time / 1e6, "findings", diagnose(analysis));
}

static json_t *ranks_tree(const struct analysis *analysis)
{
    const struct trace *trace = &analysis->trace;
    json_t *ranks = json_array();
    for (size_t i = 0; i < trace->rank_count; i++) {
        const struct rank *rank = &trace->ranks[i];
        append(&ranks, json_pack("{sO s[ii] s[ff]}", "host", rank->host, "workers",
                                 rank->cpu_workers, rank->gpus, "busy",
                                 analysis->usage.busy[i][ON_CPU], analysis->usage.busy[i][ON_GPU]));
    }
    return ranks;
}

static json_t *tallies_tree(const struct analysis *analysis)
{
    json_t *tallies = json_array();
    for (int kernel = 0; kernel <= MOST_KERNELS; kernel++)
        for (int kind = 0; kind < WORKER_KINDS; kind++) {
            const struct tally *tally = &analysis->by_kernel[kernel][kind];
            if (tally->tasks > 0)
                append(&tallies,
                       json_pack("{si sb so sf so sf so so}", "kernel", kernel, "onGpu", kind,
                                 "tasks", whole(tally->tasks), "time", tally->time, "criticalTasks",
                                 whole(tally->critical_tasks), "criticalTime", tally->critical_time,
                                 "predicted", whole(tally->predicted_tasks), "close",
                                 whole(tally->close_tasks)));
        }
    return tallies;
}

/* In microseconds of work for each worker. */
static json_t *load_tree(const struct trace *trace)
{
    struct series series;
    if (series_create(&series, trace, trace->rank_count))
        return NULL;
    for (size_t i = 0; i < trace->load_count; i++) {
        const struct load *load = &trace->loads[i];
        bool has_next = i + 1 < trace->load_count && load[1].rank == load->rank;
        series_add(&series, (size_t)load->rank, load->time, has_next ? load[1].time : trace->end,
                   load->milliseconds);
    }
    json_t *tree = series_tree(&series, 1e3);
    free(series.means);
    return tree;
}

/* A cell is [from, to, bytes, messages, migrated tasks], between bands of `width` ranks. */
static json_t *traffic_tree(const struct trace *trace)
{
    struct traffic {
        double bytes;
        double messages;
        double tasks;
    }(*matrix)[MOST_BANDS] = calloc(MOST_BANDS, sizeof *matrix);
    if (!matrix)
        return NULL;
    int width = (int)larger(1, divide_up(trace->rank_count, MOST_BANDS));
    for (size_t i = 0; i < trace->span_count; i++) {
        const struct span *span = &trace->spans[i];
        int own = rank_of(trace, span) / width;
        if (span->kind == SPAN_SEND) {
            matrix[own][span->peer / width].bytes += span->bytes;
            matrix[own][span->peer / width].messages++;
        } else if (span->kind == SPAN_TASK && span->peer != NO_RANK) {
            matrix[span->peer / width][own].tasks++;
        }
    }
    json_t *cells = json_array();
    for (int from = 0; from < MOST_BANDS; from++)
        for (int to = 0; to < MOST_BANDS; to++) {
            struct traffic cell = matrix[from][to];
            if (cell.messages + cell.tasks > 0)
                append(&cells, json_pack("[i i f o o]", from, to, cell.bytes, whole(cell.messages),
                                         whole(cell.tasks)));
        }
    free(matrix);
    return json_pack("{si so}", "width", width, "cells", cells);
}

/* A point is [kernel, predicted, measured]. Steps of the golden ratio pick them, since a fixed
 * stride could fall in with a program's own period. */
static json_t *points_tree(const struct analysis *analysis)
{
    const struct trace *trace = &analysis->trace;
    double chance = MOST_POINTS / fmax(1, analysis->job.predicted_tasks);
    double phase = 0;
    json_t *points = json_array();
    for (size_t i = 0; i < trace->span_count; i++) {
        const struct span *span = &trace->spans[i];
        if (span->predicted <= 0)
            continue;
        phase += 0.6180339887498949;
        phase -= floor(phase);
        if (phase < chance)
            append(&points, json_pack("[i f f]", span->kernel, (double)span->predicted,
                                      span->end - span->start));
    }
    return points;
}

/* Keeps the longest spans so far in `longest`, in order, with NULL after them. */
static void keep_if_long(const struct span **longest, const struct span *span)
{
    for (size_t i = 0; i < MOST_STEPS && span; i++)
        if (!longest[i] || span->end - span->start > longest[i]->end - longest[i]->start) {
            const struct span *displaced = longest[i];
            longest[i] = span;
            span = displaced;
        }
}

static json_t *path_tree(const struct analysis *analysis)
{
    const struct trace *trace = &analysis->trace;
    const struct span *longest[MOST_STEPS] = {0};
    for (size_t i = 0; i < trace->span_count; i++)
        if (trace->spans[i].is_critical && trace->spans[i].kind == SPAN_TASK)
            keep_if_long(longest, &trace->spans[i]);
    json_t *steps = json_array();
    for (size_t i = 0; i < MOST_STEPS && longest[i]; i++) {
        const struct span *span = longest[i];
        append(&steps,
               json_pack("{si si sf sf}", "kernel", span->kernel, "rank", rank_of(trace, span),
                         "start", span->start - trace->start, "time", span->end - span->start));
    }
    const struct critical_path *path = &analysis->path;
    return json_pack("{sf si sf si so}", "time", path->time, "tasks", (int)path->tasks,
                     "messageTime", path->message_time, "messages", (int)path->messages, "longest",
                     steps);
}

static json_t *usage_tree(const struct usage *usage)
{
    json_t *shares = json_array();
    for (int cause = 0; cause < CAUSES; cause++)
        append(&shares, json_real(usage->shares[cause]));
    return json_pack("{sb so so so}", "countsGpus", usage->kind == ON_GPU, "shares", shares,
                     "byCause", series_tree(&usage->by_cause, 1000), "byRank",
                     series_tree(&usage->by_rank, 100));
}

/* Without its folder, which a page that is passed on need not tell. */
static json_t *name_tree(const char *path)
{
    json_t *name = json_string(basename(path));
    return name ? name : json_string("A trace whose name is not UTF-8");
}

json_t *figures_tree(const struct analysis *analysis, json_t *summary)
{
    const struct trace *trace = &analysis->trace;
    return json_pack(
        "{so sO sf sf sf sO sO so so so so so so so so}", "name", name_tree(trace->name), "summary",
        summary, "length", trace->end - trace->start, "duration", trace->duration, "clockError",
        trace->clock_error, "firstRank", trace->first_rank, "kernels", trace->kernels, "ranks",
        ranks_tree(analysis), "tallies", tallies_tree(analysis), "timeline", timeline_tree(trace),
        "usage", usage_tree(&analysis->usage), "load", load_tree(trace), "traffic",
        traffic_tree(trace), "points", points_tree(analysis), "path", path_tree(analysis));
}
