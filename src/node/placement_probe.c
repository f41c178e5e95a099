/* Asking the system what the host looks like, and what of it the calling process may use. */
#include "node/placement.h"
#include "node/placement_quota.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

/* Naming a component that this hwloc lacks fails, harmlessly. */
static void skip_component(hwloc_topology_t topology, const char *name)
{
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, name);
}

static bool system_describes_cores(void)
{
    glob_t found;
    bool has_match = glob("/sys/devices/system/cpu/cpu*/topology/thread_siblings", GLOB_NOSORT,
                          NULL, &found) == 0;
    globfree(&found);
    return has_match;
}

static void limit_discovery(hwloc_topology_t topology, bool has_pci)
{
    /* "x86" binds the caller to each core in turn, "pci" reads a database of names, and the rest
     * start GPU drivers. Linux's own files give the cores and the PCI tree. */
    static const char *const slow[] = {"x86",    "pci", "cuda", "nvml",
                                       "opencl", "gl",  "rsmi", "levelzero"};
    for (size_t i = 0; i < sizeof slow / sizeof *slow; i++)
        skip_component(topology, slow[i]);
    /* In such a sandbox hwloc would complain on standard error, then count processors anyway. */
    if (!system_describes_cores())
        skip_component(topology, "linux");
    if (has_pci)
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                       HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
}

covey_status placement_load_topology(bool has_pci, hwloc_topology_t *topology)
{
    hwloc_topology_t loaded = NULL;
    if (hwloc_topology_init(&loaded))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the host's topology");
    limit_discovery(loaded, has_pci);
    if (hwloc_topology_load(loaded)) {
        set_error("hwloc cannot describe this host: %s", strerror(errno));
        hwloc_topology_destroy(loaded);
        return COVEY_ERROR_SYSTEM;
    }
    *topology = loaded;
    return COVEY_OK;
}

/* The process's binding is the union of its threads', so it survives an OpenMP runtime's pinning of
 * the calling thread. Without /proc only that thread's can be read. */
static bool read_binding(hwloc_topology_t topology, hwloc_bitmap_t binding)
{
    return hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_PROCESS) == 0 ||
           hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_THREAD) == 0;
}

covey_status placement_probe(hwloc_topology_t topology, struct claim *claim)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    if (!binding)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for the process's binding");
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
    bool is_known = read_binding(topology, binding) &&
                    hwloc_bitmap_and(binding, binding, allowed) == 0 &&
                    !hwloc_bitmap_iszero(binding);
    hwloc_bitmap_to_ulongs(is_known ? binding : allowed, sizeof claim->cpus / sizeof *claim->cpus,
                           claim->cpus);
    hwloc_bitmap_free(binding);
    /* This machine's quota says nothing about a synthetic one. */
    struct quota quota =
        hwloc_topology_is_thissystem(topology) ? quota_read("") : (struct quota){0};
    claim->quota = quota.cores;
    claim->quota_id = quota.id;
    return COVEY_OK;
}
