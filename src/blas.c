/* Asks each well-known BLAS, if the program has loaded it, how many threads it would use. */
#include "blas.h"
#include "base/status.h"

#include <dlfcn.h>
#include <stdatomic.h>

static const struct blas {
    const char *name;
    const char *count_threads;
    const char *variable;
    const char *setter;
} libraries[] = {
    {"FlexiBLAS", "flexiblas_get_num_threads", "OMP_NUM_THREADS", "flexiblas_set_num_threads"},
    {"OpenBLAS", "openblas_get_num_threads", "OPENBLAS_NUM_THREADS", "openblas_set_num_threads"},
    {"MKL", "MKL_Get_Max_Threads", "MKL_NUM_THREADS", "mkl_set_num_threads"},
    {"BLIS", "bli_thread_get_num_threads", "BLIS_NUM_THREADS", "bli_thread_set_num_threads"}};

static int threads_of(const struct blas *blas)
{
    int (*count)(void);
    *(void **)&count = dlsym(RTLD_DEFAULT, blas->count_threads);
    return count ? count() : 0;
}

void blas_warn_if_threaded(const struct settings *settings)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    /* Whoever asks for one worker has left the other cores to its kernels. */
    if (settings->cpu.workers == 1)
        return;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        const struct blas *blas = &libraries[i];
        int threads = threads_of(blas);
        if (threads > 1 && !atomic_flag_test_and_set(&has_warned))
            warn("%s would run %d threads in each kernel that calls it, on cores that already have "
                 "workers; set %s=1 or call %s(1)",
                 blas->name, threads, blas->variable, blas->setter);
    }
}
