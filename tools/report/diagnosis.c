/* Chooses a run's findings: each large share of the workers' time in order, and then remarks. */
#include "report/diagnosis.h"
#include "report/idleness.h"
#include "report/traits.h"
#include "report/tree.h"

#include <math.h>
#include <string.h>

/* Shares of the workers' time. */
static const double WORTH_TELLING = 0.05;
static const double WELL_USED = 0.8;

/* The most that submitting a task is taken to cost, in microseconds. */
static const double SUBMISSION_TIME = 5;

/* Less time outside the run is what opening and closing may take, in microseconds. */
static const double LONG_OUTSIDE = 1e5;

static void explain_no_tasks(const struct analysis *analysis, struct finding *finding)
{
    finding->cause = "no-tasks";
    finding->title = "No task ran";
    say(finding,
        "The runtime was open for %s. Each covey_close replaces the trace, so a program "
        "that opens several leaves only the last one's.",
        time_words(analysis->trace.duration).text);
}

static void explain_kernels(const struct analysis *analysis, struct finding *finding)
{
    finding->cause = "kernels";
    finding->title = "The kernels themselves took the time";
    double busy = analysis->usage.shares[CAUSE_BUSY];
    say(finding, "%s ran tasks for %s of the run, so better scheduling could save at most %s.",
        counts_gpus(analysis) ? "GPUs" : "Workers", share_words(busy).text,
        share_words(fmax(0, 1 - busy)).text);
    say(finding, "To go faster, speed up %s, which took the most, or add %s.",
        TOP_KERNEL(analysis, usual_time), counts_gpus(analysis) ? "GPUs" : "cores");
}

static void explain_slow_starts(const struct analysis *analysis, struct finding *finding)
{
    const struct tally *job = &analysis->job;
    if (job->excess_time < WORTH_TELLING * run_time(analysis) * (double)analysis->trace.rank_count)
        return;
    finding->cause = "first-runs";
    finding->title = "Kernels were slow the first time";
    say(finding,
        "%s took %s more than later ones of the same kernel, in a run of %s. That of %s added the "
        "most. A first run often loads libraries or touches new memory; if so, a longer run pays "
        "no more for it.",
        count_words(job->slow_starts, "first run").text, time_words(job->excess_time).text,
        time_words(run_time(analysis)).text, TOP_KERNEL(analysis, excess_time));
}

static void remark_on_returns(const struct analysis *analysis, struct finding *finding)
{
    if (analysis->returns <= analysis->migrated ||
        analysis->returns < WORTH_TELLING * analysis->job.tasks)
        return;
    finding->cause = "wasted-moves";
    finding->title = "Most tasks that left their rank came back";
    say(finding,
        "Another rank took a task and did not run it %s, against %s. The trace does not show why.",
        count_words(analysis->returns, "time").text,
        count_words(analysis->migrated, "migration").text);
}

static void remark_on_crowding(const struct analysis *analysis, struct finding *finding)
{
    double ranks = count_ranks(analysis).crowded;
    if (ranks == 0)
        return;
    finding->cause = "shared-cores";
    finding->title = "Workers shared cores";
    say(finding,
        "On %s, workers had no cores to themselves, so tasks may look longer and less even than "
        "they are. covey-info shows each rank's cores.",
        count_words(ranks, "rank").text);
}

static void remark_on_outside(const struct analysis *analysis, struct finding *finding)
{
    const struct trace *trace = &analysis->trace;
    double after = fmax(0, trace->duration - trace->end);
    if (trace->start + after < fmax(LONG_OUTSIDE, run_time(analysis)))
        return;
    finding->cause = "outside";
    finding->title = "Most of the time was outside the run";
    say(finding,
        "All the above is of a run of %s. The runtime was also open for %s before the first task "
        "and %s after the last. If that was setting up or checking, all is well. If it is part of "
        "the work, it matters more than the run: speed it up, or turn it into tasks.",
        time_words(run_time(analysis)).text, time_words(trace->start).text, time_words(after).text);
}

static void remark_on_predictions(const struct analysis *analysis, struct finding *finding)
{
    bool are_used = analysis->migrated > 0 || (counts_gpus(analysis) && uses_models(analysis));
    if (!are_used || has_tiny_tasks(analysis) ||
        analysis->job.surprise_time <= analysis->job.usual_time / 3)
        return;
    finding->cause = "predictions";
    finding->title = "Predictions were poor";
    say(finding,
        "%s of the tasks' time was in tasks that took over twice or under half as long as "
        "predicted, so they may have been placed badly. If the time of %s depends on its "
        "arguments, give it a work or category function.",
        share_words(analysis->job.surprise_time / analysis->job.usual_time).text,
        TOP_KERNEL(analysis, surprise_time));
}

static void remark_on_gpus(const struct analysis *analysis, struct finding *finding)
{
    double gpus = count_ranks(analysis).gpus;
    if (gpus == 0 || counts_gpus(analysis))
        return;
    finding->cause = "idle-gpus";
    finding->title = "Cores ran nearly everything";
    say(finding,
        "The job's %s ran %s. If %s has a CUDA function, either the policy ignores speed or "
        "the tasks are too small to repay their copies.",
        count_words(gpus, "GPU").text, count_words(analysis->by_kind[ON_GPU].tasks, "task").text,
        TOP_KERNEL(analysis, usual_time));
    if (!uses_models(analysis))
        suggest(finding, "node.policy", "dmdap");
}

static void remark_on_failures(const struct analysis *analysis, struct finding *finding)
{
    if (analysis->failed == 0)
        return;
    finding->cause = "failures";
    finding->title = "Tasks failed";
    say(finding, "%s failed, so the run may not have done all its work.",
        count_words(analysis->failed, "task").text);
}

static void apply(rule *explain, const struct analysis *analysis, double share, json_t **findings)
{
    struct finding finding = {.trace = &analysis->trace, .earlier = *findings, .share = share};
    explain(analysis, &finding);
    if (finding.cause)
        append(findings, finding_tree(&finding));
}

/* With tiny tasks, a program that cannot keep the workers fed is busy submitting. */
static void charge_submission(const struct analysis *analysis, double *shares)
{
    double each_rank = analysis->job.tasks * SUBMISSION_TIME / (double)analysis->trace.rank_count;
    double left = each_rank / run_time(analysis);
    for (enum cause cause = is_chain(analysis) ? CAUSE_PROGRAM : CAUSE_DEPENDENCIES; cause < CAUSES;
         cause++) {
        double share = fmin(shares[cause], left);
        shares[cause] -= share;
        shares[CAUSE_OVERHEAD] += share;
        left -= share;
    }
}

static enum cause largest_loss(const double *shares)
{
    enum cause largest = CAUSE_BUSY + 1;
    for (enum cause cause = largest; cause < CAUSES; cause++)
        if (shares[cause] > shares[largest])
            largest = cause;
    return largest;
}

/* The share of the workers' time by which slow starts exceeded their kernels' later runs. */
static double slow_start_share(const struct analysis *analysis)
{
    const struct usage *usage = &analysis->usage;
    return fmin(usage->shares[CAUSE_BUSY],
                analysis->by_kind[usage->kind].excess_time / (usage->workers * run_time(analysis)));
}

static void explain_shares(const struct analysis *analysis, json_t **findings)
{
    double shares[CAUSES];
    memcpy(shares, analysis->usage.shares, sizeof shares);
    if (has_tiny_tasks(analysis))
        charge_submission(analysis, shares);
    double starts = slow_start_share(analysis);
    double busy = shares[CAUSE_BUSY] - starts;
    bool is_well_used =
        busy >= WELL_USED * (1 - starts) || shares[largest_loss(shares)] < WORTH_TELLING;
    bool starts_lead = starts > (is_well_used ? busy : shares[largest_loss(shares)]);
    if (starts_lead)
        apply(explain_slow_starts, analysis, starts, findings);
    if (is_well_used)
        apply(explain_kernels, analysis, busy, findings);
    while (shares[largest_loss(shares)] >= WORTH_TELLING) {
        enum cause cause = largest_loss(shares);
        apply(idleness_rules[cause], analysis, shares[cause], findings);
        shares[cause] = 0;
    }
    if (!starts_lead)
        apply(explain_slow_starts, analysis, starts, findings);
}

json_t *diagnose(const struct analysis *analysis)
{
    static rule *const remarks[] = {remark_on_gpus,     remark_on_predictions, remark_on_returns,
                                    remark_on_crowding, remark_on_failures,    remark_on_outside};
    json_t *findings = json_array();
    if (analysis->job.tasks == 0) {
        apply(explain_no_tasks, analysis, 0, &findings);
        return findings;
    }
    explain_shares(analysis, &findings);
    for (size_t i = 0; i < sizeof remarks / sizeof *remarks; i++)
        apply(remarks[i], analysis, 0, &findings);
    return findings;
}
