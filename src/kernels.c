/* Creates a kernel, and tells migration of it. */
#include "cluster/migration/migration.h"
#include "node/kernel.h"
#include "runtime.h"

covey_status covey_kernel_create(covey_runtime *runtime, const covey_kernel_spec *spec,
                                 covey_kernel **kernel)
{
    covey_status status = runtime_check_with(runtime, kernel, "kernel", __func__);
    if (status)
        return status;
    covey_kernel_spec own;
    status = read_options(&own, sizeof own, spec, "covey_kernel_spec");
    if (!status)
        status = kernel_create(&runtime->node, &own, kernel);
    if (!status)
        migration_add_kernel(runtime->cluster.migration, *kernel);
    return status;
}
