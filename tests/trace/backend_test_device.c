/* The test device. */
#include "runtime/harness.h"
#include "trace/backend.h"

bool backend_choose(void)
{
    return true;
}

int backend_launch(const covey_call *call)
{
    return test_device_launch(call, increment);
}
