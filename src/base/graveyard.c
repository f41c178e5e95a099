/* A ring, whose oldest object makes way. */
#include "base/graveyard.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct grave {
    void *object;
    size_t bytes;
} graves[GRAVES];
static size_t oldest;
static size_t count;
static size_t total_bytes;

static void free_oldest(void)
{
    free(graves[oldest].object);
    total_bytes -= graves[oldest].bytes;
    oldest = (oldest + 1) % GRAVES;
    count--;
}

void graveyard_bury(void *object, size_t bytes)
{
    if (!object)
        return;
    pthread_mutex_lock(&lock);
    while (count == GRAVES || (count && total_bytes + bytes > GRAVEYARD_BYTES))
        free_oldest();
    graves[(oldest + count++) % GRAVES] = (struct grave){object, bytes};
    total_bytes += bytes;
    pthread_mutex_unlock(&lock);
}

/* So that a program's leak checker finds nothing of Covey's. */
__attribute__((destructor)) static void free_all(void)
{
    pthread_mutex_lock(&lock);
    while (count)
        free_oldest();
    pthread_mutex_unlock(&lock);
}
