/* Works out the traits of a run from its tallies and settings. */
#include "report/traits.h"
#include "common/options.h"
#include "report/finding.h"

#include <math.h>
#include <string.h>

/* The mean time of a task, in microseconds. */
static const double TINY[WORKER_KINDS] = {[ON_CPU] = 10, [ON_GPU] = 20};

double run_time(const struct analysis *analysis)
{
    return analysis->trace.end - analysis->trace.start;
}

double mean_time(const struct tally *tally)
{
    return tally->tasks > 0 ? tally->usual_time / tally->tasks : 0;
}

double mean_task(const struct analysis *analysis)
{
    return mean_time(&analysis->by_kind[analysis->usage.kind]);
}

bool has_tiny_tasks(const struct analysis *analysis)
{
    return mean_task(analysis) < TINY[analysis->usage.kind];
}

bool counts_gpus(const struct analysis *analysis)
{
    return analysis->usage.kind == ON_GPU;
}

struct rank_counts count_ranks(const struct analysis *analysis)
{
    struct rank_counts counts = {0};
    for (size_t i = 0; i < analysis->trace.rank_count; i++) {
        const struct rank *rank = &analysis->trace.ranks[i];
        counts.unbalanced += !rank->balances;
        counts.crowded += rank->is_crowded;
        counts.below_multiple += rank->lacks_multiple;
        counts.gpus += rank->gpus;
    }
    return counts;
}

bool setting_is(const struct analysis *analysis, const char *name, const char *words)
{
    const char *value = setting_of(&analysis->trace, name);
    return word_position(words, '|', value, strlen(value)) >= 0;
}

bool uses_models(const struct analysis *analysis)
{
    return setting_is(analysis, "node.policy", "dmda|dmdap|dmdas");
}

struct words kernel_words(const struct analysis *analysis, size_t kernel)
{
    return name_words(json_string_value(json_array_get(analysis->trace.kernels, kernel)));
}

struct words top_kernel(const struct analysis *analysis, size_t field)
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

double path_share(const struct analysis *analysis)
{
    return fmin(1, analysis->path.time / run_time(analysis));
}

/* Tiny tasks in a chain take up little of the run, so their number counts too. */
bool is_chain(const struct analysis *analysis)
{
    return path_share(analysis) > 0.6 ||
           analysis->job.tasks < analysis->usage.workers * (double)analysis->path.tasks;
}
