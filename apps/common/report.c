/* Gathers the job's counters, and prints the results. */
#include "common/report.h"
#include "common/arithmetic.h"
#include "common/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const struct counter {
    const char *name;
    size_t offset;
} counters[] = {
    {"tasks", offsetof(covey_stats, tasks)},
    {"tasks_cpu", offsetof(covey_stats, tasks_cpu)},
    {"tasks_gpu", offsetof(covey_stats, tasks_gpu)},
    {"tasks_migrated", offsetof(covey_stats, tasks_migrated)},
    {"bytes_mpi", offsetof(covey_stats, bytes_mpi)},
    {"bytes_nccl", offsetof(covey_stats, bytes_nccl)},
    {"bytes_to_device", offsetof(covey_stats, bytes_to_device)},
    {"bytes_from_device", offsetof(covey_stats, bytes_from_device)},
    {"bytes_between_devices", offsetof(covey_stats, bytes_between_devices)},
    {"control_messages", offsetof(covey_stats, control_messages)},
};

void report_text(struct app *app, const char *name, const char *value)
{
    json_object_set_new(app->fields, name, json_string(value));
}

void report_size(struct app *app, const char *name, size_t value)
{
    json_object_set_new(app->fields, name, json_integer((json_int_t)value));
}

void report_number(struct app *app, const char *name, double value)
{
    json_object_set_new(app->fields, name, isfinite(value) ? json_real(value) : json_null());
}

static uint64_t value_of(const covey_stats *stats, const struct counter *counter)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)stats + counter->offset, sizeof value);
    return value;
}

void report_count(struct app *app, const covey_stats *before, const covey_stats *after)
{
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const struct counter *counter = &counters[i];
        uint64_t total =
            value_of(&app->stats, counter) + value_of(after, counter) - value_of(before, counter);
        memcpy((char *)&app->stats + counter->offset, &total, sizeof total);
    }
}

/* An array of every rank's `value`. `room` holds one for each rank. */
static json_t *by_rank(uint64_t value, uint64_t *room)
{
    MPI_Allgather(&value, 1, MPI_UINT64_T, room, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    json_t *array = json_array();
    for (int rank = 0; rank < job_rank_count(); rank++)
        json_array_append_new(array, json_integer((json_int_t)room[rank]));
    return array;
}

static json_t *job_stats(const covey_stats *own, uint64_t *room)
{
    json_t *stats = json_object();
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        uint64_t total = value_of(own, &counters[i]);
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        json_object_set_new(stats, counters[i].name, json_integer((json_int_t)total));
    }
    json_object_set_new(stats, "tasks_by_rank", by_rank(own->tasks, room));
    return stats;
}

size_t report_peak_rss_mib(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return divide_up((size_t)usage.ru_maxrss, 1024);
}

static void print_scalar(const json_t *value)
{
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_integer(value))
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf(" %.6g", json_real_value(value));
    else if (json_is_boolean(value))
        printf(" %s", json_is_true(value) ? "yes" : "NO");
    else
        printf(" -");
}

static void print_row(const char *name, const json_t *value)
{
    enum { LONGEST_ROW = 16 };
    /* Most counters are zero on any one machine. */
    if (json_is_integer(value) && json_integer_value(value) == 0)
        return;
    printf("%-27s", name);
    if (!json_is_array(value))
        print_scalar(value);
    for (size_t i = 0; i < smaller(json_array_size(value), LONGEST_ROW); i++)
        print_scalar(json_array_get(value, i));
    puts(json_array_size(value) > LONGEST_ROW ? " ..." : "");
}

static void print_table(json_t *fields)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (fields, name, value) {
        if (!json_is_object(value))
            print_row(name, value);
    }
    json_t *stats = json_object_get(fields, "stats");
    json_object_foreach (stats, name, value) {
        print_row(name, value);
    }
}

static outcome print(const struct app *app)
{
    progress_close();
    if (!app->json) {
        print_table(app->fields);
        return OUTCOME_OK;
    }
    if (json_dumpf(app->fields, stdout, 0) != 0 || putchar('\n') == EOF)
        return FAILURE(OUTCOME_FAILED, "cannot write to standard output");
    return OUTCOME_OK;
}

outcome report_print(struct app *app)
{
    uint64_t *room = calloc((size_t)job_rank_count(), sizeof *room);
    outcome result = job_agree(room ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result) {
        report_number(app, "seconds", app->seconds);
        json_object_set_new(app->fields, "verified",
                            app->no_verify ? json_null() : json_boolean(!app->wrong));
        report_size(app, "ranks", (size_t)job_rank_count());
        json_object_set_new(app->fields, "stats", job_stats(&app->stats, room));
        json_object_set_new(app->fields, "peak_rss_mib", by_rank(report_peak_rss_mib(), room));
        result = job_agree(job_rank() == 0 ? print(app) : OUTCOME_OK);
    }
    free(room);
    return result;
}
