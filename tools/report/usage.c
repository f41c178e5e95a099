/* Replays the run moment by moment, and gives each idle worker a cause. */
#include "report/usage.h"
#include "report/stages.h"

#include <math.h>
#include <stdlib.h>

struct rank_state {
    double since;
    double busy[WORKER_KINDS];
    double in_stage[STAGES];
};

/* Workers and tasks, summed over the ranks. */
struct job_state {
    double by_cause[CAUSES]; /* As far as a rank can tell alone. */
    double starved;          /* Idle workers whose rank has no ready task for them. */
    double spare;            /* Ready tasks whose rank has no worker for them. */
    double waiting;          /* Tasks that are neither ready nor running on counted workers. */
};

struct replay {
    const struct trace *trace;
    struct usage *usage;
    struct job_state job;
    struct rank_state *ranks;
    int *running; /* By worker, since a GPU runs several tasks at once. */
};

static double workers_of(const struct rank *rank, int kind)
{
    return kind == ON_GPU ? rank->gpus : rank->cpu_workers;
}

/* Adds a rank's state to the job's or, with a `sign` of -1, takes it out. */
static void count_rank(struct replay *replay, size_t rank, double sign)
{
    int kind = replay->usage->kind;
    const struct rank_state *state = &replay->ranks[rank];
    const double *in_stage = state->in_stage;
    double workers = workers_of(&replay->trace->ranks[rank], kind);
    double busy = fmin(workers, state->busy[kind]);
    double served = fmin(workers - busy, in_stage[STAGE_READY]);
    double starved = workers - busy - served;
    bool copies = kind == ON_GPU && in_stage[STAGE_COPYING] > 0;

    struct job_state *job = &replay->job;
    job->by_cause[CAUSE_BUSY] += sign * busy;
    job->by_cause[copies ? CAUSE_COPIES : CAUSE_OVERHEAD] += sign * served;
    job->by_cause[CAUSE_MESSAGES] += sign * fmin(starved, in_stage[STAGE_FETCHING]);
    job->starved += sign * starved;
    job->spare += sign * (in_stage[STAGE_READY] - served);
    job->waiting += sign * (in_stage[STAGE_BLOCKED] + in_stage[STAGE_FETCHING] +
                            state->busy[kind == ON_GPU ? ON_CPU : ON_GPU]);
}

static void pass_time(struct replay *replay, double from, double to)
{
    struct job_state job = replay->job;
    double *workers = job.by_cause;
    workers[CAUSE_IMBALANCE] = fmin(job.starved, job.spare);
    double rest = job.starved - workers[CAUSE_IMBALANCE];
    workers[CAUSE_MESSAGES] = fmin(workers[CAUSE_MESSAGES], rest);
    workers[job.waiting > 0 ? CAUSE_DEPENDENCIES : CAUSE_PROGRAM] = rest - workers[CAUSE_MESSAGES];
    for (size_t cause = 0; cause < CAUSES; cause++)
        if (workers[cause] > 0)
            series_add(&replay->usage->by_cause, cause, from, to,
                       workers[cause] / replay->usage->workers);
}

static void note_busy_time(struct replay *replay, size_t rank, double time)
{
    struct usage *usage = replay->usage;
    struct rank_state *state = &replay->ranks[rank];
    const struct rank *facts = &replay->trace->ranks[rank];
    int shown = facts->gpus ? usage->kind : ON_CPU;
    series_add(&usage->by_rank, rank, state->since, time,
               state->busy[shown] / fmax(1, workers_of(facts, shown)));
    for (int kind = 0; kind < WORKER_KINDS; kind++)
        usage->busy[rank][kind] += state->busy[kind] * (time - state->since);
    state->since = time;
}

static void apply(struct replay *replay, const struct moment *moment)
{
    const struct row *row = &replay->trace->rows[moment->row];
    size_t rank = (size_t)row->rank;
    struct rank_state *state = &replay->ranks[rank];
    count_rank(replay, rank, -1);
    state->in_stage[moment->from]--;
    state->in_stage[moment->to]++;
    if (moment->from == STAGE_RUNNING || moment->to == STAGE_RUNNING) {
        note_busy_time(replay, rank, moment->time);
        int *running = &replay->running[row->worker];
        bool was_busy = *running > 0;
        *running += moment->to == STAGE_RUNNING ? 1 : -1;
        state->busy[row->kind == ROW_STREAM ? ON_GPU : ON_CPU] += (*running > 0) - was_busy;
    }
    count_rank(replay, rank, 1);
}

static void play(struct replay *replay, struct moments moments)
{
    const struct trace *trace = replay->trace;
    struct usage *usage = replay->usage;
    for (size_t rank = 0; rank < trace->rank_count; rank++) {
        usage->workers += workers_of(&trace->ranks[rank], usage->kind);
        count_rank(replay, rank, 1);
    }
    double time = trace->start;
    for (size_t i = 0; i < moments.count; i++) {
        if (moments.items[i].time > time)
            pass_time(replay, time, moments.items[i].time);
        time = moments.items[i].time;
        apply(replay, &moments.items[i]);
    }
    pass_time(replay, time, trace->end);
    size_t steps = usage->by_cause.steps;
    for (size_t i = 0; i < CAUSES * steps; i++)
        usage->shares[i / steps] += usage->by_cause.means[i] / (double)steps;
}

outcome usage_measure(const struct trace *trace, int kind, struct usage *usage)
{
    *usage = (struct usage){.kind = kind, .busy = calloc(trace->rank_count, sizeof *usage->busy)};
    struct replay replay = {.trace = trace,
                            .usage = usage,
                            .ranks = calloc(trace->rank_count, sizeof *replay.ranks),
                            .running = calloc(trace->row_count + 1, sizeof *replay.running)};
    struct moments moments = {0};
    outcome result = usage->busy && replay.ranks && replay.running ? OUTCOME_OK : OUT_OF_MEMORY();
    if (!result)
        result = series_create(&usage->by_cause, trace, CAUSES);
    if (!result)
        result = series_create(&usage->by_rank, trace, trace->rank_count);
    if (!result)
        result = stages_list(trace, usage, &moments);
    if (!result)
        play(&replay, moments);
    free(moments.items);
    free(replay.ranks);
    free(replay.running);
    return result;
}

void usage_free(struct usage *usage)
{
    free(usage->by_cause.means);
    free(usage->by_rank.means);
    free(usage->busy);
}
