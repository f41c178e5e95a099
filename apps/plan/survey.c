/* Names the job's hardware, and takes the graph's fingerprint. */
#include "plan/survey.h"
#include "common/random.h"

#include <hwloc.h>
#include <inttypes.h>
#include <math.h>
#include <sys/utsname.h>

/* Covey calls every CPU worker "CPU". Where hwloc knows no model, the architecture stands in. */
static outcome name_processor(char name[NAME_CAPACITY])
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return OUT_OF_MEMORY();
    const char *model = NULL;
    hwloc_obj_t object = hwloc_topology_load(topology) == 0
                             ? hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0)
                             : NULL;
    for (; object && !model; object = object->parent)
        model = hwloc_obj_get_info_by_name(object, "CPUModel");
    struct utsname system = {0};
    uname(&system);
    snprintf(name, NAME_CAPACITY, "%s", model && *model ? model : system.machine);
    hwloc_topology_destroy(topology);
    return OUTCOME_OK;
}

static outcome describe_own(const covey_runtime *runtime, struct device *devices, int count)
{
    int cores = covey_worker_count(runtime, COVEY_KIND_CPU);
    devices[0] = (struct device){.rank = job_rank(), .cores = (size_t)cores};
    for (int i = 1; i < count; i++) {
        const covey_worker *gpu = covey_worker_at(runtime, cores + i - 1);
        devices[i] = (struct device){
            .rank = job_rank(), .memory = gpu->memory, .cores = 1, .bytes = gpu->memory_bytes};
        snprintf(devices[i].name, NAME_CAPACITY, "%s", gpu->name);
    }
    return name_processor(devices[0].name);
}

outcome survey_machine(const covey_runtime *runtime, struct machine *machine)
{
    int own = 1 + covey_worker_count(runtime, COVEY_KIND_GPU);
    int end = 0;
    int total = 0;
    MPI_Scan(&own, &end, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&own, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (total > MOST_DEVICES)
        return FAILURE(OUTCOME_USAGE,
                       "profiles and plans are for at most %d ranks and GPUs together",
                       MOST_DEVICES);
    machine->ranks = (size_t)job_rank_count();
    machine->count = (size_t)total;
    size_t bytes = machine->count * sizeof *machine->devices;
    memset(machine->devices, 0, bytes);
    outcome result = describe_own(runtime, &machine->devices[end - own], own);
    MPI_Allreduce(MPI_IN_PLACE, machine->devices, (int)bytes, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    return job_agree(result);
}

void survey_room(const struct search *search, struct machine *machine)
{
    for (struct device *device = machine->devices; device < machine->devices + machine->count;
         device++)
        if (device->memory)
            device->bytes = (size_t)fmax(search_gpu_room(search, device->bytes), 0);
}

static uint64_t hash_edge(const struct edge_list *list, size_t index)
{
    struct edge edge = list->edges[index];
    if (list->is_undirected && edge.from > edge.to)
        edge = (struct edge){edge.to, edge.from};
    /* Adding zero makes a negative zero a plain one. */
    double weight = edge_list_weight(list, index) + 0.0;
    uint64_t hash = 0;
    memcpy(&hash, &weight, sizeof hash);
    hash = random_bits(hash, list->is_undirected);
    hash = random_bits(hash, edge_list_id(list, edge.from));
    return random_bits(hash, edge_list_id(list, edge.to));
}

struct subject survey_subject(const struct search *search, const struct edge_list *list)
{
    /* A sum depends neither on the order of the edges nor on which rank has them. */
    uint64_t sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += hash_edge(list, i);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    struct subject subject = {
        .vertices = list->vertices, .edges = list->total, .segments = search->order.segment_count};
    snprintf(subject.algorithm, sizeof subject.algorithm, "%s", search->algorithm->name);
    snprintf(subject.fingerprint, sizeof subject.fingerprint, "%016" PRIx64, sum);
    return subject;
}
