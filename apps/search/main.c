/* What covey-bfs and covey-sssp do, from their flags to their report. */
#include "common/progress.h"
#include "common/report.h"
#include "graph/load.h"
#include "search/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAYOUT_CYCLIC, LAYOUT_RANK0 };

struct program {
    struct app app;
    struct graph_flags graph;
    size_t segments;
    int layout;

    struct edge_list list;
    struct search search;
    struct trial trial;
    double order_seconds;
    double build_seconds;
};

static outcome parse(struct program *program, int argc, char **argv)
{
    struct flag flags[] = {
        [GRAPH_FLAG_COUNT] =
            {"exchange", "interleave|butterfly",
             "send each segment's findings to all ranks (default), or in log P rounds",
             .choice = &program->search.pattern},
        {"order", "high-degree-first|low-degree-first",
         "which segments start first (default: high)", .choice = &program->search.step_order},
        {"segments", "N", "how many to cut the graph into (default: to suit the workers)",
         .count = &program->segments},
        {"layout", "cyclic|rank0", "deal segments over the ranks (default), or keep them on rank 0",
         .choice = &program->layout},
        {0}};
    graph_flags_declare(&program->graph, flags);
    return app_parse(&program->app, flags, argc, argv);
}

/* Building holds each arc twice, as it is sorted and as it is packed. */
static outcome load(struct program *program)
{
    bool has_distances = program->search.algorithm->has_distances;
    struct graph_needs needs = {.weights = has_distances,
                                .bytes_per_vertex = 40,
                                .bytes_per_edge = has_distances ? 48 : 32};
    outcome result = graph_load(&program->graph, needs, &program->list);
    return result ? result
                  : sources_choose(&program->graph, &program->list, &program->trial.sources);
}

static outcome build(struct program *program)
{
    struct search *search = &program->search;
    search->runtime = program->app.runtime;
    size_t wanted = program->segments ? program->segments
                                      : search_segment_count(search->runtime, &program->list);
    progress_show("ordering");
    double start = job_clock_start();
    outcome result = order_create(&search->order, &program->list, wanted);
    program->order_seconds = job_clock_stop(start);
    if (result)
        return result;
    size_t count = search->order.segment_count;
    struct assignment *assignments = calloc(count, sizeof *assignments);
    result = job_agree(assignments ? OUTCOME_OK : OUT_OF_MEMORY());
    progress_show("building");
    start = job_clock_start();
    if (!result) {
        search_deal(assignments, count, program->layout == LAYOUT_RANK0 ? 1 : job_rank_count());
        result = search_build(search, &program->list, assignments);
    }
    program->build_seconds = job_clock_stop(start);
    free(assignments);
    return result;
}

static void report_distance(struct program *program, const char *name, long double value)
{
    bool is_whole = !program->search.algorithm->has_distances || program->list.has_integer_weights;
    if (is_whole && value <= INT64_MAX)
        report_size(&program->app, name, (size_t)value);
    else
        report_number(&program->app, name, (double)value);
}

/* As text, since an id may be beyond what JSON's readers hold in a number. */
static void report_sources(struct program *program)
{
    const struct sources *sources = &program->trial.sources;
    char text[MOST_SOURCES * 24] = "";
    for (size_t i = 0, length = 0; i < sources->count; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%" PRIu64, i ? " " : "",
                                   edge_list_id(&program->list, sources->vertices[i]));
    report_text(&program->app, "sources", text);
}

static outcome report(struct program *program)
{
    struct app *app = &program->app;
    const struct trial *trial = &program->trial;
    report_text(app, "graph", program->list.description);
    report_size(app, "vertices", program->list.vertices);
    report_size(app, "edges", program->list.total);
    report_size(app, "segments", program->search.order.segment_count);
    report_number(app, "order_seconds", program->order_seconds);
    report_number(app, "build_seconds", program->build_seconds);
    report_sources(program);
    report_number(app, "rounds", trial->rounds);
    if (program->graph.source) {
        report_size(app, "reached", trial->tally.reached);
        report_distance(program, "max_distance", trial->tally.max_distance);
        report_distance(program, "distance_sum", trial->tally.distance_sum);
    }
    report_number(app, "teps", trial->teps);
    return report_print(app);
}

static outcome run(struct program *program)
{
    outcome result = app_open(&program->app);
    if (!result)
        result = load(program);
    if (!result)
        result = build(program);
    if (!result)
        result = trial_run(&program->trial);
    if (!result && program->graph.out && !program->app.wrong)
        result = program->search.algorithm->save(program->graph.out, &program->list,
                                                 program->trial.result);
    return result ? result : report(program);
}

int search_main(const struct algorithm *algorithm, int argc, char **argv)
{
    char name[32];
    snprintf(name, sizeof name, "covey-%s", algorithm->name);
    struct program program = {
        .app = {.name = name, .summary = algorithm->summary, .repeat = 1},
        .search = {.algorithm = algorithm},
        .trial = {.app = &program.app, .search = &program.search, .list = &program.list}};
    app_start(&program.app, &argc, &argv);
    outcome result = parse(&program, argc, argv);
    if (!result)
        result = run(&program);
    free(program.trial.result);
    search_free(&program.search);
    edge_list_free(&program.list);
    return app_finish(&program.app, result);
}
