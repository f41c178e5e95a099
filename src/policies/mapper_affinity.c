/* Configured kernels go to the GPU with room that would end them first. Other jobs, and those that
 * every GPU refuses, go to the CPUs if those can run them. */
#include "policies/mapper.h"

#include <fnmatch.h>
#include <string.h>

enum { PATTERN_CAPACITY = 256 };

static bool is_configured(const char *patterns, const char *kernel)
{
    while (*patterns) {
        size_t length = strcspn(patterns, ",");
        char pattern[PATTERN_CAPACITY];
        if (length < sizeof pattern) {
            memcpy(pattern, patterns, length);
            pattern[length] = '\0';
            if (fnmatch(pattern, kernel, FNM_CASEFOLD) == 0)
                return true;
        }
        patterns += length + (patterns[length] == ',');
    }
    return false;
}

static group_set narrow(const struct stages *stages, const covey_job *job, group_set able)
{
    group_set cpus = able & stages->window.cpus;
    if (able == cpus || !cpus)
        return able;
    if (!is_configured(stages->recipe.kernels, covey_job_kernel_name(job)))
        return cpus;
    return stages->recipe.spills ? able : able & ~cpus;
}

static struct choice choose(struct stages *stages, const covey_job *job, group_set allowed)
{
    group_set open = 0;
    for (int group = 0; group < stages->lane_count; group++)
        if (!stages->lanes[group].is_cpu && lane_has_room(&stages->lanes[group]))
            open |= allowed & GROUP_BIT(group);
    if (!open)
        open = allowed & stages->window.cpus ? allowed & stages->window.cpus : allowed;
    return mapper_finish.choose(stages, job, open);
}

const struct mapper mapper_affinity = {.narrow = narrow, .choose = choose};
