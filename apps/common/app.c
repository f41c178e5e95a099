/* Starts and ends a program, and parses the flags that all programs share. */
#include "common/app.h"
#include "common/parallel.h"
#include "common/progress.h"

#include <stdio.h>
#include <stdlib.h>

void app_start(struct app *app, int *argc, char ***argv)
{
    parallel_cpus();
    int provided = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
    app->fields = json_object();
    app->stats = COVEY_STATS();
}

static outcome answer(const struct app *app, const struct flag *const *tables)
{
    if (job_rank() == 0 && app->help) {
        printf("Usage: [mpirun -np RANKS] %s %s\n\n%s\n", app->name,
               app->usage ? app->usage : "[FLAGS]", app->summary);
        options_print(tables);
    } else if (job_rank() == 0) {
        printf("%s %s\n", app->name, covey_version());
    }
    return OUTCOME_ANSWERED;
}

static outcome add_trace(struct app *app, const char *file)
{
    char *setting = NULL;
    if (asprintf(&setting, "trace.file=%s", file) < 0)
        return OUT_OF_MEMORY();
    app->trace_setting = setting;
    return text_list_append(&app->settings, setting);
}

outcome app_parse(struct app *app, const struct flag *flags, int argc, char **argv)
{
    bool version = false;
    char repeat_help[80];
    snprintf(repeat_help, sizeof repeat_help, "timed runs, after one warm-up (default %zu)",
             app->repeat);
    const struct flag common[] = {
        {"config", "FILE", "read settings from a YAML file", .text = &app->config,
         .file = FILE_READ},
        {"set", "SECTION.KEY=VALUE", "change a setting; may be repeated", .list = &app->settings},
        {"repeat", "N", repeat_help, .count = &app->repeat},
        {"cold", NULL, "no warm-up and no saved model", .given = &app->cold},
        {"json", NULL, "print one JSON object instead of a table", .given = &app->json},
        {"trace", "FILE", "write one trace for the whole job", .text = &app->trace,
         .file = FILE_WRITTEN},
        {"no-verify", NULL, "do not check the result", .given = &app->no_verify},
        {"help", NULL, "print this text", .given = &app->help},
        {"version", NULL, "print the version", .given = &version},
        {0}};
    const struct flag *const both[] = {flags, common, NULL};
    const struct flag *const *tables = flags ? both : both + 1;

    outcome result = options_parse(tables, argc, argv);
    if (!result && (app->help || version))
        result = answer(app, tables);
    /* The library would find it too, but no output may replace it. */
    if (!app->config)
        app->config = getenv("COVEY_CONFIG");
    app->files.prints_json = app->json;
    for (size_t i = 0; !result && job_rank() == 0 && tables[i]; i++)
        result = files_add_flags(&app->files, tables[i]);
    if (!result && app->trace)
        result = add_trace(app, app->trace);
    if (!result && app->cold)
        result = text_list_append(&app->settings, "models.load=false");
    if (!result && job_rank() == 0 && !app->json)
        progress_open();
    return job_agree(result);
}

outcome covey_outcome(covey_status status)
{
    if (status == COVEY_OK)
        return OUTCOME_OK;
    return FAILURE(status == COVEY_ERROR_SETTING ? OUTCOME_USAGE : OUTCOME_FAILED, "%s",
                   covey_error());
}

/* Settings may name the trace and the task graph. The library keeps them off existing files, but
 * knows nothing of outputs that are yet to be written. */
static outcome check_traces(const struct app *app)
{
    struct named_file trace = {.flag = "set trace.file", .use = FILE_WRITTEN};
    struct named_file graph = {.flag = "set trace.graph", .use = FILE_WRITTEN};
    outcome result = covey_outcome(covey_setting(app->runtime, "trace.file", &trace.name));
    if (!result)
        result = covey_outcome(covey_setting(app->runtime, "trace.graph", &graph.name));
    if (!result && !app->trace)
        result = files_check(&app->files, trace);
    return result ? result : files_check(&app->files, graph);
}

outcome app_open(struct app *app)
{
    covey_options options = COVEY_OPTIONS(.config = app->config, .settings = app->settings.items,
                                          .setting_count = app->settings.count);
    outcome result = covey_outcome(covey_open(MPI_COMM_WORLD, &options, &app->runtime));
    return result ? result : job_agree(check_traces(app));
}

outcome app_close(struct app *app, outcome so_far)
{
    outcome closed = covey_outcome(covey_close(app->runtime));
    app->runtime = NULL;
    return job_agree(so_far ? so_far : closed);
}

int app_finish(struct app *app, outcome result)
{
    if (!result && app->wrong)
        result = OUTCOME_FAILED;
    if (fflush(stdout) != 0 && !result)
        result = FAILURE(OUTCOME_FAILED, "cannot write to standard output");
    result = app_close(app, result);
    if (result == OUTCOME_ANSWERED)
        result = OUTCOME_OK;

    progress_close();
    /* Before MPI_Finalize, because mpirun ends the job as soon as one rank exits with a failure. */
    if (result && job_rank() == 0)
        fprintf(stderr, "%s: %s\n", app->name, failure_message());
    json_decref(app->fields);
    free(app->settings.items);
    free(app->trace_setting);
    MPI_Finalize();
    return (int)result;
}
