/* Finds each rank's settings, cores and GPUs. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

struct config_file {
    char *name;
    char *text;
    uint64_t sizes[2]; /* Of the name with its zero, or 0 without a file; and of the text. */
};

static covey_status check_options(covey_options *options, const covey_options *given)
{
    covey_status status = read_options(options, sizeof *options, given, "covey_options");
    for (size_t i = 0; !status && i < options->setting_count; i++)
        if (!options->settings || !options->settings[i])
            status = FAIL(COVEY_ERROR_ARGUMENT, "covey_options.settings[%zu] is NULL", i);
    return status;
}

static covey_status read_file(const covey_options *options, struct config_file *file)
{
    const char *name = options->config ? options->config : getenv("COVEY_CONFIG");
    if (!name || !name[0])
        return COVEY_OK;
    size_t size = 0;
    covey_status status = settings_read_file(name, &file->text, &size);
    if (status)
        return status;
    file->name = strdup(name);
    file->sizes[0] = strlen(name) + 1;
    file->sizes[1] = size;
    return COVEY_OK;
}

static covey_status broadcast_file(MPI_Comm comm, int rank, struct config_file *file)
{
    MPI_Bcast(file->sizes, 2, MPI_UINT64_T, 0, comm);
    if (file->sizes[0] == 0)
        return COVEY_OK;
    if (rank != 0) {
        file->name = malloc(file->sizes[0]);
        file->text = calloc(file->sizes[1] + 1, 1);
    }
    covey_status status = runtime_agree(
        comm, file->name && file->text ? COVEY_OK
                                       : FAIL(COVEY_ERROR_MEMORY, "no memory for the config file"));
    if (status)
        return status;
    MPI_Bcast(file->name, (int)file->sizes[0], MPI_CHAR, 0, comm);
    MPI_Bcast(file->text, (int)file->sizes[1], MPI_CHAR, 0, comm);
    return COVEY_OK;
}

covey_status configure_settings(covey_runtime *runtime, const covey_options *given,
                                covey_options *options)
{
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int host_length;
    struct settings_sources sources = {.host = host};
    MPI_Get_processor_name(host, &host_length);
    MPI_Comm_rank(runtime->comm, &sources.rank);
    MPI_Comm_size(runtime->comm, &sources.rank_count);

    struct config_file file = {0};
    covey_status status = check_options(options, given);
    if (!status && sources.rank == 0)
        status = read_file(options, &file);
    status = runtime_agree(runtime->comm, status);
    if (!status)
        status = broadcast_file(runtime->comm, sources.rank, &file);
    if (!status) {
        sources.file_name = file.name;
        sources.file_text = file.text;
        sources.file_size = file.sizes[1];
        sources.overrides = options->settings;
        sources.override_count = options->setting_count;
        trial_receive(runtime, &sources);
        status = runtime_agree(runtime->comm, settings_resolve(&sources, &runtime->settings));
    }
    free(file.name);
    free(file.text);
    return status;
}

static covey_status make_claim(covey_runtime *runtime, const struct device_driver *driver,
                               struct claim *claim)
{
    const struct settings *settings = &runtime->settings;
    MPI_Comm_rank(runtime->comm, &claim->rank);
    claim->workers = (int)settings->cpu.workers;
    claim->devices = (int)settings->cuda.devices;
    claim->bind = settings->cpu.bind;
    /* Listing starts the GPU's driver, which is slow. */
    if (claim->devices != 0)
        claim->visible_count = driver->list(claim->visible);
    if (claim->devices > 0 && claim->visible_count == 0)
        return FAIL(COVEY_ERROR_SETTING, "cuda.devices is %d, but rank %d sees no GPU: %s",
                    claim->devices, claim->rank, covey_error());
    memcpy(runtime->identities, claim->visible, sizeof runtime->identities);
    return COVEY_OK;
}

/* Collective on the host, whose ranks must all see the same topology. */
static covey_status probe_host(covey_runtime *runtime, MPI_Comm host, struct claim *claim)
{
    int has_pci = claim->visible_count > 0 && claim->visible[0].bus_id[0];
    MPI_Allreduce(MPI_IN_PLACE, &has_pci, 1, MPI_INT, MPI_LOR, host);
    hwloc_topology_t topology;
    covey_status status = placement_load_topology(has_pci, &topology);
    if (status)
        return status;
    runtime->topology = topology;
    return placement_probe(topology, claim);
}

covey_status configure_placement(covey_runtime *runtime, const struct device_driver *driver)
{
    MPI_Comm host;
    int self;
    int count;
    MPI_Comm_split_type(runtime->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &self);
    MPI_Comm_size(host, &count);
    struct claim *claims = calloc((size_t)count, sizeof *claims);
    covey_status status =
        claims ? make_claim(runtime, driver, &claims[self])
               : (covey_status)FAIL(COVEY_ERROR_MEMORY, "no memory to place %d ranks", count);
    status = runtime_agree(runtime->comm, status);
    if (!status && claims)
        status = runtime_agree(runtime->comm, probe_host(runtime, host, &claims[self]));
    if (!status) {
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, claims, sizeof *claims, MPI_BYTE, host);
        status = runtime_agree(runtime->comm, placement_decide(runtime->topology, claims, count,
                                                               self, &runtime->placement));
    }
    free(claims);
    MPI_Comm_free(&host);
    if (status)
        return status;
    /* Hosts tend to be alike, and one warning is enough. */
    int rank;
    MPI_Comm_rank(runtime->comm, &rank);
    int first = runtime->placement.warning[0] ? rank : INT32_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, runtime->comm);
    if (first == rank)
        warn("%s", runtime->placement.warning);
    trial_begin(runtime);
    return COVEY_OK;
}
