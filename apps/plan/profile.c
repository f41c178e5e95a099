/* Reads, merges and writes profiles. */
#include "plan/profile.h"

#include <math.h>
#include <stdlib.h>

enum { VERSION = 1 };
#define VERSION_KEY "covey_profile_version"

static const char *const method_keys[METHODS] = {NULL, "cpu_us", "thread_us", "warp_us",
                                                 "block_us"};

static const double SLOWEST_LINK = 0.001;

bool device_has_method(const struct device *device, enum step_kind kind, enum method method)
{
    if (device->memory == COVEY_HOST)
        return method == METHOD_CPU;
    return kind == STEP_START ? method == METHOD_THREAD : method >= METHOD_THREAD;
}

size_t profile_find(const struct profile *profile, const char *name)
{
    size_t kind = 0;
    while (kind < profile->kind_count && strcasecmp(profile->kinds[kind]->device.name, name) != 0)
        kind++;
    return kind;
}

bool profile_has_group(const struct profile *profile, size_t index)
{
    for (size_t kind = 0; kind < profile->kind_count; kind++)
        if (profile->kinds[kind]->groups[index].rounds > 0)
            return true;
    return false;
}

static outcome refuse_kinds(void)
{
    return FAILURE(OUTCOME_USAGE, "more than %d kinds of device", MOST_KINDS);
}

static bool is_one_too_many(const struct profile *profile, const struct device *device)
{
    return profile_find(profile, device->name) == MOST_KINDS;
}

static outcome add_kind(struct profile *profile, const struct device *device)
{
    if (profile_find(profile, device->name) < profile->kind_count)
        return OUTCOME_OK;
    struct timings *timings = calloc(1, sizeof *timings);
    if (!timings)
        return OUT_OF_MEMORY();
    timings->device = *device;
    profile->kinds[profile->kind_count++] = timings;
    return OUTCOME_OK;
}

outcome profile_add_kinds(struct profile *profile)
{
    const struct machine *machine = &profile->setup.machine;
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < machine->count && !result; i++)
        result = is_one_too_many(profile, &machine->devices[i])
                     ? refuse_kinds()
                     : add_kind(profile, &machine->devices[i]);
    return result;
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; profile && i < profile->kind_count; i++)
        free(profile->kinds[i]);
    free(profile);
}

static double read_figure(struct value mapping, const char *key)
{
    return value_number(value_get(mapping, key), 0, LARGEST_FIGURE);
}

static void read_row(struct value list, size_t segments, double *row)
{
    for (size_t i = 0; i < value_length(list, segments, segments); i++)
        row[i] = value_number(value_item(list, i), 0, LARGEST_FIGURE);
}

static struct link read_link(struct value link)
{
    value_check_keys(link, "latency_us|mb_per_s");
    double latency = read_figure(link, "latency_us");
    return (struct link){latency,
                         value_number(value_get(link, "mb_per_s"), SLOWEST_LINK, LARGEST_FIGURE)};
}

static void read_group(struct value item, size_t segments, struct timings *timings)
{
    value_check_keys(item,
                     "step|size|rounds|join_us|found_bytes|cpu_us|thread_us|warp_us|block_us");
    enum step_kind kind = (enum step_kind)value_choice(value_get(item, "step"), "start|push|pull");
    for (enum method method = METHOD_CPU; method < METHODS; method++)
        if (!device_has_method(&timings->device, kind, method))
            value_forbid_keys(item, method_keys[method], "this step on this device");
    size_t size = value_whole(value_get(item, "size"), 0, SIZES - 1);
    struct group *group = &timings->groups[(size_t)kind * SIZES + size];
    if (group->rounds > 0)
        value_refuse(item, "this device has a group of this step and size already");
    group->rounds = value_number(value_get(item, "rounds"), 0.001, LARGEST_FIGURE);
    group->join = read_figure(item, "join_us");
    read_row(value_get(item, "found_bytes"), segments, group->found_bytes);
    for (enum method method = METHOD_CPU; method < METHODS; method++)
        if (device_has_method(&timings->device, kind, method))
            read_row(value_get(item, method_keys[method]), segments, group->steps[method]);
}

/* `is_read` goes by kind. */
static void read_timings(struct value item, struct profile *profile, bool *is_read)
{
    value_check_keys(item, "device|task_us|link|groups");
    char name[NAME_CAPACITY];
    value_text(value_get(item, "device"), name, sizeof name);
    size_t kind = profile_find(profile, name);
    if (kind == profile->kind_count || is_read[kind]) {
        value_refuse(item, "'%s' is %s", name,
                     kind == profile->kind_count ? "not among the devices" : "timed twice");
        return;
    }
    is_read[kind] = true;
    struct timings *timings = profile->kinds[kind];
    timings->task = read_figure(item, "task_us");
    if (timings->device.memory)
        timings->link = read_link(value_get(item, "link"));
    else
        value_forbid_keys(item, "link", "a CPU");
    struct value groups = value_get(item, "groups");
    for (size_t i = 0; i < value_length(groups, 1, GROUPS); i++)
        read_group(value_item(groups, i), profile->setup.subject.segments, timings);
}

static void read_kinds(struct value root, struct profile *profile)
{
    const struct machine *machine = &profile->setup.machine;
    struct value devices = value_get(root, "devices");
    for (size_t i = 0; i < machine->count && !root.document->result; i++) {
        if (is_one_too_many(profile, &machine->devices[i]))
            value_refuse(value_item(devices, i), "more than %d kinds of device", MOST_KINDS);
        else
            root.document->result = add_kind(profile, &machine->devices[i]);
    }
    for (size_t i = 0; i < machine->count && !root.document->result; i++) {
        const struct device *device = &machine->devices[i];
        if (!profile->kinds[profile_find(profile, device->name)]->device.memory != !device->memory)
            value_refuse(value_item(devices, i), "'%s' is both a CPU and a GPU", device->name);
    }
    bool is_read[MOST_KINDS] = {0};
    struct value timings = value_get(root, "timings");
    for (size_t i = 0; i < value_length(timings, 1, MOST_KINDS); i++)
        read_timings(value_item(timings, i), profile, is_read);
    for (size_t i = 0; i < profile->kind_count; i++)
        if (!is_read[i])
            value_refuse(timings, "'%s' has no timings", profile->kinds[i]->device.name);
}

static outcome read_file(const char *name, struct profile **result)
{
    struct profile *profile = *result = calloc(1, sizeof *profile);
    if (!profile)
        return OUT_OF_MEMORY();
    struct document document;
    struct value root = document_open(&document, name, VERSION_KEY, VERSION);
    value_check_keys(root, VERSION_KEY "|" SETUP_KEYS
                                       "|sources|network|timings|segment_bytes|result_bytes");
    setup_read(root, &profile->setup);
    value_text(value_get(root, "sources"), profile->sources, sizeof profile->sources);
    if (profile->setup.machine.ranks > 1 || value_has(root, "network"))
        profile->network = read_link(value_get(root, "network"));
    read_kinds(root, profile);
    size_t segments = profile->setup.subject.segments;
    read_row(value_get(root, "segment_bytes"), segments, profile->segment_bytes);
    read_row(value_get(root, "result_bytes"), segments, profile->result_bytes);
    return document_close(&document);
}

static outcome merge(struct profile *first, const char *first_name, struct profile *other,
                     const char *name)
{
    outcome result = subject_check(&other->setup.subject, name, &first->setup.subject, first_name);
    if (result)
        return result;
    if (strcmp(other->sources, first->sources) != 0)
        return FAILURE(OUTCOME_USAGE,
                       "%s has other sources than %s; take profiles with the same --source", name,
                       first_name);
    if (first->network.bytes_per_us == 0)
        first->network = other->network;
    for (size_t i = 0; i < other->kind_count; i++) {
        if (profile_find(first, other->kinds[i]->device.name) < first->kind_count)
            continue;
        if (first->kind_count == MOST_KINDS)
            return refuse_kinds();
        first->kinds[first->kind_count++] = other->kinds[i];
        other->kinds[i] = NULL;
    }
    return OUTCOME_OK;
}

outcome profile_read(const char *const *names, size_t count, struct profile **profile)
{
    outcome result = read_file(names[0], profile);
    for (size_t i = 1; i < count && !result; i++) {
        struct profile *other = NULL;
        result = read_file(names[i], &other);
        if (!result)
            result = merge(*profile, names[0], other, names[i]);
        profile_free(other);
    }
    return result;
}

static json_t *figure_tree(double figure)
{
    return json_real(round(figure * 1000) / 1000);
}

static json_t *row_tree(const double *row, size_t segments)
{
    json_t *list = json_array();
    for (size_t i = 0; i < segments; i++)
        list = tree_append(list, figure_tree(row[i]));
    return list;
}

static json_t *link_tree(struct link link)
{
    return json_pack("{so so}", "latency_us", figure_tree(link.latency), "mb_per_s",
                     figure_tree(fmax(link.bytes_per_us, SLOWEST_LINK)));
}

static json_t *group_tree(const struct timings *timings, size_t index, size_t segments)
{
    const struct group *group = &timings->groups[index];
    json_t *tree = json_pack(
        "{ss si so so so}", "step", step_name(group_kind(index)), "size", (int)(index % SIZES),
        "rounds", figure_tree(fmax(group->rounds, 0.001)), "join_us", figure_tree(group->join),
        "found_bytes", row_tree(group->found_bytes, segments));
    for (enum method method = METHOD_CPU; method < METHODS; method++)
        if (device_has_method(&timings->device, group_kind(index), method))
            tree = tree_set(tree, method_keys[method], row_tree(group->steps[method], segments));
    return tree;
}

static json_t *timings_tree(const struct timings *timings, size_t segments)
{
    json_t *tree =
        json_pack("{ss so}", "device", timings->device.name, "task_us", figure_tree(timings->task));
    if (timings->device.memory)
        tree = tree_set(tree, "link", link_tree(timings->link));
    json_t *groups = json_array();
    for (size_t i = 0; i < GROUPS; i++)
        if (timings->groups[i].rounds > 0)
            groups = tree_append(groups, group_tree(timings, i, segments));
    return tree_set(tree, "groups", groups);
}

/* Lists of a known length come last, so that a truncated file is never valid. */
outcome profile_save(const struct profile *profile, const char *name)
{
    size_t segments = profile->setup.subject.segments;
    json_t *tree = setup_tree(&profile->setup, VERSION_KEY, VERSION);
    tree = tree_set(tree, "sources", json_string(profile->sources));
    if (profile->setup.machine.ranks > 1)
        tree = tree_set(tree, "network", link_tree(profile->network));
    json_t *timings = json_array();
    for (size_t i = 0; i < profile->kind_count; i++)
        timings = tree_append(timings, timings_tree(profile->kinds[i], segments));
    tree = tree_set(tree, "timings", timings);
    tree = tree_set(tree, "segment_bytes", row_tree(profile->segment_bytes, segments));
    tree = tree_set(tree, "result_bytes", row_tree(profile->result_bytes, segments));
    return document_save(name, tree);
}
