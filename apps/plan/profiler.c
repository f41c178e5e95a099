/* For each kind of device the segments are built anew, dealt over the ranks that have that kind. So
 * every segment is timed on every kind, wherever it is. */
#include "plan/profiler.h"
#include "common/progress.h"
#include "plan/links.h"
#include "plan/stopwatch.h"
#include "plan/survey.h"

#include <stdlib.h>

struct profiler {
    const struct trial *trial;
    struct profile *profile;
    struct assignment assignments[MOST_SEGMENTS];
};

/* To one device of each rank, so that findings need not pass between a rank's devices. */
static void deal_to_kind(struct profiler *profiler, const char *name)
{
    const struct setup *setup = &profiler->profile->setup;
    const struct device *chosen[MOST_DEVICES];
    int count = 0;
    for (size_t i = 0; i < setup->machine.count; i++) {
        const struct device *device = &setup->machine.devices[i];
        if (strcasecmp(device->name, name) == 0 &&
            (!count || chosen[count - 1]->rank != device->rank))
            chosen[count++] = device;
    }
    search_deal(profiler->assignments, setup->subject.segments, count);
    for (size_t i = 0; i < setup->subject.segments; i++) {
        const struct device *device = chosen[profiler->assignments[i].rank];
        /* With a CPU's methods, building copies nothing to GPUs that may lack the room. */
        profiler->assignments[i] =
            (struct assignment){device->rank, device->memory, {METHOD_CPU, METHOD_CPU, METHOD_CPU}};
    }
}

static outcome weigh_segments(struct profile *profile, const struct search *search)
{
    size_t count = search->order.segment_count;
    for (size_t i = 0; i < count; i++) {
        const struct segment *segment = &search->segments[i];
        bool is_own = segment->assignment.rank == job_rank();
        profile->segment_bytes[i] = is_own ? search_segment_bytes(search, &segment->shape) : 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, profile->segment_bytes, (int)count, MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    for (size_t i = 0; i < count; i++) {
        const struct assignment *assignment = &search->segments[i].assignment;
        const struct device *device =
            machine_find(&profile->setup.machine, assignment->rank, assignment->device);
        if (device->memory && profile->segment_bytes[i] > (double)device->bytes)
            return FAILURE(OUTCOME_USAGE,
                           "--profile: segment %zu needs %.0f bytes, but '%s' has room for %zu; "
                           "raise --segments or cuda.memory",
                           i, profile->segment_bytes[i], device->name, device->bytes);
    }
    return OUTCOME_OK;
}

/* After a search, since how much of a state is in use depends on it. */
static outcome weigh_results(struct profile *profile, const struct search *search)
{
    size_t count = search->order.segment_count;
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < count && !status; i++) {
        profile->result_bytes[i] = 0;
        if (search->segments[i].assignment.rank == job_rank())
            status = stopwatch_add_bytes(search->segments[i].state, &profile->result_bytes[i]);
    }
    MPI_Allreduce(MPI_IN_PLACE, profile->result_bytes, (int)count, MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return job_agree(covey_outcome(status));
}

/* A built search is freed only with its runtime. */
static outcome renew_runtime(struct app *app, outcome so_far)
{
    outcome result = app_close(app, so_far);
    return result ? result : app_open(app);
}

static outcome time_kind(struct profiler *profiler, struct timings *timings)
{
    struct trial trial = *profiler->trial;
    struct search search = *trial.search;
    trial.search = &search;
    search.runtime = trial.app->runtime;
    deal_to_kind(profiler, timings->device.name);
    progress_show("building for the profile");
    outcome result = search_build(&search, trial.list, profiler->assignments);
    if (!result)
        result = weigh_segments(profiler->profile, &search);
    if (!result)
        result = stopwatch_time_steps(&trial, timings);
    if (!result)
        result = weigh_results(profiler->profile, &search);
    /* The order is only borrowed. */
    search.order = (struct order){0};
    search_free(&search);
    return renew_runtime(trial.app, result);
}

static outcome describe(const struct trial *trial, struct profile *profile)
{
    profile->setup.subject = survey_subject(trial->search, trial->list);
    trial_name_sources(trial, profile->sources);
    if (profile->setup.subject.segments > MOST_SEGMENTS)
        return FAILURE(OUTCOME_USAGE, "--profile is for at most %d segments; see --segments",
                       MOST_SEGMENTS);
    outcome result = survey_machine(trial->app->runtime, &profile->setup.machine);
    if (result)
        return result;
    survey_room(trial->search, &profile->setup.machine);
    return job_agree(profile_add_kinds(profile));
}

outcome profiler_run(const struct trial *trial, const char *name)
{
    struct profile *profile = calloc(1, sizeof *profile);
    struct profiler profiler = {.trial = trial, .profile = profile};
    outcome result = job_agree(profile ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = describe(trial, profile);
    progress_show("profiling the links");
    if (!result)
        result = renew_runtime(trial->app, links_measure(trial->app, profile));
    for (size_t i = 0; !result && i < profile->kind_count; i++)
        result = time_kind(&profiler, profile->kinds[i]);
    if (!result)
        result = job_agree(job_rank() == 0 ? profile_save(profile, name) : OUTCOME_OK);
    profile_free(profile);
    return result;
}
