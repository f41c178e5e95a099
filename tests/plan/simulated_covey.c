/* Opens runtimes on test devices. */
#include "runtime.h"

#include "plan/simulated_covey.h"
#include "runtime/test_device.h"
#include "runtime/test_transport.h"

enum { DEVICES = 2, DEVICE_BYTES = 64 << 20 };

covey_status simulated_open(MPI_Comm comm, const covey_options *options, covey_runtime **runtime)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    test_devices_set((struct test_devices){DEVICES, rank, DEVICE_BYTES, .seed = 1});
    return runtime_open(comm, options, (struct backend){&test_driver, &test_transport}, runtime);
}

int simulated_launch(const covey_call *call, covey_function *body)
{
    return test_device_launch(call, body);
}
