/* Configured kernels go to the GPU with room that would end them first. Other jobs, and those that
 * every GPU refuses, go to the CPUs if those can run them. */
#include "policies/mapper.h"

#include <fnmatch.h>
#include <string.h>

#define HOST_BIT MEMORY_BIT(COVEY_HOST)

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

static memory_set narrow(const struct stages *stages, const covey_job *job, memory_set able)
{
    if (able == HOST_BIT || !(able & HOST_BIT))
        return able;
    if (!is_configured(stages->recipe.kernels, covey_job_kernel_name(job)))
        return HOST_BIT;
    return stages->recipe.spills ? able : able & ~HOST_BIT;
}

static struct choice choose(struct stages *stages, const covey_job *job, memory_set allowed)
{
    memory_set open = 0;
    for (covey_memory memory = COVEY_GPU(0); memory < stages->lane_count; memory++)
        if (lane_has_room(&stages->lanes[memory]))
            open |= allowed & MEMORY_BIT(memory);
    if (!open)
        open = allowed & HOST_BIT ? HOST_BIT : allowed;
    return mapper_finish.choose(stages, job, open);
}

const struct mapper mapper_affinity = {.narrow = narrow, .choose = choose};
