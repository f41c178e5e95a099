/* Rank 0 reads the plan, and every rank compares it with the whole job. */
#include "plan/follow.h"
#include "plan/survey.h"

#include <stdlib.h>

static const char THIS_RUN[] = "this run";

static int count_gpus(const struct machine *machine, int rank)
{
    int count = 0;
    while (machine_find(machine, rank, COVEY_GPU(count)))
        count++;
    return count;
}

static outcome check_ranks(const struct following *following)
{
    const struct machine *planned = &following->plan.setup.machine;
    if (planned->ranks != following->job.ranks)
        return FAILURE(OUTCOME_USAGE, "%s is for a rank count of %zu, but this run's is %zu",
                       following->name, planned->ranks, following->job.ranks);
    for (int rank = 0; rank < (int)planned->ranks; rank++) {
        int wanted = count_gpus(planned, rank);
        int found = count_gpus(&following->job, rank);
        if (wanted != found)
            return FAILURE(OUTCOME_USAGE,
                           "%s is for other devices: its count of GPUs on rank %d is %d, but this "
                           "run's is %d (see cuda.devices)",
                           following->name, rank, wanted, found);
    }
    return OUTCOME_OK;
}

static outcome check_devices(const struct following *following)
{
    const struct machine *planned = &following->plan.setup.machine;
    for (size_t i = 0; i < planned->count; i++) {
        const struct device *wanted = &planned->devices[i];
        const struct device *found = machine_find(&following->job, wanted->rank, wanted->memory);
        if (strcasecmp(wanted->name, found->name) != 0)
            return FAILURE(OUTCOME_USAGE,
                           "%s is for other devices: it has '%s' on rank %d, but this run has '%s'",
                           following->name, wanted->name, wanted->rank, found->name);
        if (wanted->cores != found->cores)
            return FAILURE(OUTCOME_USAGE,
                           "%s is for other devices: its count of cores on rank %d is %zu, but "
                           "this run's is %zu (see cpu.workers)",
                           following->name, wanted->rank, wanted->cores, found->cores);
    }
    return OUTCOME_OK;
}

outcome follow_open(const char *name, const covey_runtime *runtime, const char *algorithm,
                    struct following **following)
{
    struct following *made = *following = calloc(1, sizeof *made);
    outcome result = made ? OUTCOME_OK : OUT_OF_MEMORY();
    if (!result && job_rank() == 0)
        result = plan_read(name, &made->plan);
    result = job_agree(result);
    if (result)
        return result;
    made->name = name;
    MPI_Bcast(&made->plan, sizeof made->plan, MPI_BYTE, 0, MPI_COMM_WORLD);
    result = subject_check_algorithm(&made->plan.setup.subject, name, algorithm, THIS_RUN);
    if (!result)
        result = survey_machine(runtime, &made->job);
    if (!result)
        result = check_ranks(made);
    return result ? result : check_devices(made);
}

outcome follow_check_layout(const struct following *following, int layout_ranks)
{
    const struct plan *plan = &following->plan;
    size_t count = plan->setup.subject.segments;
    struct assignment dealt[MOST_SEGMENTS];
    search_deal(dealt, count, layout_ranks);
    for (size_t i = 0; i < count; i++)
        if (dealt[i].rank != plan->assignments[i].rank)
            return FAILURE(OUTCOME_USAGE,
                           "--layout contradicts %s, which has segment %zu on rank %d",
                           following->name, i, plan->assignments[i].rank);
    return OUTCOME_OK;
}

outcome follow_check_graph(struct following *following, const struct search *search,
                           const struct edge_list *list)
{
    const struct setup *setup = &following->plan.setup;
    struct subject subject = survey_subject(search, list);
    outcome result = subject_check(&setup->subject, following->name, &subject, THIS_RUN);
    survey_room(search, &following->job);
    for (size_t i = 0; i < setup->machine.count && !result; i++) {
        const struct device *wanted = &setup->machine.devices[i];
        const struct device *found = machine_find(&following->job, wanted->rank, wanted->memory);
        if (wanted->bytes > found->bytes)
            result = FAILURE(OUTCOME_USAGE,
                             "%s is for other devices: it puts %zu bytes on GPU %d of rank %d, "
                             "which has room for %zu (see cuda.memory)",
                             following->name, wanted->bytes, wanted->memory - COVEY_GPU(0),
                             wanted->rank, found->bytes);
    }
    return result;
}
