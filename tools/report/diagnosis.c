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
    say(finding, "%s ran tasks for %s of the time, so better scheduling could save at most %s.",
        counts_gpus(analysis) ? "GPUs" : "Workers", share_words(finding->share).text,
        share_words(fmax(0, 1 - finding->share)).text);
    say(finding, "To go faster, speed up %s, which took the most, or add %s.",
        TOP_KERNEL(analysis, time), counts_gpus(analysis) ? "GPUs" : "cores");
}

static void remark_on_predictions(const struct analysis *analysis, struct finding *finding)
{
    bool are_used = analysis->migrated > 0 || (counts_gpus(analysis) && uses_models(analysis));
    if (!are_used || has_tiny_tasks(analysis) ||
        analysis->job.surprise_time <= analysis->job.time / 3)
        return;
    finding->cause = "predictions";
    finding->title = "Predictions were poor";
    say(finding,
        "%s of the tasks' time was in tasks that took over twice or under half as long as "
        "predicted, so they may have been placed badly. If the time of %s depends on its "
        "arguments, give it a work or category function. Shared cores also make times vary.",
        share_words(analysis->job.surprise_time / analysis->job.time).text,
        TOP_KERNEL(analysis, surprise_time));
}

static void remark_on_gpus(const struct analysis *analysis, struct finding *finding)
{
    double gpus = 0;
    for (size_t rank = 0; rank < analysis->trace.rank_count; rank++)
        gpus += analysis->trace.ranks[rank].gpus;
    if (gpus == 0 || counts_gpus(analysis))
        return;
    finding->cause = "idle-gpus";
    finding->title = "Cores ran nearly everything";
    say(finding,
        "The job's %s ran %s. If %s has a CUDA function, either the policy ignores speed or "
        "the tasks are too small to repay their copies.",
        count_words(gpus, "GPU").text, count_words(analysis->by_kind[ON_GPU].tasks, "task").text,
        TOP_KERNEL(analysis, time));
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
    struct finding finding = {.trace = &analysis->trace, .share = share};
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

json_t *diagnose(const struct analysis *analysis)
{
    json_t *findings = json_array();
    if (analysis->job.tasks == 0) {
        apply(explain_no_tasks, analysis, 0, &findings);
        return findings;
    }
    double shares[CAUSES];
    memcpy(shares, analysis->usage.shares, sizeof shares);
    if (has_tiny_tasks(analysis))
        charge_submission(analysis, shares);
    if (shares[CAUSE_BUSY] >= WELL_USED || shares[largest_loss(shares)] < WORTH_TELLING)
        apply(explain_kernels, analysis, shares[CAUSE_BUSY], &findings);
    while (shares[largest_loss(shares)] >= WORTH_TELLING) {
        enum cause cause = largest_loss(shares);
        apply(idleness_rules[cause], analysis, shares[cause], &findings);
        shares[cause] = 0;
    }
    apply(remark_on_gpus, analysis, 0, &findings);
    apply(remark_on_predictions, analysis, 0, &findings);
    apply(remark_on_failures, analysis, 0, &findings);
    return findings;
}
