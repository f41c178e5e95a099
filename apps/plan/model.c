/* A round lasts until the slowest device's findings are on its host. They then cross to the other
 * ranks, are joined, and go to each GPU as a frontier. A device that has all the segments joins
 * their findings itself. */
#include "plan/model.h"
#include "common/arithmetic.h"

#include <math.h>

static struct choice choose(const struct timings *timings, size_t segment)
{
    struct choice choice = {0};
    for (enum step_kind kind = 0; kind < STEP_KINDS; kind++) {
        double least = INFINITY;
        for (enum method method = METHOD_CPU; method < METHODS; method++) {
            double time = 0;
            for (size_t size = 0; size < SIZES; size++)
                time += timings->groups[(size_t)kind * SIZES + size].steps[method][segment];
            if (device_has_method(&timings->device, kind, method) && time < least) {
                least = time;
                choice.methods[kind] = method;
            }
        }
        choice.time += least;
    }
    return choice;
}

void model_start(struct model *model, const struct profile *profile, const struct machine *machine)
{
    model->profile = profile;
    model->machine = machine;
    model->segments = profile->setup.subject.segments;
    model->effort = 0;
    for (size_t i = 0; i < machine->count; i++)
        model->kinds[i] = profile_find(profile, machine->devices[i].name);
    for (size_t kind = 0; kind < profile->kind_count; kind++)
        for (size_t segment = 0; segment < model->segments; segment++)
            model->choices[kind][segment] = choose(profile->kinds[kind], segment);
}

static void sort_by_device(struct model *model, const placement places)
{
    size_t *starts = model->starts;
    memset(starts, 0, (model->machine->count + 2) * sizeof *starts);
    for (size_t segment = 0; segment < model->segments; segment++)
        starts[places[segment] + 2]++;
    for (size_t device = 0; device < model->machine->count; device++)
        starts[device + 2] += starts[device + 1];
    for (size_t segment = 0; segment < model->segments; segment++)
        model->members[starts[places[segment] + 1]++] = segment;
}

static size_t member_count(const struct model *model, size_t device)
{
    return model->starts[device + 1] - model->starts[device];
}

static double sum_on(const struct model *model, size_t device, const double *by_segment)
{
    double sum = 0;
    for (size_t i = model->starts[device]; i < model->starts[device + 1]; i++)
        sum += by_segment[model->members[i]];
    return sum;
}

static const struct timings *timings_of(const struct model *model, size_t device)
{
    return model->profile->kinds[model->kinds[device]];
}

static size_t first_free(const double *ends, size_t cores)
{
    size_t first = 0;
    for (size_t core = 1; core < cores; core++)
        first = ends[core] < ends[first] ? core : first;
    return first;
}

/* Each step in turn goes to the core that is free first. Steps were timed alone, but in a search
 * their latencies overlap, so a round pays only one. */
static double time_steps(struct model *model, size_t device, size_t index)
{
    const struct group *group = &timings_of(model, device)->groups[index];
    size_t cores = smaller(model->machine->devices[device].cores, member_count(model, device));
    double latency = group->rounds * timings_of(model, device)->task;
    double *ends = memset(model->ends, 0, cores * sizeof *ends);
    double last = 0;
    for (size_t i = 0; i < member_count(model, device); i++) {
        size_t segment = model->members[model->starts[device] + i];
        size_t core = i < cores ? i : first_free(ends, cores);
        enum method method = model_choice(model, device, segment)->methods[group_kind(index)];
        ends[core] += fmax(group->steps[method][segment] - latency, 0);
        last = fmax(last, ends[core]);
        model->effort += i < cores ? 1 : cores;
    }
    return last + latency;
}

/* Of one group. The times are those of the slowest device. */
struct round {
    double count;
    double steps;
    double gathered; /* The steps, and bringing their findings to the host. */
    double join;
    double bytes;
    double bytes_by_rank[MOST_DEVICES];
};

static bool sends_findings(const struct model *model, size_t device)
{
    size_t members = member_count(model, device);
    return model->machine->devices[device].memory && members > 0 && members < model->segments;
}

static void add_device(struct model *model, size_t device, size_t index, struct round *round)
{
    const struct timings *timings = timings_of(model, device);
    const struct group *group = &timings->groups[index];
    double steps = time_steps(model, device, index);
    double bytes = sum_on(model, device, group->found_bytes);
    double copy =
        sends_findings(model, device) ? link_time(timings->link, group->rounds, bytes) : 0;
    round->count = fmax(round->count, group->rounds);
    round->steps = fmax(round->steps, steps);
    round->gathered = fmax(round->gathered, steps + copy);
    round->join = fmax(round->join, group->join);
    round->bytes += bytes;
    round->bytes_by_rank[model->machine->devices[device].rank] += bytes;
}

/* Until the last device has the next frontier. A rank without segments keeps nobody waiting. */
static double time_delivery(const struct model *model, const struct round *round, bool is_spread)
{
    double longest = 0;
    for (size_t device = 0; device < model->machine->count; device++) {
        double foreign = round->bytes - round->bytes_by_rank[model->machine->devices[device].rank];
        double time = 0;
        if (is_spread && member_count(model, device) > 0)
            time += link_time(model->profile->network, round->count, foreign);
        if (sends_findings(model, device))
            time += link_time(timings_of(model, device)->link, round->count, round->bytes);
        longest = fmax(longest, time);
    }
    return longest;
}

static void add_group(struct model *model, size_t index, bool is_spread, struct forecast *forecast)
{
    struct round round = {0};
    for (size_t device = 0; device < model->machine->count; device++)
        if (member_count(model, device) > 0)
            add_device(model, device, index, &round);
    forecast->steps += round.steps;
    forecast->joins += round.join;
    forecast->transfers += round.gathered - round.steps + time_delivery(model, &round, is_spread);
    model->effort += model->machine->count + MOST_DEVICES / 16;
}

struct forecast model_forecast(struct model *model, const placement places)
{
    const struct profile *profile = model->profile;
    const struct device *devices = model->machine->devices;
    sort_by_device(model, places);
    struct forecast forecast = {0};
    bool is_spread = false;
    for (size_t device = 0; device < model->machine->count; device++) {
        if (member_count(model, device) == 0)
            continue;
        is_spread |= devices[device].rank != devices[places[0]].rank;
        if (devices[device].memory == COVEY_HOST)
            continue;
        double results = sum_on(model, device, profile->result_bytes);
        double bytes = sum_on(model, device, profile->segment_bytes);
        forecast.transfers =
            fmax(forecast.transfers, link_time(timings_of(model, device)->link, 1, results));
        forecast.excess_bytes += fmax(bytes - (double)devices[device].bytes, 0);
    }
    for (size_t index = 0; index < GROUPS; index++)
        if (profile_has_group(profile, index))
            add_group(model, index, is_spread, &forecast);
    return forecast;
}
