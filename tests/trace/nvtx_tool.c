/* Stands in for Nsight: NVTX loads it, and it prints each range of the domain "Covey". */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

static char covey_domain;

static nvtxDomainHandle_t create_domain(const char *name)
{
    return strcmp(name, "Covey") == 0 ? (nvtxDomainHandle_t)(void *)&covey_domain : NULL;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    if (domain && event->size == sizeof *event && event->messageType == NVTX_MESSAGE_TYPE_ASCII)
        printf("range %s begins\n", event->message.ascii);
    return 0;
}

static int pop(nvtxDomainHandle_t domain)
{
    if (domain)
        puts("range ends");
    return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
