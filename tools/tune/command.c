/* Puts a trial in the command's environment, and reads its runtimes' reports from its output. */
#include "tune/command.h"
#include "base/clock.h"
#include "common/progress.h"
#include "tune/child.h"
#include "tune/keeper.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What one run has printed. */
struct hearing {
    const struct command *command;
    const char *stage;
    char settings[TRIAL_CAPACITY];

    json_t *report; /* Its runtimes' reports, added up. */
    bool has_several_configs;
    double printed_seconds;
    char last_words[REASON_CAPACITY];
    char banner[REASON_CAPACITY];
    bool is_in_banner;
    int status;
};

static double grace_of(const struct command *command)
{
    return fmin(command->budget / 10, 4);
}

static double seconds_left(void *context)
{
    const struct command *command = context;
    return command->deadline - grace_of(command) - clock_now();
}

static void add_count(json_t *total, const json_t *part, const char *key)
{
    json_t *sum = json_object_get(total, key);
    json_integer_set(sum, json_integer_value(sum) + json_integer_value(json_object_get(part, key)));
}

static bool has_same_config(const json_t *report, const json_t *other)
{
    const json_t *hash = json_object_get(report, "config_hash");
    const json_t *other_hash = json_object_get(other, "config_hash");
    return hash == other_hash || json_equal(hash, other_hash);
}

/* A program may open several runtimes. They count as one that has all their ranks and time. */
static void add_report(struct hearing *hearing, json_t *report)
{
    json_t *total = hearing->report;
    if (!total) {
        hearing->report = json_incref(report);
        return;
    }
    hearing->has_several_configs |= !has_same_config(total, report);
    json_t *seconds = json_object_get(total, "seconds");
    json_real_set(seconds,
                  json_real_value(seconds) + json_real_value(json_object_get(report, "seconds")));
    add_count(total, report, "ranks");
    add_count(total, report, "gpu_ranks");
    const char *name = NULL;
    json_t *setting = NULL;
    json_object_foreach (json_object_get(total, "settings"), name, setting) {
        add_count(setting, json_object_get(json_object_get(report, "settings"), name), "takers");
    }
}

/* Open MPI follows a program's error with lines that begin "[HOST:PID]", and with banners between
 * lines of dashes. The last banner explains a failure where the program has said nothing. */
static void keep_last_words(struct hearing *hearing, const char *line)
{
    static const char rule[] = "--------------------";
    size_t length = strlen(hearing->banner);
    if (strncmp(line, rule, strlen(rule)) == 0) {
        hearing->is_in_banner = !hearing->is_in_banner;
        hearing->banner[hearing->is_in_banner ? 0 : length] = '\0';
    } else if (hearing->is_in_banner) {
        snprintf(hearing->banner + length, REASON_CAPACITY - length, "%s%s", length ? " " : "",
                 line);
    } else if (!strstr(line, "covey: warning: ") && fnmatch("\\[[[:alpha:]]*:*[0-9]] *", line, 0)) {
        snprintf(hearing->last_words, REASON_CAPACITY, "%s", line);
    }
}

/* A launcher may put a rank's number before each line, and other ranks' text after it. */
static void hear(void *context, const char *line, bool is_error)
{
    struct hearing *hearing = context;
    const char *marker = strstr(line, TRIAL_MARKER);
    const char *brace = strchr(marker ? marker : line, '{');
    json_t *object =
        brace && (marker || !is_error) ? json_loads(brace, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    double seconds = json_number_value(json_object_get(object, "seconds"));
    if (seconds > 0 && marker)
        add_report(hearing, object);
    else if (seconds > 0)
        hearing->printed_seconds += seconds;
    else if (is_error)
        keep_last_words(hearing, line);
    json_decref(object);
}

static void show_progress(void *context)
{
    const struct hearing *hearing = context;
    progress_show("%.0f s left; %s: %s", fmax(hearing->command->deadline - clock_now(), 0),
                  hearing->stage, hearing->settings[0] ? hearing->settings : "the baseline");
}

#define FAILED_RUN(run, ...) (snprintf((run)->reason, REASON_CAPACITY, __VA_ARGS__), RUN_FAILED)

static enum run_end explain_end(const struct child *child, const struct hearing *hearing,
                                struct run *run)
{
    const char *words = hearing->last_words[0] ? hearing->last_words : hearing->banner;
    const char *colon = words[0] ? ": " : "";
    if (child->signal)
        return FAILED_RUN(run, "signal %d (%.40s)%s%.320s", child->signal, strsignal(child->signal),
                          colon, words);
    return FAILED_RUN(run, "exit status %d%s%.360s", child->status, colon, words);
}

/* Leaves the time to the caller. */
static enum run_end launch(struct command *command, const struct choice *choice, double limit,
                           struct hearing *hearing, struct run *run)
{
    if (child_interruption())
        return RUN_INTERRUPTED;
    char trial[TRIAL_CAPACITY];
    choice_trial(command->space, choice, command->runs++ == 0, trial);
    choice_describe(command->space, choice, hearing->settings);
    struct child child = {.command = command->words,
                          .limit = limit,
                          .grace = grace_of(command),
                          .hear = hear,
                          .tick = show_progress,
                          .context = hearing};
    if (setenv(TRIAL_VARIABLE, trial, true) != 0 || !child_run(&child))
        return FAILED_RUN(run, "cannot start a process: %s", strerror(errno));
    if (child_interruption() || child.is_overdue)
        return child_interruption() ? RUN_INTERRUPTED : RUN_OVERDUE;
    hearing->status = child.status;
    return child.status || child.signal ? explain_end(&child, hearing, run) : RUN_TIMED;
}

/* A run counts only if it was the first one over again, with the choice in force. */
static enum run_end take_time(const struct command *command, const struct choice *choice,
                              const struct hearing *hearing, struct run *run)
{
    if (!hearing->report)
        return FAILED_RUN(run, "it ended without closing a runtime");
    if (hearing->has_several_configs || !has_same_config(hearing->report, command->report))
        return FAILED_RUN(run, "its config file has changed since the first run");
    const json_t *settings = json_object_get(hearing->report, "settings");
    for (size_t i = 0; i < command->space->knob_count; i++) {
        const char *name = command->space->knobs[i].name;
        const json_t *takers = json_object_get(json_object_get(settings, name), "takers");
        if (choice->values[i] && json_integer_value(takers) == 0)
            return FAILED_RUN(run, "the command overrode %s", name);
    }
    run->seconds = command->prints_seconds
                       ? hearing->printed_seconds
                       : json_number_value(json_object_get(hearing->report, "seconds"));
    return run->seconds > 0 ? RUN_TIMED : FAILED_RUN(run, "it printed no \"seconds\"");
}

static struct run run_once(void *context, const struct choice *choice, double limit,
                           const char *stage)
{
    struct command *command = context;
    struct hearing hearing = {.command = command, .stage = stage};
    struct run run = {0};
    run.end = launch(command, choice, limit, &hearing, &run);
    if (run.end == RUN_TIMED)
        run.end = take_time(command, choice, &hearing, &run);
    json_decref(hearing.report);
    return run;
}

struct runner command_runner(struct command *command)
{
    return (struct runner){run_once, seconds_left, command};
}

static outcome check_first_run(const struct command *command, const struct hearing *hearing,
                               const struct run *run)
{
    bool is_usage = hearing->status == OUTCOME_USAGE || hearing->status == EXIT_NOT_STARTED;
    if (run->end == RUN_INTERRUPTED)
        return FAILURE(OUTCOME_FAILED, "interrupted in the first run");
    if (run->end == RUN_OVERDUE)
        return FAILURE(OUTCOME_FAILED,
                       "the first run did not end within the --budget of %.0f s, which must hold "
                       "more than %d runs",
                       command->budget, LEAST_RUNS);
    if (run->end == RUN_FAILED)
        return FAILURE(is_usage ? OUTCOME_USAGE : OUTCOME_FAILED,
                       "the command fails before any tuning, with %s", run->reason);
    if (!hearing->report)
        return FAILURE(OUTCOME_USAGE,
                       "the command never opened and closed Covey, or it keeps the variable "
                       "%s from rank 0, or it hides that rank's standard error",
                       TRIAL_VARIABLE);
    if (hearing->has_several_configs)
        return FAILURE(OUTCOME_USAGE, "the command opens runtimes with different config files, "
                                      "for which one file cannot stand");
    return OUTCOME_OK;
}

outcome command_survey(struct command *command, double *cost)
{
    double start = clock_now();
    command->deadline = start + command->budget;
    struct hearing hearing = {.command = command, .stage = "first run"};
    struct run run = {0};
    run.end = launch(command, &(struct choice){0}, seconds_left(command), &hearing, &run);
    *cost = clock_now() - start;
    command->report = hearing.report;
    command->prints_seconds = hearing.printed_seconds > 0;
    outcome result = check_first_run(command, &hearing, &run);
    if (!result && seconds_left(command) < LEAST_RUNS * *cost)
        return FAILURE(OUTCOME_USAGE,
                       "a run takes %.3g s, and telling a gain from noise takes %d more: give "
                       "--budget %.0f or more, or a shorter run",
                       *cost, LEAST_RUNS, ceil(1.25 * (LEAST_RUNS + 1) * *cost));
    return result;
}
