/* A pool's chunks are so large that it would seldom reach the heap. So each reservation counts as
 * an allocation, and so does each object that no reservation covers. */
#include "faults/scarcity.h"

#include "base/pool.h"
#include "base/status.h"
#include "runtime/test_device.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

static atomic_long countdown = -1;
static atomic_bool has_struck;

/* A reservation serves only the thread that made it, under the same lock. */
static _Thread_local struct {
    const struct pool *pool;
    size_t bytes;
} promise;

void scarcity_arm(long count)
{
    has_struck = false;
    countdown = count;
}

bool scarcity_has_struck(void)
{
    return has_struck;
}

void scarcity_forget(void)
{
    promise.bytes = 0;
}

static bool strikes(void)
{
    if (countdown-- != 0)
        return false;
    has_struck = true;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming):
 * the linker's names. */
#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return strikes() ? (failure) : __real_##name arguments;                                    \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t bytes), (bytes), NULL)
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes), NULL)
WRAP(void *, realloc, (void *old, size_t bytes), (old, bytes), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(void *, mmap, (void *at, size_t bytes, int rights, int flags, int file, off_t offset),
     (at, bytes, rights, flags, file, offset), MAP_FAILED)
WRAP(int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument),
     (thread, attributes, start, argument), ENOMEM)
/* clang-format on */

bool __real_pool_reserve(struct pool *pool, size_t bytes);
bool __wrap_pool_reserve(struct pool *pool, size_t bytes);
void *__real_pool_take(struct pool *pool, size_t size);
void *__wrap_pool_take(struct pool *pool, size_t size);

bool __wrap_pool_reserve(struct pool *pool, size_t bytes)
{
    if (promise.pool == pool && promise.bytes >= bytes)
        return __real_pool_reserve(pool, bytes);
    if (strikes() || !__real_pool_reserve(pool, bytes))
        return false;
    promise.pool = pool;
    promise.bytes = bytes;
    return true;
}

void *__wrap_pool_take(struct pool *pool, size_t size)
{
    if (promise.pool == pool && size <= POOL_LARGEST && promise.bytes >= pool_footprint(size))
        promise.bytes -= pool_footprint(size);
    else if (strikes())
        return NULL;
    return __real_pool_take(pool, size);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-identifier-naming)
 */

static covey_status allocate(int ordinal, size_t bytes, void **ptr)
{
    return strikes() ? (covey_status)FAIL(COVEY_ERROR_MEMORY, "the device is out of memory")
                     : test_driver.allocate(ordinal, bytes, ptr);
}

const struct device_driver *scarce_driver(void)
{
    static struct device_driver scarce;
    scarce = test_driver;
    scarce.allocate = allocate;
    return &scarce;
}
