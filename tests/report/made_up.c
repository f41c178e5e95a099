/* Keeps each rank's events apart until the end, since a trace has them rank by rank. */
#include "report/made_up.h"
#include "base/settings_table.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_RANKS = 256 };

static struct made_job job;
static struct {
    FILE *stream;
    char *text;
    size_t size;
} parts[MOST_RANKS];
static int last_id;
static double duration;

/* The rows that follow a rank's workers. */
static int copy_row(void)
{
    return job.workers + 2;
}

static int network_row(void)
{
    return job.workers + 3;
}

static void add_json(int rank, json_t *value)
{
    json_dumpf(value, parts[rank].stream, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

static void add_row(int rank, int row, const char *name, int number, const char *kind)
{
    fprintf(parts[rank].stream,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
            "\"args\":{\"name\":\"%s %d\",\"kind\":\"%s\",\"gpu\":0}}",
            rank, row, name, number, kind);
}

static json_t *settings_tree(void)
{
    struct settings settings;
    if (settings_resolve(&(struct settings_sources){.overrides = &job.setting,
                                                    .override_count = job.setting != NULL},
                         &settings))
        abort();
    json_t *tree = json_object();
    for (size_t i = 0; i < setting_count; i++)
        json_object_set_new(tree, setting_table[i].name, json_string(settings.values[i].text));
    settings_free(&settings);
    return tree;
}

void made_begin(struct made_job wanted)
{
    job = wanted;
    last_id = 0;
    duration = job.duration;
    for (int rank = 0; rank < job.ranks; rank++) {
        parts[rank].stream = open_memstream(&parts[rank].text, &parts[rank].size);
        fputs(rank ? ",\n" : "", parts[rank].stream);
        add_json(rank, json_pack("{ss ss si s{ss si si sb ss ss sf si so}}", "ph", "M", "name",
                                 "covey_rank", "pid", rank, "args", "host", "host", "cpu_workers",
                                 job.workers, "gpus", job.has_gpu, "crowded", job.is_crowded,
                                 "thread_level", job.level ? job.level : "multiple", "policy",
                                 job.policy ? job.policy : "steal", "clock_error", 0.0,
                                 "window_full", job.window_full, "settings", settings_tree()));
        for (int row = 0; row < job.workers; row++)
            add_row(rank, row, "CPU", row, "cpu");
        for (int stream = 0; job.has_gpu && stream < 2; stream++)
            add_row(rank, job.workers + stream, "GPU 0 stream", stream, "stream");
        add_row(rank, copy_row(), "copies to GPU", 0, "copy");
        add_row(rank, network_row(), "network", 0, "network");
    }
}

/* Leaves `args` open. */
static FILE *begin_span(const char *kind, const char *name, int rank, int row, double start,
                        double time)
{
    FILE *stream = parts[rank].stream;
    fprintf(stream, ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":", kind);
    add_json(rank, json_string(name ? name : "step"));
    fprintf(stream, ",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,\"args\":{", rank, row, start,
            time);
    duration = fmax(duration, start + time);
    return stream;
}

static int add_links(FILE *stream, int first, int second)
{
    fprintf(stream, "\"id\":%d,\"after\":[", ++last_id);
    if (first)
        fprintf(stream, "%d", first);
    if (second)
        fprintf(stream, "%s%d", first ? "," : "", second);
    fputc(']', stream);
    return last_id;
}

static int add_task(struct made_task task, int home)
{
    FILE *stream = begin_span("task", task.name, task.rank, task.row, task.start, task.time);
    int id = add_links(stream, task.after[0], task.after[1]);
    fprintf(stream, ",\"submitted\":%.3f,\"ready\":%.3f%s%s", task.submitted,
            fmax(task.submitted, task.ready), task.is_pinned ? "" : ",\"movable\":true",
            task.has_failed ? ",\"failed\":true" : "");
    if (task.predicted > 0)
        fprintf(stream, ",\"predicted\":%.3f", task.predicted);
    if (home != task.rank)
        fprintf(stream, ",\"home\":%d", home);
    fputs("}}", stream);
    return id;
}

int made_task(struct made_task task)
{
    return add_task(task, task.rank);
}

int made_guest(int home, double left, struct made_task task)
{
    FILE *stream = begin_span("migration", task.name, home, network_row(), left, 0);
    task.after[0] = add_links(stream, task.after[0], task.after[1]);
    task.after[1] = 0;
    fprintf(stream, ",\"peer\":%d,\"submitted\":%.3f,\"ready\":%.3f}}", task.rank, task.submitted,
            fmax(task.submitted, task.ready_at_home));
    task.submitted = left;
    return add_task(task, home);
}

static int add_end(const char *kind, int rank, int peer, int after, double time, int bytes)
{
    FILE *stream = begin_span(kind, kind, rank, network_row(), time, 0);
    int id = add_links(stream, after, 0);
    fprintf(stream, ",\"peer\":%d,\"bytes\":%d}}", peer, bytes);
    return id;
}

int made_message(int from, int to, int after, double sent, double arrived, int bytes)
{
    return add_end("receive", to, from, add_end("send", from, to, after, sent, bytes), arrived,
                   bytes);
}

void made_return(int home, int peer, double submitted, double ready, double left)
{
    fprintf(begin_span("return", NULL, home, network_row(), left, 0),
            "\"peer\":%d,\"submitted\":%.3f,\"ready\":%.3f}}", peer, submitted, ready);
}

void made_copy(int rank, double start, double time)
{
    fputs("\"bytes\":1048576}}", begin_span("copy", "copy in", rank, copy_row(), start, time));
}

void made_load(int rank, double time, double milliseconds)
{
    fprintf(parts[rank].stream,
            ",\n{\"ph\":\"C\",\"name\":\"load\",\"pid\":%d,\"ts\":%.3f,\"args\":{\"ms\":%.3f}}",
            rank, time, milliseconds);
}

void made_end(FILE *file)
{
    fprintf(file, "{\"covey_trace_version\":1,\"ranks\":%d,\"duration\":%.3f,\"traceEvents\":[\n",
            job.ranks, duration);
    for (int rank = 0; rank < job.ranks; rank++) {
        fclose(parts[rank].stream);
        fputs(parts[rank].text, file);
        free(parts[rank].text);
    }
    fputs("\n]}\n", file);
    fflush(file);
}
