/* covey-info: opens a runtime as a program would, and tells what it got. */
#include "common/text.h"
#include "info/facts.h"
#include "info/gather.h"
#include "info/print.h"

#include <sys/stat.h>

static const char HELP[] =
    "Usage: [mpirun -np RANKS] covey-info [FLAGS]\n\n"
    "Shows what a program would get if it were launched in the same way: each rank's cores,\n"
    "GPUs and transport and why, every setting and its origin, the policies and balancers,\n"
    "and the saved models. It writes no file.\n";

static outcome parse(struct app *app, const char **checked, int argc, char **argv)
{
    bool version = false;
    const struct flag flags[] = {
        {"config", "FILE", "read settings from a YAML file", .text = &app->config},
        {"set", "SECTION.KEY=VALUE", "change a setting; may be repeated", .list = &app->settings},
        {"check", "FILE", "only check that a program could open with this config", .text = checked},
        {"json", NULL, "print one JSON object instead of text", .given = &app->json},
        {"help", NULL, "print this text", .given = &app->help},
        {"version", NULL, "print the version", .given = &version},
        {0}};
    const struct flag *const tables[] = {flags, NULL};
    outcome result = options_parse(tables, argc, argv);
    if (result)
        return result;
    if (app->help && job_rank() == 0) {
        fputs(HELP, stdout);
        options_print(tables);
    } else if (version && job_rank() == 0) {
        printf("%s %s\n", app->name, covey_version());
    }
    if (app->help || version)
        return OUTCOME_ANSWERED;
    if (*checked && app->config)
        return FAILURE(OUTCOME_USAGE, "a job has one config: give --check or --config, not both");
    return OUTCOME_OK;
}

static outcome print_json(const json_t *fields)
{
    if (json_dumpf(fields, stdout, JSON_REAL_PRECISION(9)) != 0 || putchar('\n') == EOF)
        return FAILURE(OUTCOME_FAILED, "cannot write to standard output");
    return OUTCOME_OK;
}

static outcome show(struct app *app)
{
    outcome result = app_open(app);
    if (!result)
        result = gather_facts(app);
    if (result || job_rank() != 0)
        return result;
    if (app->json)
        return print_json(app->fields);
    print_facts(app->fields);
    return OUTCOME_OK;
}

static outcome refuse_pipe(const char *name)
{
    struct stat about;
    if (stat(name, &about) == 0 && S_ISFIFO(about.st_mode))
        return FAILURE(OUTCOME_USAGE, "--check reads twice, so %s must not be a pipe", name);
    return OUTCOME_OK;
}

static outcome print_valid(const struct app *app, const char *name)
{
    if (app->json) {
        json_object_set_new(app->fields, "file", text_to_json(name));
        json_object_set_new(app->fields, "valid", json_true());
        return print_json(app->fields);
    }
    text_print(name);
    printf(" is valid, and Covey opens with it on %d rank%s here.\n", job_rank_count(),
           job_rank_count() == 1 ? "" : "s");
    return OUTCOME_OK;
}

/* A file for a cluster may ask too much of this host. It is then checked as far as it can be, with
 * a runtime that is opened without it. */
static outcome check(struct app *app, const char *name)
{
    bool is_reader = job_rank() == 0;
    outcome result = is_reader ? refuse_pipe(name) : OUTCOME_OK;
    result = job_agree(is_reader && !result ? covey_outcome(check_form(name)) : result);
    if (result)
        return result;
    app->config = name;
    outcome opened = app_open(app);
    char refusal[FAILURE_CAPACITY];
    snprintf(refusal, sizeof refusal, "%s", failure_message());
    failure_forget();
    app->config = "";
    result = app->runtime ? OUTCOME_OK : app_open(app);
    if (result || !is_reader)
        return result;
    result = covey_outcome(check_names(app->runtime, name));
    if (!result && opened)
        return FAILURE(opened, "%s is well formed, but Covey does not open with it here: %s", name,
                       refusal);
    return result ? result : print_valid(app, name);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-info"};
    const char *checked = NULL;
    app_start(&app, &argc, &argv);
    outcome result = job_agree(parse(&app, &checked, argc, argv));
    if (!result)
        result = checked ? check(&app, checked) : show(&app);
    if (app.runtime)
        spare_traces(app.runtime);
    return app_finish(&app, result);
}
