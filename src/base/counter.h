/* A count that one thread at a time raises and any thread reads. */
#ifndef COVEY_BASE_COUNTER_H
#define COVEY_BASE_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

struct counter {
    _Atomic uint64_t value;
};

static inline uint64_t counter_read(const struct counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_relaxed);
}

/* Returns the new count. */
static inline uint64_t counter_add(struct counter *counter, uint64_t amount)
{
    uint64_t value = counter_read(counter) + amount;
    atomic_store_explicit(&counter->value, value, memory_order_relaxed);
    return value;
}

#endif
