/* The device transport of a build without NCCL. */
#include "base/status.h"
#include "cuda/transport.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the interface fixes the signature. */
static covey_status claim(const struct device_identity *gpu, uint64_t *place)
{
    (void)gpu;
    (void)place;
    return FAIL(COVEY_ERROR_SETTING, "Covey was built without NCCL");
}

const struct device_transport nccl_transport = {.claim = claim};
