/* Bells on futexes, which need no lock and nothing to free. */
#include "base/bell.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

unsigned bell_rings(const struct bell *bell)
{
    return atomic_load(&bell->rings);
}

void bell_wait(struct bell *bell, unsigned seen, double seconds)
{
    struct timespec timeout = {.tv_sec = (time_t)seconds};
    timeout.tv_nsec = (long)(1e9 * (seconds - (double)timeout.tv_sec));
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, seconds < 0 ? NULL : &timeout);
}

void bell_ring(struct bell *bell)
{
    atomic_fetch_add(&bell->rings, 1);
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX);
}
