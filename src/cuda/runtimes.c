/* Knows each by its cudaGetLastError, for as long as a CUDA file that uses it is loaded. */
#include "cuda/runtimes.h"

#include "base/status.h"

#include <covey/kernel.h>
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_RUNTIMES = 64 };

typedef cudaError_t error_source(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* For changes. */
static _Atomic(error_source *) sources[MOST_RUNTIMES];
static int users[MOST_RUNTIMES];
static atomic_int used_slots;

static int find(error_source *source)
{
    int slot = 0;
    while (slot < MOST_RUNTIMES && atomic_load(&sources[slot]) != source)
        slot++;
    return slot;
}

void covey_internal_cuda_count_user(void (*get_last_error)(void), int change)
{
    error_source *source = (error_source *)get_last_error;
    if (!source || source == cudaGetLastError)
        return;
    pthread_mutex_lock(&lock);
    int slot = find(source) < MOST_RUNTIMES || change < 0 ? find(source) : find(NULL);
    if (slot < MOST_RUNTIMES) {
        users[slot] += change;
        atomic_store(&sources[slot], users[slot] > 0 ? source : NULL);
        if (slot == atomic_load(&used_slots))
            atomic_store(&used_slots, slot + 1);
    } else if (change > 0) {
        warn("more than %d copies of the CUDA runtime are loaded, so a refused launch may go "
             "unnoticed: link with -cudart shared",
             MOST_RUNTIMES);
    }
    pthread_mutex_unlock(&lock);
}

cudaError_t cuda_take_last_error(void)
{
    cudaError_t first = cudaGetLastError();
    for (int slot = 0; slot < atomic_load(&used_slots); slot++) {
        error_source *source = atomic_load(&sources[slot]);
        cudaError_t error = source ? source() : cudaSuccess;
        first = first == cudaSuccess ? error : first;
    }
    return first;
}
