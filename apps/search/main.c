/* What covey-bfs and covey-sssp do, from their flags to their report. */
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "graph/load.h"
#include "plan/follow.h"
#include "plan/profiler.h"
#include "search/trial.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAYOUT_UNSAID = -1, LAYOUT_CYCLIC, LAYOUT_RANK0 };

struct program {
    struct app app;
    struct graph_flags graph;
    size_t segments;
    int layout;
    const char *profile;
    const char *plan;

    struct following *following; /* With --plan. */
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
        {"profile", "OUT.yaml",
         "first time every method on every segment and device, for covey-plan",
         .text = &program->profile, .file = FILE_WRITTEN},
        {"plan", "FILE.yaml", "run the segments where and how covey-plan said",
         .text = &program->plan, .file = FILE_READ},
        {0}};
    graph_flags_declare(&program->graph, flags);
    return app_parse(&program->app, flags, argc, argv);
}

static int layout_ranks(const struct program *program)
{
    return program->layout == LAYOUT_RANK0 ? 1 : job_rank_count();
}

static outcome open_plan(struct program *program)
{
    outcome result = follow_open(program->plan, program->app.runtime,
                                 program->search.algorithm->name, &program->following);
    if (result || program->layout == LAYOUT_UNSAID)
        return result;
    return follow_check_layout(program->following, layout_ranks(program));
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

static outcome order(struct program *program)
{
    struct search *search = &program->search;
    size_t wanted = program->segments;
    if (!wanted && program->following)
        wanted = program->following->plan.setup.subject.segments;
    if (!wanted)
        wanted = search_segment_count(program->app.runtime, &program->list);
    progress_show("ordering");
    double start = job_clock_start();
    outcome result = order_create(&search->order, &program->list, wanted);
    program->order_seconds = job_clock_stop(start);
    if (!result && program->following)
        result = follow_check_graph(program->following, search, &program->list);
    return result;
}

static outcome build(struct program *program)
{
    struct search *search = &program->search;
    search->runtime = program->app.runtime;
    size_t count = search->order.segment_count;
    struct assignment *dealt = calloc(count, sizeof *dealt);
    outcome result = job_agree(dealt ? OUTCOME_OK : OUT_OF_MEMORY());
    progress_show("building");
    double start = job_clock_start();
    if (!result) {
        search_deal(dealt, count, layout_ranks(program));
        result = search_build(search, &program->list,
                              program->following ? program->following->plan.assignments : dealt);
    }
    program->build_seconds = job_clock_stop(start);
    free(dealt);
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
    char text[SOURCES_CAPACITY];
    trial_name_sources(&program->trial, text);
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
    if (program->following)
        report_number(app, "predicted_seconds", program->following->plan.predicted / 1e6);
    return report_print(app);
}

static outcome run(struct program *program)
{
    outcome result = job_agree(job_rank() == 0 && program->profile ? output_probe(program->profile)
                                                                   : OUTCOME_OK);
    if (!result)
        result = app_open(&program->app);
    if (!result && program->plan)
        result = open_plan(program);
    if (!result)
        result = load(program);
    if (!result)
        result = order(program);
    if (!result && program->profile)
        result = profiler_run(&program->trial, program->profile);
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
        .layout = LAYOUT_UNSAID,
        .search = {.algorithm = algorithm},
        .trial = {.app = &program.app, .search = &program.search, .list = &program.list}};
    app_start(&program.app, &argc, &argv);
    outcome result = parse(&program, argc, argv);
    if (!result)
        result = run(&program);
    free(program.following);
    free(program.trial.result);
    search_free(&program.search);
    edge_list_free(&program.list);
    return app_finish(&program.app, result);
}
