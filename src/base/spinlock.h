/* A lock for sections of a few instructions. Zero is unlocked. */
#ifndef COVEY_BASE_SPINLOCK_H
#define COVEY_BASE_SPINLOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#define CACHE_LINE 64

struct spinlock {
    atomic_bool taken;
};

/* One step of a busy wait. */
static inline void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static inline bool spin_try(struct spinlock *lock)
{
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

static inline void spin_lock(struct spinlock *lock)
{
    enum { SPINS_BEFORE_YIELD = 200 };
    int spins = 0;
    while (!spin_try(lock)) {
        while (atomic_load_explicit(&lock->taken, memory_order_relaxed)) {
            /* The holder may have been preempted on this very core. */
            if (spins == SPINS_BEFORE_YIELD) {
                sched_yield();
            } else {
                spins++;
                relax();
            }
        }
    }
}

static inline void spin_unlock(struct spinlock *lock)
{
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}

#endif
