/* covey-bench: picks the case that its first argument names. */
#include "cases.h"
#include "common/arithmetic.h"
#include "common/blas.h"

#include <stdio.h>
#include <string.h>

static const struct bench_case {
    const char *name;
    const char *summary;
    outcome (*run)(struct app *app, int argc, char **argv);
} cases[] = {
    {"cholesky", "A Cholesky factorisation, from host memory to host memory", cholesky_case},
    {"gemm", "C += A*B in double precision, from host memory to host memory", gemm_case},
    {"idle", "The processor time that an open runtime takes when it has no tasks", idle_case},
    {"imbalance", "Tasks of 5 ms that are spread unevenly over the ranks", imbalance_case},
    {"latency", "An 8-byte value that bounces between tasks on two ranks", latency_case},
    {"metg", "The shortest task that keeps a stencil 50% efficient", metg_case},
    {"overhead", "The cost of an empty task, from submission to finish", overhead_case},
    {"tracing", "Tasks of 100 us with a trace and without", tracing_case},
};

/* Without a case there is only --help or --version to answer. */
static outcome run_no_case(struct app *app, int argc, char **argv)
{
    app->usage = "CASE [FLAGS]";
    app->summary = "Runs Covey and its baselines by turns on the same cores, and reports medians.";
    outcome result = app_parse(app, NULL, argc, argv);
    if (!result)
        return FAILURE(OUTCOME_USAGE, "name a case first; see --help");
    if (app->help && result == OUTCOME_ANSWERED && job_rank() == 0) {
        puts("\nCases, each with more flags under CASE --help:");
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            printf("  %-12s %s\n", cases[i].name, cases[i].summary);
    }
    return result;
}

static outcome run(struct app *app, int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-')
        return run_no_case(app, argc, argv);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        char usage[64];
        snprintf(usage, sizeof usage, "%s [FLAGS]", cases[i].name);
        app->usage = usage;
        app->summary = cases[i].summary;
        outcome result = cases[i].run(app, argc - 1, argv + 1);
        app->usage = NULL;
        return result;
    }
    return FAILURE(OUTCOME_USAGE, "unknown case '%s'; see --help", argv[1]);
}

int main(int argc, char **argv)
{
    struct app app = {.name = "covey-bench", .repeat = 5};
    blas_make_serial();
    app_start(&app, &argc, &argv);
    return app_finish(&app, run(&app, argc, argv));
}
