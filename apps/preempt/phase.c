/* Sets up a phase's queues, warms their streams, and releases jobs at their times. */
#include "preempt/phase.h"
#include "preempt/feeder.h"

#include <math.h>
#include <time.h>

struct stage {
    struct experiment *experiment;
    enum phase phase;
    struct findings *findings;
    covey_queue *urgent; /* The foreground's, or the rival's. */
    covey_queue *patient;
};

bool phase_applies(const struct experiment *experiment, enum phase phase)
{
    if (phase == PHASE_SHARES)
        return experiment->level && experiment->schedule == COVEY_SCHEDULER_SHARES;
    return experiment->level ||
           (phase != PHASE_SCHEDULED && phase != PHASE_QUEUED && phase != PHASE_SUSPENDED);
}

const char *phase_name(enum phase phase)
{
    static const char *const names[] = {"alone",       "unqueued",   "queued",    "suspended",
                                        "unscheduled", "priorities", "scheduled", "shares"};
    return names[phase];
}

static bool has_background(enum phase phase)
{
    return phase != PHASE_ALONE;
}

static bool has_jobs(enum phase phase)
{
    return phase == PHASE_ALONE || (phase >= PHASE_UNSCHEDULED && phase <= PHASE_SCHEDULED);
}

static covey_status create_queues(struct stage *stage)
{
    const struct experiment *experiment = stage->experiment;
    covey_runtime *runtime = experiment->app->runtime;
    enum phase phase = stage->phase;
    bool is_scheduled = phase == PHASE_SCHEDULED || phase == PHASE_SHARES;
    /* A long kernel fills the GPU by itself, and a second would have to be stopped too. */
    covey_queue_spec patient =
        COVEY_QUEUE(.name = "background", .streams = experiment->background.is_long);
    if (is_scheduled || phase == PHASE_QUEUED || phase == PHASE_SUSPENDED)
        patient.level = (covey_level)experiment->level;
    covey_queue_spec urgent = COVEY_QUEUE(.name = "foreground");
    if (phase == PHASE_SHARES || (is_scheduled && experiment->schedule == COVEY_SCHEDULER_SHARES)) {
        urgent.level = patient.level;
        urgent.streams = phase == PHASE_SHARES ? patient.streams : 0;
        urgent.share = LARGER_SHARE;
    } else if (is_scheduled && experiment->schedule == COVEY_SCHEDULER_DEADLINE) {
        urgent.deadline = experiment->period;
    } else {
        urgent.priority = phase != PHASE_UNSCHEDULED;
    }
    covey_status status = covey_queue_set_scheduler(
        runtime, is_scheduled ? experiment->schedule : COVEY_SCHEDULER_APPLICATION);
    if (!status)
        status = covey_queue_create(runtime, &urgent, &stage->urgent);
    if (!status && phase != PHASE_UNQUEUED)
        status = covey_queue_create(runtime, &patient, &stage->patient);
    return status;
}

static covey_status run_batch(struct work *work, covey_queue *queue)
{
    covey_event *event = NULL;
    covey_status status = work_submit(work, queue, queue ? NULL : &event);
    if (!status)
        status = queue ? covey_queue_wait(queue) : covey_event_wait(event);
    covey_event_destroy(event);
    return status;
}

/* A stream's first task creates its cuBLAS handle. */
static covey_status warm_up(const struct stage *stage)
{
    struct experiment *experiment = stage->experiment;
    covey_status status = COVEY_OK;
    if (has_background(stage->phase))
        status = run_batch(&experiment->background, stage->patient);
    if (!status && has_jobs(stage->phase))
        status = run_batch(&experiment->foreground, stage->urgent);
    if (!status && stage->phase == PHASE_SHARES)
        status = run_batch(&experiment->rival, stage->urgent);
    return status;
}

static void sleep_until(double time)
{
    double seconds = fmax(time - MPI_Wtime(), 0);
    nanosleep(&(struct timespec){(time_t)seconds, (long)(1e9 * fmod(seconds, 1))}, NULL);
}

static covey_queue_info info_of(covey_queue *queue)
{
    covey_queue_info info = COVEY_QUEUE_INFO();
    if (queue)
        covey_queue_query(queue, &info);
    return info;
}

static covey_status run_job(const struct stage *stage)
{
    struct findings *findings = stage->findings;
    bool suspends = stage->phase == PHASE_SCHEDULED &&
                    stage->experiment->schedule == COVEY_SCHEDULER_APPLICATION;
    double start = MPI_Wtime();
    if (suspends)
        covey_queue_suspend(stage->patient);
    covey_status status = run_batch(&stage->experiment->foreground, stage->urgent);
    findings->latencies[findings->jobs] = MPI_Wtime() - start;
    if (suspends)
        covey_queue_resume(stage->patient);
    findings->stops[findings->jobs++] = info_of(stage->patient).stop_seconds;
    return status;
}

/* A job that outlasts its period costs the next ones their turn, so every phase is as long. */
static covey_status release_jobs(const struct stage *stage, double start)
{
    const struct experiment *experiment = stage->experiment;
    covey_status status = COVEY_OK;
    for (size_t turn = 1; !status && turn <= experiment->jobs;) {
        sleep_until(start + (double)turn * experiment->period);
        status = run_job(stage);
        turn = (size_t)fmax((double)turn + 1, ceil((MPI_Wtime() - start) / experiment->period));
    }
    return status;
}

/* A kernel is seen only as it stops, so a suspension lasts until none has stopped for longer than
 * any kernel runs. */
static double time_suspension(const struct stage *stage)
{
    double longest = 1.5 * stage->experiment->round + 1e-3;
    covey_queue_suspend(stage->patient);
    double start = MPI_Wtime();
    double seen = -1;
    double latest = 0;
    while (latest != seen) {
        seen = latest;
        sleep_until(start + seen + longest);
        latest = info_of(stage->patient).stop_seconds;
    }
    covey_queue_resume(stage->patient);
    return seen;
}

static void suspend_in_turns(const struct stage *stage)
{
    for (size_t turn = 0; turn < stage->experiment->jobs; turn += 4) {
        sleep_until(MPI_Wtime() + stage->experiment->period);
        stage->findings->stops[stage->findings->jobs++] = time_suspension(stage);
    }
}

static double batches_pending(const struct work *work, covey_queue *queue)
{
    return (double)info_of(queue).pending / (double)(work->chains * work->depth);
}

/* Shares hold only while both have work, so what is pending when the first stops is left out. */
static outcome stop_feeding(const struct stage *stage, struct feeder feeders[2])
{
    for (int i = 0; i < 2; i++)
        atomic_store(&feeders[i].is_to_stop, true);
    if (stage->phase == PHASE_SHARES) {
        stage->findings->background_batches -= batches_pending(feeders[0].work, stage->patient);
        stage->findings->rival_batches -= batches_pending(feeders[1].work, stage->urgent);
    }
    outcome first = feeder_stop(&feeders[0]);
    outcome second = feeder_stop(&feeders[1]);
    return first ? first : second;
}

static outcome play(const struct stage *stage)
{
    struct experiment *experiment = stage->experiment;
    struct findings *findings = stage->findings;
    struct feeder feeders[2] = {{.work = &experiment->background, .queue = stage->patient},
                                {.work = &experiment->rival, .queue = stage->urgent}};
    findings->background_batches -= (double)experiment->background.batches;
    findings->rival_batches -= (double)experiment->rival.batches;
    double start = MPI_Wtime();
    outcome result = has_background(stage->phase) ? feeder_start(&feeders[0]) : OUTCOME_OK;
    if (!result && stage->phase == PHASE_SHARES)
        result = feeder_start(&feeders[1]);
    if (!result && has_jobs(stage->phase))
        result = covey_outcome(release_jobs(stage, start));
    if (!result && stage->phase == PHASE_SUSPENDED)
        suspend_in_turns(stage);
    else if (!result)
        sleep_until(start + (double)(experiment->jobs + 1) * experiment->period);
    outcome fed = stop_feeding(stage, feeders);
    findings->seconds += MPI_Wtime() - start;
    findings->background_batches += (double)experiment->background.batches;
    findings->rival_batches += (double)experiment->rival.batches;
    findings->interruptions += info_of(stage->patient).interruptions;
    if (stage->phase == PHASE_UNQUEUED)
        experiment->round =
            findings->seconds / findings->background_batches / (double)experiment->background.depth;
    findings->drains += info_of(stage->patient).drains;
    return result ? result : fed;
}

outcome phase_run(struct experiment *experiment, enum phase phase, struct findings *findings)
{
    struct stage stage = {.experiment = experiment, .phase = phase, .findings = findings};
    outcome result = covey_outcome(create_queues(&stage));
    if (!result && !experiment->app->cold)
        result = covey_outcome(warm_up(&stage));
    if (!result)
        result = play(&stage);
    outcome first = covey_outcome(covey_queue_destroy(stage.urgent));
    outcome second = covey_outcome(covey_queue_destroy(stage.patient));
    return result ? result : first ? first : second;
}
