/* What kind of run it was: the questions that several findings ask of an analysis. */
#ifndef TOOLS_REPORT_TRAITS_H
#define TOOLS_REPORT_TRAITS_H

#include "report/analysis.h"
#include "report/words.h"

#include <stddef.h>

/* In microseconds. The means leave out what slow starts added. The last is of the kind of worker
 * whose time is counted. */
double run_time(const struct analysis *analysis);
double mean_time(const struct tally *tally);
double mean_task(const struct analysis *analysis);

/* The critical path's share of the run. */
double path_share(const struct analysis *analysis);

bool has_tiny_tasks(const struct analysis *analysis);
bool is_chain(const struct analysis *analysis);
bool counts_gpus(const struct analysis *analysis);
bool uses_models(const struct analysis *analysis);

struct rank_counts {
    double unbalanced;
    double crowded;
    double below_multiple;
    double gpus; /* Not of ranks, but of their GPUs. */
};

struct rank_counts count_ranks(const struct analysis *analysis);

/* Whether the run's value is among `words`: "one|other". */
bool setting_is(const struct analysis *analysis, const char *name, const char *words);

struct words kernel_words(const struct analysis *analysis, size_t kernel);

/* The name of the kernel with the greatest sum of one field of its tallies. */
#define TOP_KERNEL(analysis, field) top_kernel(analysis, offsetof(struct tally, field)).text
struct words top_kernel(const struct analysis *analysis, size_t field);

#endif
