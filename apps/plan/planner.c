/* Deals the segments greedily, and then moves and swaps them while that helps. Transfers make a
 * device cost the same with one segment as with many, which no single move can overcome. So there
 * are several starts, each on another subset of the devices. */
#include "plan/planner.h"
#include "common/arithmetic.h"

#include <math.h>
#include <stdlib.h>

/* In the model's effort: for each start, and for the best of them. The latter is a few seconds. */
enum { FIRST_EFFORT = 1 << 23, LAST_EFFORT = 1 << 29 };

struct candidate {
    placement places;
    struct forecast forecast;
};

struct planner {
    struct model model;
    size_t turns[MOST_SEGMENTS]; /* The segments, in the order in which they are dealt. */
    struct candidate best;
};

static bool is_better(struct forecast one, struct forecast other)
{
    /* Sums in another order differ in their last bits. */
    const double margin = 1 - 1e-9;
    if (one.excess_bytes != other.excess_bytes)
        return one.excess_bytes < other.excess_bytes;
    return forecast_time(one) < margin * forecast_time(other);
}

static int compare_by_falling_key(const void *left, const void *right, void *context)
{
    const double *keys = context;
    size_t one = *(const size_t *)left;
    size_t other = *(const size_t *)right;
    if (keys[one] != keys[other])
        return keys[one] < keys[other] ? 1 : -1;
    return (one > other) - (one < other);
}

/* Longest first balances well. By time for each byte, a GPU's room takes the most work. */
static void sort_turns(struct planner *planner, bool is_by_density)
{
    const struct model *model = &planner->model;
    double keys[MOST_SEGMENTS];
    for (size_t i = 0; i < model->segments; i++) {
        planner->turns[i] = i;
        keys[i] = model_choice(model, 0, i)->time;
        keys[i] /= is_by_density ? model->profile->segment_bytes[i] + 1 : 1;
    }
    qsort_r(planner->turns, model->segments, sizeof(size_t), compare_by_falling_key, keys);
}

/* Each segment goes where it would end first: on a favourite with room, else on any with room. */
static void deal(const struct planner *planner, const bool *is_favourite, placement places)
{
    const struct model *model = &planner->model;
    double times[MOST_DEVICES] = {0};
    double bytes[MOST_DEVICES] = {0};
    for (size_t turn = 0; turn < model->segments; turn++) {
        size_t segment = planner->turns[turn];
        double needed = model->profile->segment_bytes[segment];
        int best_merit = -1;
        double best_end = 0;
        places[segment] = 0;
        for (size_t i = 0; i < model->machine->count; i++) {
            const struct device *device = &model->machine->devices[i];
            bool has_room = !device->memory || bytes[i] + needed <= (double)device->bytes;
            int merit = 2 * has_room + is_favourite[i];
            double end = times[i] + model_choice(model, i, segment)->time / (double)device->cores;
            if (merit > best_merit || (merit == best_merit && end < best_end)) {
                best_merit = merit;
                best_end = end;
                places[segment] = (uint16_t)i;
            }
        }
        times[places[segment]] = best_end;
        bytes[places[segment]] += needed;
    }
}

/* If it helps, sends `segment` to `device`, and `other` (maybe the same) to where it was. */
static bool try_change(struct model *model, struct candidate *candidate, size_t segment,
                       uint16_t device, size_t other)
{
    uint16_t *places = candidate->places;
    uint16_t home = places[segment];
    if (home == device)
        return false;
    places[other] = home;
    places[segment] = device;
    struct forecast forecast = model_forecast(model, places);
    if (is_better(forecast, candidate->forecast)) {
        candidate->forecast = forecast;
        return true;
    }
    places[other] = device;
    places[segment] = home;
    return false;
}

static void improve(struct model *model, struct candidate *candidate, size_t effort)
{
    size_t limit = model->effort + effort;
    for (bool has_changed = true; has_changed && model->effort < limit;) {
        has_changed = false;
        for (size_t i = 0; i < model->segments; i++)
            for (size_t device = 0; device < model->machine->count && model->effort < limit;
                 device++)
                has_changed |= try_change(model, candidate, i, (uint16_t)device, i);
        for (size_t i = 0; i < model->segments; i++)
            for (size_t other = 0; other < i && model->effort < limit; other++)
                has_changed |= try_change(model, candidate, i, candidate->places[other], other);
    }
}

/* From the first 1, 2, 4 and so on of the devices whose kinds have a bit in `kinds`. */
static void start_from(struct planner *planner, unsigned kinds)
{
    struct model *model = &planner->model;
    bool is_favourite[MOST_DEVICES] = {0};
    size_t next = 0;
    for (size_t count = 0;;) {
        size_t before = count;
        for (; next < model->machine->count && count < larger(2 * before, 1); next++) {
            is_favourite[next] = kinds >> model->kinds[next] & 1;
            count += is_favourite[next];
        }
        if (count == before)
            return;
        struct candidate candidate = {0};
        deal(planner, is_favourite, candidate.places);
        candidate.forecast = model_forecast(model, candidate.places);
        improve(model, &candidate, FIRST_EFFORT);
        if (is_better(candidate.forecast, planner->best.forecast))
            planner->best = candidate;
    }
}

static void try_starts(struct planner *planner)
{
    const struct profile *profile = planner->model.profile;
    unsigned gpus = 0;
    for (size_t kind = 0; kind < profile->kind_count; kind++) {
        start_from(planner, 1U << kind);
        gpus |= profile->kinds[kind]->device.memory ? 1U << kind : 0;
    }
    start_from(planner, gpus);
    start_from(planner, ~0U);
}

static void find_best(struct planner *planner)
{
    planner->best.forecast.excess_bytes = INFINITY;
    sort_turns(planner, false);
    try_starts(planner);
    sort_turns(planner, true);
    try_starts(planner);
    improve(&planner->model, &planner->best, LAST_EFFORT);
}

static bool has_pulls(const struct profile *profile)
{
    for (size_t group = 0; group < GROUPS; group++)
        if (group_kind(group) == STEP_PULL && profile_has_group(profile, group))
            return true;
    return false;
}

static void write_down(const struct planner *planner, struct plan *plan)
{
    const struct profile *profile = planner->model.profile;
    struct machine *machine = &plan->setup.machine;
    plan->setup.subject = profile->setup.subject;
    plan->predicted = forecast_time(planner->best.forecast);
    plan->has_pulls = has_pulls(profile);
    for (size_t i = 0; i < machine->count; i++)
        machine->devices[i].bytes = 0;
    for (size_t segment = 0; segment < planner->model.segments; segment++) {
        size_t place = planner->best.places[segment];
        struct device *device = &machine->devices[place];
        struct assignment *assignment = &plan->assignments[segment];
        *assignment = (struct assignment){.rank = device->rank, .device = device->memory};
        memcpy(assignment->methods, model_choice(&planner->model, place, segment)->methods,
               sizeof assignment->methods);
        device->bytes += device->memory ? (size_t)profile->segment_bytes[segment] : 0;
    }
}

outcome planner_run(const struct profile *profile, struct plan *plan, struct forecast *forecast)
{
    struct planner *planner = calloc(1, sizeof *planner);
    if (!planner)
        return OUT_OF_MEMORY();
    model_start(&planner->model, profile, &plan->setup.machine);
    find_best(planner);
    write_down(planner, plan);
    *forecast = planner->best.forecast;
    free(planner);
    if (forecast->excess_bytes > 0)
        return FAILURE(OUTCOME_USAGE,
                       "the segments need %.0f bytes more than these GPUs have room for; add a GPU "
                       "or a CPU to --devices",
                       forecast->excess_bytes);
    return OUTCOME_OK;
}
