/* Shares a loop among short-lived threads, which unlike a pool cannot spin into a timed run. */
#include "common/parallel.h"
#include "common/arithmetic.h"

#include <pthread.h>
#include <stdatomic.h>

/* These loops are bound by memory long before this many threads. */
enum { MOST_THREADS = 32 };

struct loop {
    size_t count;
    void (*body)(size_t index, const void *context);
    const void *context;
    atomic_size_t next;
};

const cpu_set_t *parallel_cpus(void)
{
    static cpu_set_t cpus;
    if (CPU_COUNT(&cpus) == 0)
        sched_getaffinity(0, sizeof cpus, &cpus);
    return &cpus;
}

static void *work(void *argument)
{
    struct loop *loop = argument;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->body(index, loop->context);
    return NULL;
}

void parallel_for(size_t count, void (*body)(size_t index, const void *context),
                  const void *context)
{
    struct loop loop = {.count = count, .body = body, .context = context};
    const cpu_set_t *cpus = parallel_cpus();
    size_t wanted = smaller(smaller(count, MOST_THREADS), (size_t)CPU_COUNT(cpus));

    /* The caller may be bound to one core by now, and new threads would inherit that. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof *cpus, cpus);
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], &attributes, work, &loop) == 0)
        started++;
    pthread_attr_destroy(&attributes);

    work(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}
