/* A rule for each cause of idle workers: what to say about it, and which settings to suggest. */
#include "report/idleness.h"
#include "report/traits.h"

#include <math.h>

/* Mean times of a task, in microseconds. */
static const double TOO_SHORT_TO_MOVE = 20;
static const double SHORT_BESIDE_A_BATCH = 1000;

/* The default, in milliseconds. Advice leads only away from it, and so never in a circle. */
static const double USUAL_HORIZON = 10;

static const double KIB = 1024;
static const double GIB = 1 << 30;

/* Begins a finding about idle workers. */
static void begin(const struct analysis *analysis, struct finding *finding, const char *cause,
                  const char *title, const char *circumstance)
{
    finding->cause = cause;
    finding->title = title;
    say(finding, "%s were idle for %s of the run while %s.",
        counts_gpus(analysis) ? "GPUs" : "Workers", share_words(finding->share).text, circumstance);
}

/* Says so if some rank lacks MPI_THREAD_MULTIPLE, which no setting makes up for. */
static bool blame_thread_level(const struct analysis *analysis, struct finding *finding,
                               const char *effect)
{
    double ranks = count_ranks(analysis).below_multiple;
    if (ranks > 0)
        say(finding, "%s lacked MPI_THREAD_MULTIPLE, so %s. Ask MPI_Init_thread for it.",
            count_words(ranks, "rank").text, effect);
    return ranks > 0;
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
        say(finding, count_ranks(analysis).crowded > 0
                         ? "Workers shared cores, and so may have had none to start it on."
                         : "The trace does not show why. The program's thread may have been busy "
                           "outside Covey, other programs may have had the cores, or a policy, "
                           "context or queue may have kept tasks from a worker.");
    }
    /* Other findings lead from `steal` to `priority`, or to `dmdap` where there are GPUs. */
    bool is_chosen =
        setting_is(analysis, "node.policy", has_tiny_tasks(analysis) ? "steal" : "steal|priority");
    if (counts_gpus(analysis))
        suggest_scaled(finding, "cuda.pipeline", "", 4, 1024);
    else if (count_ranks(analysis).gpus == 0 && !is_chosen)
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
    say(finding, "The balancer moved %s.", count_words(analysis->migrated, "task").text);
    if (blame_thread_level(analysis, finding,
                           "tasks were traded only inside Covey's waits, and between a rank's own "
                           "tasks"))
        return;
    say(finding, "The trace does not show why the others stayed.");
    if (setting_is(analysis, "cluster.balancer", "diffuse"))
        suggest(finding, "cluster.balancer", "steal");
    if (mean_task(analysis) < SHORT_BESIDE_A_BATCH &&
        setting_in(&analysis->trace, "cluster.horizon", "ms") == USUAL_HORIZON) {
        suggest_scaled(finding, "cluster.horizon", "ms", 0.1, 1000);
        suggest_scaled(finding, "cluster.batch", "ms", 0.1, 1000);
    }
}

static void explain_imbalance(const struct analysis *analysis, struct finding *finding)
{
    begin(analysis, finding, "imbalance", "The ranks had uneven work",
          "other ranks had tasks to spare");
    compare_ranks(analysis, finding);
    double unbalanced = count_ranks(analysis).unbalanced;
    bool is_pinned = analysis->job.unmovable_time > analysis->job.time / 2;
    if (unbalanced > 0) {
        say(finding, "The balancer was off on %s.", count_words(unbalanced, "rank").text);
        suggest(finding, "cluster.balancer", "steal");
    }
    if (is_pinned)
        say(finding,
            "The tasks of %s cannot migrate: mark that kernel movable, or spread its "
            "data more evenly.",
            TOP_KERNEL(analysis, unmovable_time));
    if (unbalanced == 0 && !is_pinned)
        advise_balancing(analysis, finding);
}

static void speed_up_messages(const struct analysis *analysis, struct finding *finding)
{
    const struct trace *trace = &analysis->trace;
    /* Values past the eager limit, or past the credit, pay for a round trip before they leave. */
    double mean_size = analysis->message_bytes / fmax(1, analysis->messages);
    if (mean_size <= 64 * KIB && mean_size > setting_bytes(trace, "cluster.eager"))
        suggest(finding, "cluster.eager", "64KiB");
    if (mean_size <= 64 * KIB && mean_size > setting_bytes(trace, "cluster.credit"))
        suggest(finding, "cluster.credit", "1MiB");
    if (counts_gpus(analysis) && setting_is(analysis, "cluster.transport", "host"))
        suggest(finding, "cluster.transport", "auto");
}

static void widen_lookahead(const struct analysis *analysis, struct finding *finding)
{
    double lookahead = setting_bytes(&analysis->trace, "cluster.lookahead");
    if (analysis->message_bytes / (double)analysis->trace.rank_count <= lookahead)
        return;
    if (lookahead < GIB)
        suggest(finding, "cluster.lookahead", "1GiB");
    else
        suggest_scaled(finding, "cluster.lookahead", "GiB", 4, 1024);
}

static void explain_returns(const struct analysis *analysis, struct finding *finding)
{
    begin(analysis, finding, "returns", "Tasks were lent and came back",
          "their tasks were away, or waited for other ranks' data");
    say(finding,
        "Most of that was for tasks that another rank took and did not run. That happened %s, "
        "against %s.",
        count_words(analysis->returns, "time").text,
        count_words(analysis->migrated, "migration").text);
}

static void explain_messages(const struct analysis *analysis, struct finding *finding)
{
    const struct usage *usage = &analysis->usage;
    if (usage->lent_time > usage->guest_time + usage->unsent_time + usage->flight_time) {
        explain_returns(analysis, finding);
        return;
    }
    begin(analysis, finding, "messages", "Tasks waited for other ranks' data",
          "their tasks' inputs were on other ranks");
    say(finding, "%s carried %s.", count_words(analysis->messages, "message").text,
        byte_words(analysis->message_bytes).text);
    bool is_by_level = blame_thread_level(
        analysis, finding,
        "messages moved only while the opening thread was in Covey and between its tasks");
    if (usage->guest_time > usage->unsent_time + usage->flight_time) {
        say(finding, "Most of the wait was for the inputs of migrated tasks.");
        if (!is_by_level && setting_in(&analysis->trace, "cluster.horizon", "ms") >= USUAL_HORIZON)
            suggest_scaled(finding, "cluster.horizon", "ms", 4, 1e6);
        return;
    }
    if (usage->unsent_time > usage->flight_time)
        say(finding, "Most of the wait came before a value left: its owner was behind in the "
                     "program, or was waiting to be asked for it.");
    say(finding, "Give tasks' inputs and outputs the same owner, or submit work that can run "
                 "meanwhile.");
    speed_up_messages(analysis, finding);
    widen_lookahead(analysis, finding);
}

/* Explains a critical path on which cores ran what a GPU runs far faster, if that is so. */
static bool explain_slow_cores(const struct analysis *analysis, struct finding *finding)
{
    for (size_t kernel = 0; kernel <= MOST_KERNELS; kernel++) {
        const struct tally *cpu = &analysis->by_kernel[kernel][ON_CPU];
        const struct tally *gpu = &analysis->by_kernel[kernel][ON_GPU];
        if (gpu->tasks == 0 || mean_time(cpu) < 5 * mean_time(gpu) ||
            cpu->usual_critical_time < run_time(analysis) / 4)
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

static void describe_chain(const struct analysis *analysis, struct finding *finding)
{
    const struct critical_path *path = &analysis->path;
    say(finding,
        "The longest chain has %s of the tasks and takes %s, or %s of the run. More workers "
        "cannot shorten it.",
        share_words((double)path->tasks / analysis->job.tasks).text, time_words(path->time).text,
        share_words(path_share(analysis)).text);
    if (path->message_time > path->time / 2) {
        say(finding, "Most of that is %s, so keep successive tasks on one rank.",
            count_words((double)path->messages, "message").text);
        speed_up_messages(analysis, finding);
    } else if (analysis->job.usual_critical_time < analysis->job.critical_time / 2) {
        say(finding, "Most of its tasks' time is in kernels' slow first runs.");
    } else {
        say(finding, "Split or speed up %s, or remove dependencies.",
            TOP_KERNEL(analysis, usual_critical_time));
    }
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
            share_words(path_share(analysis)).text, TOP_KERNEL(analysis, usual_critical_time));
        bool may_sort =
            counts_gpus(analysis) || (count_ranks(analysis).gpus == 0 && !has_tiny_tasks(analysis));
        if (may_sort && setting_is(analysis, "node.policy", "steal|eager|dmda"))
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

rule *const idleness_rules[CAUSES] = {[CAUSE_COPIES] = explain_copies,
                                      [CAUSE_OVERHEAD] = explain_overhead,
                                      [CAUSE_IMBALANCE] = explain_imbalance,
                                      [CAUSE_MESSAGES] = explain_messages,
                                      [CAUSE_DEPENDENCIES] = explain_dependencies,
                                      [CAUSE_PROGRAM] = explain_program};
