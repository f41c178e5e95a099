/* Runs contenders by turns, so that a machine's changing speed touches them all alike. */
#include "contest.h"
#include "common/measure.h"
#include "common/progress.h"
#include "common/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static outcome select_one(const struct contest *contest, const char *name, size_t length)
{
    char known[FAILURE_CAPACITY / 2] = "";
    for (size_t i = 1; i < contest->count; i++) {
        struct contender *contender = &contest->contenders[i];
        if (strlen(contender->name) == length && strncmp(contender->name, name, length) == 0) {
            contender->is_wanted = true;
            return OUTCOME_OK;
        }
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s, ", contender->name);
    }
    return FAILURE(OUTCOME_USAGE, "unknown baseline '%.*s': choose from %sor nobody", (int)length,
                   name, known);
}

outcome contest_select(const struct contest *contest, const char *list)
{
    for (size_t i = 0; i < contest->count; i++)
        contest->contenders[i].is_wanted = i == 0 || (!list && !contest->contenders[i].on_request);
    if (!list || strcmp(list, "nobody") == 0)
        return OUTCOME_OK;
    for (;;) {
        const char *end = strchrnul(list, ',');
        outcome result = select_one(contest, list, (size_t)(end - list));
        if (result || !*end)
            return result;
        list = end + 1;
    }
}

bool solo_begin(void)
{
    job_first_failure(OUTCOME_OK);
    return job_rank() == 0;
}

outcome solo_end(outcome result, double *seconds)
{
    result = job_agree(result);
    MPI_Bcast(seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return result;
}

/* One slow run can be noise, so the sizes get a second try unless they take long. */
static outcome tune(const struct contest *contest, struct contender *contender)
{
    const double patience = 10;
    double best = INFINITY;
    double spent = 0;
    for (int sweep = 0; sweep < 2 && spent < patience; sweep++) {
        for (size_t i = 0; i < MOST_BLOCKS && contender->blocks[i]; i++) {
            struct trial trial = {contender, contender->blocks[i], false};
            progress_show("tuning %s: blocks of %zu", contender->name, trial.block);
            double seconds = 0;
            outcome result = contest->run(contest->context, &trial, &seconds);
            if (result)
                return result;
            spent += seconds;
            if (seconds < best)
                contender->block = trial.block;
            best = fmin(best, seconds);
        }
    }
    return OUTCOME_OK;
}

static outcome prepare(const struct contest *contest, struct contender *contender)
{
    contender->block = contender->blocks[0];
    outcome result = OUTCOME_OK;
    if (!contest->app->cold) {
        progress_show("warming up %s", contender->name);
        double seconds = 0;
        result = contest->run(contest->context, &(struct trial){contender, contender->block, false},
                              &seconds);
    }
    return !result && contender->blocks[1] ? tune(contest, contender) : result;
}

/* Covey goes last, so that the trace that is left is of its timed run. */
static outcome run_round(const struct contest *contest, size_t round)
{
    outcome result = OUTCOME_OK;
    for (size_t i = contest->count; i > 0 && !result; i--) {
        const struct contender *contender = &contest->contenders[i - 1];
        if (!contender_runs(contender))
            continue;
        progress_show("round %zu of %zu: %s", round + 1, contest->app->repeat, contender->name);
        result = contest->run(contest->context, &(struct trial){contender, contender->block, true},
                              &contender->seconds[round]);
    }
    return result;
}

static double figure(const struct contest *contest, double seconds)
{
    return contest->is_rate ? contest->amount / seconds : seconds / contest->amount;
}

/* A field of the report that maps contenders' names to values. */
static json_t *add_map(struct app *app, const char *name)
{
    json_t *map = json_object();
    json_object_set_new(app->fields, name, map);
    return map;
}

static void add_fields(const struct contest *contest)
{
    struct app *app = contest->app;
    report_text(app, "unit", contest->unit);
    json_t *missing = add_map(app, "missing");
    json_t *blocks = add_map(app, "blocks");
    json_t *rounds = add_map(app, "rounds");
    for (size_t i = 0; i < contest->count; i++) {
        const struct contender *contender = &contest->contenders[i];
        if (contender->is_wanted && contender->missing)
            json_object_set_new(missing, contender->name, json_string(contender->missing));
        if (!contender_runs(contender))
            continue;
        if (contender->block)
            json_object_set_new(blocks, contender->name,
                                json_integer((json_int_t)contender->block));
        json_t *figures = json_array();
        for (size_t round = 0; round < app->repeat; round++)
            json_array_append_new(figures, json_real(figure(contest, contender->seconds[round])));
        json_object_set_new(rounds, contender->name, figures);
        report_number(app, contender->name,
                      figure(contest, median(contender->seconds, app->repeat)));
    }
}

static void print_row(const struct contest *contest, const struct contender *contender,
                      double covey)
{
    size_t repeat = contest->app->repeat;
    double middle = figure(contest, median(contender->seconds, repeat));
    double fastest = figure(contest, contender->seconds[0]);
    double slowest = figure(contest, contender->seconds[repeat - 1]);
    printf("%-18s %10.5g %10.5g %10.5g %10.3f", contender->name, middle, slowest, fastest,
           covey / middle);
    if (contender->block)
        printf(" %7zu", contender->block);
    putchar('\n');
}

static void print_table(const struct contest *contest)
{
    progress_close();
    double covey = figure(contest, median(contest->contenders[0].seconds, contest->app->repeat));
    printf("%-18s %10s %10s %10s %10s %7s\n", contest->unit, "median", "worst", "best",
           "covey/this", "block");
    for (size_t i = 0; i < contest->count; i++) {
        const struct contender *contender = &contest->contenders[i];
        if (contender_runs(contender))
            print_row(contest, contender, covey);
        else if (contender->is_wanted)
            printf("%-18s missing: %s\n", contender->name, contender->missing);
    }
    putchar('\n');
}

outcome contest_run(const struct contest *contest)
{
    struct app *app = contest->app;
    double *seconds = calloc(contest->count * app->repeat, sizeof *seconds);
    outcome result = job_agree(seconds ? OUTCOME_OK : OUT_OF_MEMORY());
    for (size_t i = 0; i < contest->count && !result; i++) {
        contest->contenders[i].seconds = seconds + i * app->repeat;
        if (contender_runs(&contest->contenders[i]))
            result = prepare(contest, &contest->contenders[i]);
    }
    for (size_t round = 0; round < app->repeat && !result; round++)
        result = run_round(contest, round);
    if (!result && app->json)
        add_fields(contest);
    else if (!result && job_rank() == 0)
        print_table(contest);
    if (!result)
        app->seconds = median(seconds, app->repeat);
    free(seconds);
    return result;
}
