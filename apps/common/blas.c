/* Keeps OpenBLAS's own threads out of the way of tasks. */
#include "common/blas.h"

#include <cblas.h>

/* Exported by threaded builds of OpenBLAS, though no header declares it. */
__attribute__((weak)) int blas_thread_shutdown_(void);

void blas_make_serial(void)
{
    openblas_set_num_threads(1);
    /* Left alone, the pool spins for a while after it starts and after each threaded call. */
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

const char *blas_core(void)
{
    return openblas_get_corename();
}
