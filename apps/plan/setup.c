/* Reads, writes and compares the part that profiles and plans have in common. */
#include "plan/setup.h"

#include <string.h>

const struct device *machine_find(const struct machine *machine, int rank, covey_memory memory)
{
    for (size_t i = 0; i < machine->count; i++)
        if (machine->devices[i].rank == rank && machine->devices[i].memory == memory)
            return &machine->devices[i];
    return NULL;
}

int machine_empty_rank(const struct machine *machine)
{
    for (int rank = 0; rank < (int)machine->ranks; rank++)
        if (!machine_find(machine, rank, COVEY_HOST) && !machine_find(machine, rank, COVEY_GPU(0)))
            return rank;
    return COVEY_NO_RANK;
}

outcome subject_check_algorithm(const struct subject *subject, const char *name,
                                const char *algorithm, const char *other_name)
{
    if (strcmp(subject->algorithm, algorithm) == 0)
        return OUTCOME_OK;
    return FAILURE(OUTCOME_USAGE, "%s is for the algorithm %s, but %s is for %s", name,
                   subject->algorithm, other_name, algorithm);
}

outcome subject_check(const struct subject *subject, const char *name, const struct subject *other,
                      const char *other_name)
{
    outcome result = subject_check_algorithm(subject, name, other->algorithm, other_name);
    if (result)
        return result;
    if (strcmp(subject->fingerprint, other->fingerprint) != 0 ||
        subject->vertices != other->vertices || subject->edges != other->edges)
        return FAILURE(OUTCOME_USAGE,
                       "%s is for another graph: %zu vertices, %zu edges and fingerprint %s, where "
                       "%s has %zu, %zu and %s; the ids, the weights and --undirected all count",
                       name, subject->vertices, subject->edges, subject->fingerprint, other_name,
                       other->vertices, other->edges, other->fingerprint);
    if (subject->segments != other->segments)
        return FAILURE(OUTCOME_USAGE,
                       "%s has %zu segments, but %s has %zu; both need the same --segments", name,
                       subject->segments, other_name, other->segments);
    return OUTCOME_OK;
}

void location_read(struct value mapping, size_t ranks, int *rank, covey_memory *memory)
{
    *rank = (int)value_whole(value_get(mapping, "rank"), 0, ranks - 1);
    *memory = value_has(mapping, "gpu")
                  ? COVEY_GPU((int)value_whole(value_get(mapping, "gpu"), 0, MOST_GPUS - 1))
                  : COVEY_HOST;
}

json_t *location_tree(int rank, covey_memory memory)
{
    json_t *tree = json_pack("{si}", "rank", rank);
    return memory ? tree_set(tree, "gpu", json_integer(memory - COVEY_GPU(0))) : tree;
}

static void read_device(struct value item, struct machine *machine)
{
    struct device device = {.cores = 1};
    value_check_keys(item, "rank|gpu|name|bytes|cores");
    if (value_has(item, "gpu"))
        value_forbid_keys(item, "cores", "a GPU");
    else
        value_forbid_keys(item, "bytes", "a device without gpu is a CPU, and");
    location_read(item, machine->ranks, &device.rank, &device.memory);
    value_text(value_get(item, "name"), device.name, sizeof device.name);
    if (device.memory)
        device.bytes = value_whole(value_get(item, "bytes"), 0, (size_t)LARGEST_FIGURE);
    else
        device.cores = value_whole(value_get(item, "cores"), 1, MOST_CORES);
    if (machine_find(machine, device.rank, device.memory))
        value_refuse(item, "rank %d has this %s twice", device.rank, device.memory ? "GPU" : "CPU");
    if (device.memory > COVEY_GPU(0) && !machine_find(machine, device.rank, device.memory - 1))
        value_refuse(item, "a rank's GPUs must be listed in order, from 0");
    machine->devices[machine->count++] = device;
}

static void read_machine(struct value root, struct machine *machine)
{
    machine->ranks = value_whole(value_get(root, "ranks"), 1, MOST_DEVICES);
    machine->count = 0;
    struct value devices = value_get(root, "devices");
    for (size_t i = 0; i < value_length(devices, 1, MOST_DEVICES); i++)
        read_device(value_item(devices, i), machine);
    int empty = machine_empty_rank(machine);
    if (empty != COVEY_NO_RANK)
        value_refuse(devices, "rank %d has no device", empty);
}

void setup_read(struct value root, struct setup *setup)
{
    struct subject *subject = &setup->subject;
    value_word(value_get(root, "algorithm"), subject->algorithm, sizeof subject->algorithm);
    struct value graph = value_get(root, "graph");
    value_check_keys(graph, "vertices|edges|fingerprint");
    subject->vertices = value_whole(value_get(graph, "vertices"), 1, INT32_MAX);
    subject->edges = value_whole(value_get(graph, "edges"), 0, (size_t)LARGEST_FIGURE);
    value_word(value_get(graph, "fingerprint"), subject->fingerprint, sizeof subject->fingerprint);
    subject->segments = value_whole(value_get(root, "segments"), 1, MOST_SEGMENTS);
    read_machine(root, &setup->machine);
}

static json_t *device_tree(const struct device *device)
{
    json_t *tree = location_tree(device->rank, device->memory);
    tree = tree_set(tree, "name", json_string(device->name));
    return device->memory ? tree_set(tree, "bytes", json_integer((json_int_t)device->bytes))
                          : tree_set(tree, "cores", json_integer((json_int_t)device->cores));
}

json_t *setup_tree(const struct setup *setup, const char *version_key, int version)
{
    const struct subject *subject = &setup->subject;
    json_t *devices = json_array();
    for (size_t i = 0; i < setup->machine.count; i++)
        devices = tree_append(devices, device_tree(&setup->machine.devices[i]));
    return json_pack("{si ss s{sI sI ss} si si so}", version_key, version, "algorithm",
                     subject->algorithm, "graph", "vertices", (json_int_t)subject->vertices,
                     "edges", (json_int_t)subject->edges, "fingerprint", subject->fingerprint,
                     "segments", (int)subject->segments, "ranks", (int)setup->machine.ranks,
                     "devices", devices);
}
