/* The ranges have a domain of their own, so that they never nest with the program's. */
#include "cuda/nvtx.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>

static nvtxDomainHandle_t domain;

static void create_domain(void)
{
    domain = nvtxDomainCreateA("Covey");
}

static void begin(const char *kernel)
{
    nvtxDomainRangePushEx(domain, &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                                           .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                           .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                           .message.ascii = kernel});
}

static void end(void)
{
    nvtxDomainRangePop(domain);
}

const struct profiler *nvtx_profiler(void)
{
    static const struct profiler profiler = {begin, end};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* NVTX cannot be asked whether anyone listens, but it finds its tool by this variable. */
    const char *tool = getenv("NVTX_INJECTION64_PATH");
    if (!tool || !tool[0])
        return NULL;
    pthread_once(&once, create_domain);
    return &profiler;
}
