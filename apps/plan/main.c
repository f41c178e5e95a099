/* covey-plan: from profiles to a plan. Under mpirun, rank 0 does it all. */
#include "common/output.h"
#include "plan/planner.h"
#include "plan/request.h"

#include <stdlib.h>

static const char HELP[] =
    "Usage: covey-plan PROFILE... [FLAGS]\n\n"
    "Gives each segment of a graph a device and methods, for the --plan of covey-bfs or\n"
    "covey-sssp, from what their --profile measured here or on other machines.\n\n"
    "--devices gives every rank COUNT cores of a CPU, or COUNT GPUs. With @2 or @0-3 after\n"
    "it, only those ranks get them. NAME is a part of the hardware's name that no other has,\n"
    "or cpu or gpu if there is one kind. A rank that is given no CPU runs only on its GPUs.\n"
    "Without --devices, the first profile's ranks are repeated as often as needed.\n";

struct program {
    struct app app;
    struct text_list profiles;
    struct text_list devices;
    size_t ranks;
    const char *out;

    struct profile *profile;
    struct plan *plan;
    struct forecast forecast;
};

static outcome parse(struct program *program, int argc, char **argv)
{
    bool version = false;
    const struct flag flags[] = {
        {"devices", "NAME=COUNT", "what each rank has; may be repeated", .list = &program->devices},
        {"ranks", "N", "the job's ranks (default: the first profile's)", .count = &program->ranks},
        {"out", "PLAN.yaml", "write the plan", .text = &program->out},
        {"json", NULL, "print one JSON object instead of a table", .given = &program->app.json},
        {"help", NULL, "print this text", .given = &program->app.help},
        {"version", NULL, "print the version", .given = &version},
        {0}};
    const struct flag *const tables[] = {flags, NULL};
    outcome result = options_parse_operands(tables, argc, argv, &program->profiles);
    if (result)
        return result;
    if (program->app.help) {
        fputs(HELP, stdout);
        options_print(tables);
    } else if (version) {
        printf("%s %s\n", program->app.name, covey_version());
    }
    return program->app.help || version ? OUTCOME_ANSWERED : OUTCOME_OK;
}

static outcome check_files(const struct program *program)
{
    if (program->profiles.count == 0)
        return FAILURE(OUTCOME_USAGE, "give at least one profile; see --help");
    for (size_t i = 0; i < program->profiles.count; i++)
        if (output_would_replace(program->out, program->profiles.items[i]))
            return FAILURE(OUTCOME_USAGE, "--out would overwrite the profile %s", program->out);
    outcome result = program->app.json ? output_spare_json(program->out) : OUTCOME_OK;
    return !result && program->out ? output_probe(program->out) : result;
}

static void print_device(const struct device *device)
{
    if (device->memory)
        printf("GPU %d: %s\n", device->memory - COVEY_GPU(0), device->name);
    else
        printf("%zu core%s: %s\n", device->cores, device->cores > 1 ? "s" : "", device->name);
}

static outcome print_table(const struct plan *plan, struct forecast forecast)
{
    puts("segment  push    pull    rank  device");
    for (size_t i = 0; i < plan->setup.subject.segments; i++) {
        const struct assignment *assignment = &plan->assignments[i];
        printf("%7zu  %-6s  %-6s  %4d  ", i, method_name(assignment->methods[STEP_PUSH]),
               plan->has_pulls ? method_name(assignment->methods[STEP_PULL]) : "-",
               assignment->rank);
        print_device(machine_find(&plan->setup.machine, assignment->rank, assignment->device));
    }
    printf("\npredicted %.4g ms a search on %zu rank%s: steps %.4g, joins %.4g, transfers %.4g\n",
           plan->predicted / 1e3, plan->setup.machine.ranks,
           plan->setup.machine.ranks > 1 ? "s" : "", forecast.steps / 1e3, forecast.joins / 1e3,
           forecast.transfers / 1e3);
    return OUTCOME_OK;
}

static outcome print_json(const struct plan *plan, struct forecast forecast)
{
    json_t *tree = plan_tree(plan);
    tree = tree_set(tree, "predicted_seconds", json_real(plan->predicted / 1e6));
    tree = tree_set(tree, "step_seconds", json_real(forecast.steps / 1e6));
    tree = tree_set(tree, "join_seconds", json_real(forecast.joins / 1e6));
    tree = tree_set(tree, "transfer_seconds", json_real(forecast.transfers / 1e6));
    if (!tree)
        return OUT_OF_MEMORY();
    bool is_printed = json_dumpf(tree, stdout, JSON_REAL_PRECISION(9)) == 0 && putchar('\n') != EOF;
    json_decref(tree);
    return is_printed ? OUTCOME_OK : FAILURE(OUTCOME_FAILED, "cannot write to standard output");
}

static outcome run(struct program *program, int argc, char **argv)
{
    struct plan *plan = program->plan = calloc(1, sizeof *plan);
    outcome result = plan ? parse(program, argc, argv) : OUT_OF_MEMORY();
    if (!result)
        result = check_files(program);
    if (!result)
        result = profile_read(program->profiles.items, program->profiles.count, &program->profile);
    if (!result)
        result = request_machine(program->profile, program->devices, program->ranks,
                                 &plan->setup.machine);
    if (!result)
        result = planner_run(program->profile, plan, &program->forecast);
    if (!result && program->out)
        result = document_save(program->out, plan_tree(plan));
    return result ? result
                  : (program->app.json ? print_json : print_table)(plan, program->forecast);
}

int main(int argc, char **argv)
{
    struct program program = {.app = {.name = "covey-plan"}};
    app_start(&program.app, &argc, &argv);
    outcome result = job_rank() == 0 ? run(&program, argc, argv) : OUTCOME_OK;
    profile_free(program.profile);
    free(program.plan);
    free(program.profiles.items);
    free(program.devices.items);
    return app_finish(&program.app, result);
}
