/* Finds what each format needs to know of the rank, and of the others. */
#include "base/trace_dot.h"
#include "node/gpu.h"
#include "runtime.h"
#include "trace_file.h"

#include <limits.h>
#include <stdlib.h>

struct report {
    const covey_runtime *runtime;
    struct timeline timeline;
    struct provenance *provenances; /* Of the whole job. */
    size_t provenance_count;
};

static size_t list_rows(const covey_runtime *runtime, struct trace_row *rows)
{
    static const struct trace_row network[] = {{ROW_SENDS, "sends", "network", -1},
                                               {ROW_RECEIVES, "receives", "network", -1},
                                               {ROW_MIGRATIONS, "migrations", "network", -1}};
    const struct node *node = &runtime->node;
    size_t count = 0;
    for (int i = 0; i < node->cpu_count; i++, count++) {
        rows[count] = (struct trace_row){.index = i, .kind = "cpu", .gpu = -1};
        snprintf(rows[count].name, sizeof rows[count].name, "CPU %d", i);
    }
    for (int i = 0; i < node->gpu_count; i++)
        count += gpu_list_rows(node_gpu(node, COVEY_GPU(i)), rows + count);
    for (size_t i = 0; runtime->cluster.rank_count > 1 && i < sizeof network / sizeof *network; i++)
        rows[count++] = network[i];
    return count;
}

static const char *thread_level_name(void)
{
    int level;
    MPI_Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        return "multiple";
    if (level == MPI_THREAD_SERIALIZED)
        return "serialized";
    return level == MPI_THREAD_FUNNELED ? "funneled" : "single";
}

static void write_timeline_head(FILE *out, const void *context)
{
    const struct report *report = context;
    trace_json_write_head(out, report->runtime->cluster.rank_count, report->timeline.duration);
}

static bool write_timeline_part(FILE *out, const void *context)
{
    const struct report *report = context;
    const covey_runtime *runtime = report->runtime;
    const struct node *node = &runtime->node;
    struct trace_row *rows = malloc((ROW_MIGRATIONS + 1) * sizeof *rows);
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(host, &(int){0});
    struct trace_part part = {.trace = runtime->tracer.trace,
                              .timeline = report->timeline,
                              .rank = runtime->cluster.rank,
                              .host = host,
                              .policy = node->config.policy->name,
                              .cpu_workers = node->cpu_count,
                              .gpus = node->gpu_count,
                              .is_crowded = runtime->placement.crowded,
                              .thread_level = thread_level_name(),
                              .settings = &runtime->settings,
                              .rows = rows,
                              .row_count = rows ? list_rows(runtime, rows) : 0};
    bool is_written = rows && trace_json_write_part(out, &part);
    free(rows);
    return is_written;
}

static void write_graph_head(FILE *out, const void *context)
{
    (void)context;
    trace_dot_write_head(out);
}

static bool write_graph_part(FILE *out, const void *context)
{
    const struct report *report = context;
    trace_dot_write_part(out, report->runtime->tracer.trace, report->runtime->cluster.rank,
                         report->provenances, report->provenance_count);
    return true;
}

static const struct trace_format TIMELINE = {"trace.file",        "trace",
                                             TRACE_JSON_MARK,     write_timeline_head,
                                             write_timeline_part, trace_json_write_tail};
static const struct trace_format GRAPH = {"trace.graph",    "task graph",     TRACE_DOT_MARK,
                                          write_graph_head, write_graph_part, trace_dot_write_tail};

static covey_status choose_paths(const struct settings *settings, struct tracer *tracer)
{
    covey_status status = COVEY_OK;
    if (tracer->wants_timeline)
        status = trace_file_choose(&TIMELINE, settings->trace.file, tracer->timeline_path);
    if (tracer->wants_graph && !status)
        status = trace_file_choose(&GRAPH, settings->trace.graph, tracer->graph_path);
    if (tracer->wants_timeline && tracer->wants_graph && !status &&
        trace_file_is_same(tracer->timeline_path, tracer->graph_path))
        return FAIL(COVEY_ERROR_SETTING, "trace.file and trace.graph are both \"%s\"",
                    settings->trace.file);
    return status;
}

covey_status tracer_open(covey_runtime *runtime)
{
    struct tracer *tracer = &runtime->tracer;
    bool wanted[] = {runtime->settings.trace.file[0], runtime->settings.trace.graph[0]};
    MPI_Bcast(wanted, 2, MPI_C_BOOL, 0, runtime->comm);
    *tracer = (struct tracer){.wants_timeline = wanted[0], .wants_graph = wanted[1]};
    if (!tracer->wants_timeline && !tracer->wants_graph)
        return COVEY_OK;
    int rank;
    MPI_Comm_rank(runtime->comm, &rank);
    covey_status status = rank == 0 ? choose_paths(&runtime->settings, tracer) : COVEY_OK;
    tracer->trace = status ? NULL : trace_create();
    if (!status && !tracer->trace)
        status = FAIL(COVEY_ERROR_MEMORY, "rank %d has no memory for a trace", rank);
    status = runtime_agree(runtime->comm, status);
    if (!status && tracer->wants_timeline)
        tracer->first_reading = clock_compare(runtime->comm);
    return status;
}

/* Each rank fills in its own stretch of a list of zeros, and then all have the whole. */
static covey_status share_provenances(const covey_runtime *runtime, struct report *report)
{
    const struct trace *trace = runtime->tracer.trace;
    uint64_t own = trace_dot_list_sends(trace, NULL);
    uint64_t end;
    uint64_t count;
    MPI_Scan(&own, &end, 1, MPI_UINT64_T, MPI_SUM, runtime->comm);
    MPI_Allreduce(&own, &count, 1, MPI_UINT64_T, MPI_SUM, runtime->comm);
    struct provenance *all = count < INT_MAX / 2 ? calloc(count + 1, sizeof *all) : NULL;
    report->provenances = all;
    report->provenance_count = count;
    covey_status status =
        runtime_agree(runtime->comm, all ? COVEY_OK
                                         : FAIL(COVEY_ERROR_MEMORY,
                                                "no memory for a task graph with %llu messages",
                                                (unsigned long long)count));
    if (status || !all)
        return status;
    trace_dot_list_sends(trace, all + end - own);
    MPI_Allreduce(MPI_IN_PLACE, all, 2 * (int)count, MPI_UINT64_T, MPI_BOR, runtime->comm);
    trace_dot_resolve(all, count);
    return COVEY_OK;
}

static covey_status write_graph(const covey_runtime *runtime)
{
    struct report report = {.runtime = runtime};
    covey_status status = share_provenances(runtime, &report);
    if (!status)
        status = trace_file_write(&GRAPH, runtime->tracer.graph_path, runtime->comm, &report);
    free(report.provenances);
    return status;
}

static covey_status write_timeline(const covey_runtime *runtime)
{
    struct report report = {
        .runtime = runtime,
        .timeline = clock_align(runtime->comm, runtime->tracer.first_reading, runtime->opened_at)};
    return trace_file_write(&TIMELINE, runtime->tracer.timeline_path, runtime->comm, &report);
}

covey_status tracer_write(covey_runtime *runtime)
{
    const struct tracer *tracer = &runtime->tracer;
    if (!tracer->trace)
        return COVEY_OK;
    covey_status status = COVEY_OK;
    if (tracer->trace->is_incomplete || !trace_prune_edges(tracer->trace))
        status =
            FAIL(COVEY_ERROR_MEMORY, "rank %d had no memory for its trace", runtime->cluster.rank);
    status = runtime_agree(runtime->comm, status);
    if (!status && tracer->wants_timeline)
        status = write_timeline(runtime);
    if (!status && tracer->wants_graph)
        status = write_graph(runtime);
    return status;
}
