/* The rules that turn each large share of the workers' time into a finding. */
#include "report/diagnosis.h"
#include "common/options.h"
#include "report/finding.h"
#include "report/tree.h"
#include "report/words.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Shares of the workers' time. */
static const double WORTH_TELLING = 0.05;
static const double WELL_USED = 0.8;

/* Mean times of a task, in microseconds. */
static const double TINY[WORKER_KINDS] = {[ON_CPU] = 10, [ON_GPU] = 20};
static const double TOO_SHORT_TO_MOVE = 20;
static const double SHORT_BESIDE_A_BATCH = 1000;

/* The most that submitting a task is taken to cost. */
static const double SUBMISSION_TIME = 5;

static const double KIB = 1024;
static const double GIB = 1 << 30;

static double run_time(const struct analysis *analysis)
{
    return analysis->trace.end - analysis->trace.start;
}

static double mean_time(const struct tally *tally)
{
    return tally->tasks > 0 ? tally->time / tally->tasks : 0;
}

static double mean_task(const struct analysis *analysis)
{
    return mean_time(&analysis->by_kind[analysis->usage.kind]);
}

static bool has_tiny_tasks(const struct analysis *analysis)
{
    return mean_task(analysis) < TINY[analysis->usage.kind];
}

static bool counts_gpus(const struct analysis *analysis)
{
    return analysis->usage.kind == ON_GPU;
}

static bool setting_is(const struct analysis *analysis, const char *name, const char *words)
{
    const char *value = setting_of(&analysis->trace, name);
    return word_position(words, '|', value, strlen(value)) >= 0;
}

static bool uses_models(const struct analysis *analysis)
{
    return setting_is(analysis, "node.policy", "dmda|dmdap|dmdas");
}

static struct words kernel_words(const struct analysis *analysis, size_t kernel)
{
    return name_words(json_string_value(json_array_get(analysis->trace.kernels, kernel)));
}

/* The name of the kernel with the greatest sum of one field of its tallies. */
#define TOP_KERNEL(analysis, field) top_kernel(analysis, offsetof(struct tally, field)).text

static struct words top_kernel(const struct analysis *analysis, size_t field)
{
    size_t top = 0;
    double greatest = 0;
    for (size_t kernel = 0; kernel <= MOST_KERNELS; kernel++) {
        double sum = 0;
        for (int kind = 0; kind < WORKER_KINDS; kind++)
            sum += *(const double *)((const char *)&analysis->by_kernel[kernel][kind] + field);
        if (sum > greatest) {
            top = kernel;
            greatest = sum;
        }
    }
    return kernel_words(analysis, top);
}

/* Begins a finding about idle workers. */
static void begin(const struct analysis *analysis, struct finding *finding, const char *cause,
                  const char *title, const char *circumstance)
{
    finding->cause = cause;
    finding->title = title;
    say(finding, "%s were idle for %s of the time while %s.",
        counts_gpus(analysis) ? "GPUs" : "Workers", share_words(finding->share).text, circumstance);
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

static void explain_copies(const struct analysis *analysis, struct finding *finding)
{
    begin(analysis, finding, "copies", "GPUs waited for copies", "ready tasks' data was copied");
    say(finding,
        "The copies came to %s. Larger tiles, or an order that reuses what is on the GPU, "
        "do more work for each byte.",
        byte_words(analysis->copy_bytes).text);
    if (!setting_is(analysis, "node.policy", "dmdas"))
        suggest(finding, "node.policy", "dmdas");
    if (setting_is(analysis, "cuda.prefetch", "0"))
        suggest(finding, "cuda.prefetch", "8");
    suggest_scaled(finding, "cuda.prefetch", "", 4, 1024);
}

static void explain_overhead(const struct analysis *analysis, struct finding *finding)
{
    if (has_tiny_tasks(analysis)) {
        begin(analysis, finding, "tiny-tasks", "The tasks are too small",
              "tasks were submitted and handed out");
        say(finding,
            "A task took %s on average, which is little beside that cost. "
            "Give each task of %s more work.",
            time_words(mean_task(analysis)).text, TOP_KERNEL(analysis, tasks));
    } else {
        begin(analysis, finding, "scheduling", "Ready tasks did not start",
              "their own rank had a task ready");
        say(finding, "That happens when threads share cores, when the program's thread is busy "
                     "outside Covey, or when a policy, context or queue keeps tasks from a worker. "
                     "covey-info shows each rank's cores.");
    }
    if (counts_gpus(analysis))
        suggest_scaled(finding, "cuda.pipeline", "", 4, 1024);
    else if (analysis->by_kind[ON_GPU].tasks == 0 && !setting_is(analysis, "node.policy", "steal"))
        suggest(finding, "node.policy", "steal");
}

static void compare_ranks(const struct analysis *analysis, struct finding *finding)
{
    const struct usage *usage = &analysis->usage;
    size_t most = 0;
    size_t least = 0;
    for (size_t rank = 1; rank < analysis->trace.rank_count; rank++) {
        if (usage->busy[rank][usage->kind] > usage->busy[most][usage->kind])
            most = rank;
        if (usage->busy[rank][usage->kind] < usage->busy[least][usage->kind])
            least = rank;
    }
    if (usage->busy[most][usage->kind] > 1.1 * usage->busy[least][usage->kind])
        say(finding, "Rank %zu ran %s of tasks, and rank %zu %s.", most,
            time_words(usage->busy[most][usage->kind]).text, least,
            usage->busy[least][usage->kind] > 0 ? time_words(usage->busy[least][usage->kind]).text
                                                : "none");
    else
        say(finding, "The ranks had about as much work, but at different times.");
}

static void advise_balancing(const struct analysis *analysis, struct finding *finding)
{
    if (mean_task(analysis) < TOO_SHORT_TO_MOVE) {
        say(finding, "Tasks under %s are not worth moving, so make them larger.",
            time_words(TOO_SHORT_TO_MOVE).text);
        return;
    }
    say(finding, "The balancer moved %s. It keeps those whose data would take too long to send.",
        count_words(analysis->migrated, "task").text);
    if (mean_task(analysis) < SHORT_BESIDE_A_BATCH) {
        suggest_scaled(finding, "cluster.horizon", "ms", 0.1, 1000);
        suggest_scaled(finding, "cluster.batch", "ms", 0.1, 1000);
    }
    if (finding->setting_count == 0)
        suggest(finding, "cluster.balancer",
                setting_is(analysis, "cluster.balancer", "steal") ? "diffuse" : "steal");
}

static void explain_imbalance(const struct analysis *analysis, struct finding *finding)
{
    begin(analysis, finding, "imbalance", "The ranks had uneven work",
          "other ranks had tasks to spare");
    compare_ranks(analysis, finding);
    size_t unbalanced = 0;
    for (size_t rank = 0; rank < analysis->trace.rank_count; rank++)
        unbalanced += !analysis->trace.ranks[rank].balances;
    bool is_pinned = analysis->job.unmovable_time > analysis->job.time / 2;
    if (unbalanced) {
        say(finding, "The balancer was off on %s.", count_words((double)unbalanced, "rank").text);
        suggest(finding, "cluster.balancer", "steal");
    }
    if (is_pinned)
        say(finding,
            "The tasks of %s cannot migrate: mark that kernel movable, or spread its "
            "data more evenly.",
            TOP_KERNEL(analysis, unmovable_time));
    if (!unbalanced && !is_pinned)
        advise_balancing(analysis, finding);
}

static void explain_messages(const struct analysis *analysis, struct finding *finding)
{
    const struct usage *usage = &analysis->usage;
    begin(analysis, finding, "messages", "Tasks waited for other ranks' data",
          "their tasks' inputs were on other ranks");
    say(finding, "%s carried %s.", count_words(analysis->messages, "message").text,
        byte_words(analysis->message_bytes).text);
    if (usage->guest_time > usage->unsent_time + usage->flight_time) {
        say(finding, "Most of the wait was for the inputs of migrated tasks, which a rank could "
                     "ask for sooner.");
        suggest_scaled(finding, "cluster.horizon", "ms", 4, 1e6);
        return;
    }
    if (usage->unsent_time > usage->flight_time)
        say(finding, "Most of the wait came before a value left: its owner was behind in the "
                     "program, or was waiting to be asked for it.");
    say(finding, "Give tasks' inputs and outputs the same owner, or submit work that can run "
                 "meanwhile.");
    /* Values just past the eager limit pay for a round trip before they leave. */
    double mean_size = analysis->message_bytes / fmax(1, analysis->messages);
    double eager = KIB * setting_in(&analysis->trace, "cluster.eager", "KiB");
    if (eager > 0 && mean_size > eager && mean_size <= 64 * KIB)
        suggest(finding, "cluster.eager", "64KiB");
    double lookahead = GIB * setting_in(&analysis->trace, "cluster.lookahead", "GiB");
    if (analysis->message_bytes / (double)analysis->trace.rank_count > lookahead)
        suggest_scaled(finding, "cluster.lookahead", "GiB", 4, 1024);
    if (counts_gpus(analysis) && setting_is(analysis, "cluster.transport", "host"))
        suggest(finding, "cluster.transport", "auto");
}

/* Explains a critical path on which cores ran what a GPU runs far faster, if that is so. */
static bool explain_slow_cores(const struct analysis *analysis, struct finding *finding)
{
    for (size_t kernel = 0; kernel <= MOST_KERNELS; kernel++) {
        const struct tally *cpu = &analysis->by_kernel[kernel][ON_CPU];
        const struct tally *gpu = &analysis->by_kernel[kernel][ON_GPU];
        if (gpu->tasks == 0 || mean_time(cpu) < 5 * mean_time(gpu) ||
            cpu->critical_time < run_time(analysis) / 4)
            continue;
        begin(analysis, finding, "slow-cores", "Cores took tasks that suit a GPU",
              "tasks waited for others");
        say(finding,
            "%s took %s on a core and %s on a GPU, yet cores ran it for %s of the "
            "critical path.",
            kernel_words(analysis, kernel).text, time_words(mean_time(cpu)).text,
            time_words(mean_time(gpu)).text, time_words(cpu->critical_time).text);
        if (uses_models(analysis))
            suggest_scaled(finding, "policy.caution", "", 4, 1e6);
        else
            suggest(finding, "node.policy", "dmdap");
        return true;
    }
    return false;
}

static double path_share(const struct analysis *analysis)
{
    return fmin(1, analysis->path.time / run_time(analysis));
}

/* Tiny tasks in a chain take up little of the run, so their number counts too. */
static bool is_chain(const struct analysis *analysis)
{
    return path_share(analysis) > 0.6 ||
           analysis->job.tasks < analysis->usage.workers * (double)analysis->path.tasks;
}

static void describe_chain(const struct analysis *analysis, struct finding *finding)
{
    const struct critical_path *path = &analysis->path;
    say(finding,
        "The longest chain has %s of the tasks and takes %s, or %s of the run. No setting and no "
        "further workers can shorten it.",
        share_words((double)path->tasks / analysis->job.tasks).text, time_words(path->time).text,
        share_words(path_share(analysis)).text);
    if (path->message_time > path->time / 2)
        say(finding, "Most of that is %s, so keep successive tasks on one rank.",
            count_words((double)path->messages, "message").text);
    else
        say(finding, "Split or speed up %s, or remove dependencies.",
            TOP_KERNEL(analysis, critical_time));
}

static void explain_dependencies(const struct analysis *analysis, struct finding *finding)
{
    static const char circumstance[] = "the remaining tasks waited for others";
    if (explain_slow_cores(analysis, finding))
        return;
    if (is_chain(analysis)) {
        begin(analysis, finding, "chain", "Tasks had to run one after another", circumstance);
        describe_chain(analysis, finding);
    } else if (analysis->trace.window_full > 0) {
        begin(analysis, finding, "window", "Covey saw too few tasks ahead", circumstance);
        say(finding,
            "The longest chain is only %s of the run, and submitting stopped %s at a full "
            "window. Tasks further on might have run meanwhile.",
            share_words(path_share(analysis)).text,
            count_words(analysis->trace.window_full, "time").text);
        suggest_scaled(finding, "node.window", "", 8, GIB);
    } else {
        begin(analysis, finding, "order", "Too few tasks were ready at times", circumstance);
        say(finding,
            "The longest chain is only %s of the run. Give the tasks that others wait "
            "for, such as %s, a higher priority, and wait less often.",
            share_words(path_share(analysis)).text, TOP_KERNEL(analysis, critical_time));
        if (setting_is(analysis, "node.policy", "steal|eager|dmda"))
            suggest(finding, "node.policy", counts_gpus(analysis) ? "dmdap" : "priority");
    }
}

static void explain_program(const struct analysis *analysis, struct finding *finding)
{
    begin(analysis, finding, "program", "The program gave Covey too little to do",
          "no submitted task was left to start");
    say(finding, "The program was doing its own work, or waiting for a few last tasks. Turn that "
                 "work into tasks, split long ones, and submit more before each wait or acquire.");
    if (analysis->trace.window_full > 0)
        suggest_scaled(finding, "node.window", "", 8, GIB);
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

typedef void rule(const struct analysis *analysis, struct finding *finding);

static void apply(rule *explain, const struct analysis *analysis, double share, json_t **findings)
{
    struct finding finding = {.trace = &analysis->trace, .share = share};
    explain(analysis, &finding);
    if (finding.cause)
        append(findings, finding_tree(&finding));
}

static void explain_no_tasks(const struct analysis *analysis, struct finding *finding)
{
    finding->cause = "no-tasks";
    finding->title = "No task ran";
    say(finding,
        "The runtime was open for %s. Each covey_close replaces the trace, so a program "
        "that opens several leaves only the last one's.",
        time_words(analysis->trace.duration).text);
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
    static rule *const rules[CAUSES] = {[CAUSE_COPIES] = explain_copies,
                                        [CAUSE_OVERHEAD] = explain_overhead,
                                        [CAUSE_IMBALANCE] = explain_imbalance,
                                        [CAUSE_MESSAGES] = explain_messages,
                                        [CAUSE_DEPENDENCIES] = explain_dependencies,
                                        [CAUSE_PROGRAM] = explain_program};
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
        apply(rules[cause], analysis, shares[cause], &findings);
        shares[cause] = 0;
    }
    apply(remark_on_gpus, analysis, 0, &findings);
    apply(remark_on_predictions, analysis, 0, &findings);
    apply(remark_on_failures, analysis, 0, &findings);
    return findings;
}
