/* Finds the devices that flags name among those that the profiles have timed. */
#include "plan/request.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_meant(const struct device *device, const char *part)
{
    if (strcasecmp(part, "cpu") == 0 || strcasecmp(part, "gpu") == 0)
        return strcasecmp(part, device->memory ? "gpu" : "cpu") == 0;
    return strcasestr(device->name, part) != NULL;
}

static outcome find_device(const struct profile *profile, const char *part, struct device *device)
{
    size_t kind = profile_find(profile, part);
    bool is_whole_name = kind < profile->kind_count;
    size_t matches = is_whole_name;
    char names[FAILURE_CAPACITY] = "";
    for (size_t i = 0; i < profile->kind_count && !is_whole_name; i++) {
        const struct device *known = &profile->kinds[i]->device;
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s'%s'", i ? ", " : "", known->name);
        matches += is_meant(known, part);
        kind = is_meant(known, part) ? i : kind;
    }
    if (matches != 1)
        return FAILURE(OUTCOME_USAGE, "--devices: '%s' names %s of the profiles' devices: %s", part,
                       matches ? "more than one" : "none", names);
    *device = profile->kinds[kind]->device;
    return OUTCOME_OK;
}

static outcome add(struct machine *machine, struct device device)
{
    if (machine->count == MOST_DEVICES)
        return FAILURE(OUTCOME_USAGE, "more than %d devices", MOST_DEVICES);
    machine->devices[machine->count++] = device;
    return OUTCOME_OK;
}

static outcome add_cores(struct machine *machine, struct device device, size_t count)
{
    if (machine_find(machine, device.rank, COVEY_HOST))
        return FAILURE(OUTCOME_USAGE, "--devices gives rank %d a CPU twice; use NAME=COUNT@RANKS",
                       device.rank);
    if (count > MOST_CORES)
        return FAILURE(OUTCOME_USAGE, "--devices: a rank has at most %d cores", MOST_CORES);
    device.cores = count;
    return add(machine, device);
}

static outcome add_gpus(struct machine *machine, struct device device, size_t count)
{
    outcome result = OUTCOME_OK;
    for (device.memory = COVEY_GPU(0); count > 0 && !result; device.memory++) {
        if (device.memory == COVEY_GPU(MOST_GPUS))
            return FAILURE(OUTCOME_USAGE, "--devices: a rank has at most %d GPUs", MOST_GPUS);
        if (!machine_find(machine, device.rank, device.memory)) {
            result = add(machine, device);
            count--;
        }
    }
    return result;
}

/* Consumes `mark` and the number after it, if the text goes on so. */
static bool take_number(const char **text, char mark, size_t *number)
{
    if (**text != mark || !isdigit((unsigned char)(*text)[1]))
        return false;
    char *end = NULL;
    *number = strtoull(*text + 1, &end, 10);
    *text = end;
    return true;
}

static outcome add_requested(const struct profile *profile, const char *flag,
                             struct machine *machine)
{
    const char *equals = strrchr(flag, '=');
    const char *rest = equals;
    size_t count = 0;
    size_t first = 0;
    size_t last = machine->ranks - 1;
    bool has_count = equals && take_number(&rest, '=', &count);
    if (has_count && take_number(&rest, '@', &first) && !take_number(&rest, '-', &last))
        last = first;
    if (!has_count || *rest || equals == flag || equals - flag >= NAME_CAPACITY || first > last)
        return FAILURE(OUTCOME_USAGE, "--devices takes NAME=COUNT[@RANK[-RANK]], not '%s'", flag);
    if (last >= machine->ranks)
        return FAILURE(OUTCOME_USAGE, "--devices '%s' is beyond --ranks %zu", flag, machine->ranks);
    char part[NAME_CAPACITY];
    snprintf(part, sizeof part, "%.*s", (int)(equals - flag), flag);
    struct device device;
    outcome result = find_device(profile, part, &device);
    for (size_t rank = first; rank <= last && count > 0 && !result; rank++) {
        device.rank = (int)rank;
        result =
            device.memory ? add_gpus(machine, device, count) : add_cores(machine, device, count);
    }
    return result;
}

static outcome repeat_ranks(const struct machine *pattern, struct machine *machine)
{
    outcome result = OUTCOME_OK;
    for (size_t rank = 0; rank < machine->ranks; rank++) {
        for (size_t i = 0; i < pattern->count && !result; i++) {
            struct device device = pattern->devices[i];
            if ((size_t)device.rank != rank % pattern->ranks)
                continue;
            device.rank = (int)rank;
            result = add(machine, device);
        }
    }
    return result;
}

/* The planner tries the first few devices alone, and those should share ranks. */
static int compare_locations(const void *left, const void *right)
{
    const struct device *one = left;
    const struct device *other = right;
    return one->rank != other->rank ? one->rank - other->rank : one->memory - other->memory;
}

outcome request_machine(const struct profile *profile, struct text_list devices, size_t ranks,
                        struct machine *machine)
{
    machine->ranks = ranks ? ranks : profile->setup.machine.ranks;
    machine->count = 0;
    if (machine->ranks > MOST_DEVICES)
        return FAILURE(OUTCOME_USAGE, "--ranks is at most %d", MOST_DEVICES);
    if (machine->ranks > 1 && profile->network.bytes_per_us == 0)
        return FAILURE(OUTCOME_USAGE,
                       "no profile has the link between ranks; add one taken on 2 ranks or more");
    outcome result = devices.count ? OUTCOME_OK : repeat_ranks(&profile->setup.machine, machine);
    for (size_t i = 0; i < devices.count && !result; i++)
        result = add_requested(profile, devices.items[i], machine);
    int empty = machine_empty_rank(machine);
    if (!result && empty != COVEY_NO_RANK)
        result = FAILURE(OUTCOME_USAGE, "--devices leaves rank %d without a device", empty);
    qsort(machine->devices, machine->count, sizeof *machine->devices, compare_locations);
    return result;
}
