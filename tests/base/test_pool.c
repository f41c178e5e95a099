/* The pool of small objects. */
#include "base/check.h"
#include "base/pool.h"

#include <string.h>

enum { SLOTS = 200, STEPS = 20000 };

struct object {
    unsigned char *bytes;
    size_t size;
};

static void check_and_give(struct pool *pool, struct object *object, size_t pattern)
{
    size_t intact = 0;
    while (intact < object->size && object->bytes[intact] == pattern)
        intact++;
    assert_int_equal(intact, object->size);
    if (object->bytes)
        pool_give(pool, object->bytes, object->size);
}

TEST(objects_are_aligned_and_never_overlap)
{
    struct pool pool = {0};
    struct object objects[SLOTS] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < STEPS; step++) {
        size_t slot = random_below(&seed, SLOTS);
        check_and_give(&pool, &objects[slot], slot);
        size_t size = 1 + random_below(&seed, POOL_LARGEST + 200);
        objects[slot] = (struct object){pool_take(&pool, size), size};
        assert_int_equal((uintptr_t)objects[slot].bytes % CACHE_LINE, 0);
        memset(objects[slot].bytes, (int)slot, size);
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        check_and_give(&pool, &objects[slot], slot);
    pool_free(&pool);
}

TEST(objects_given_back_are_used_again)
{
    struct pool pool = {0};
    pool_give(&pool, pool_take(&pool, POOL_LARGEST), POOL_LARGEST);
    const struct chain *chunks = pool.chunks;
    for (int step = 0; step < STEPS; step++)
        pool_give(&pool, pool_take(&pool, POOL_LARGEST), POOL_LARGEST);
    assert_ptr_equal(pool.chunks, chunks);
    pool_free(&pool);
}

TEST(a_batch_gives_back_each_object_once_and_to_its_own_size)
{
    struct pool pool = {0};
    struct pool_batch batch = {0};
    struct object objects[SLOTS];
    uint64_t seed = 3;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        size_t size = CACHE_LINE * (1 + random_below(&seed, 3));
        objects[slot] = (struct object){pool_take(&pool, size), size};
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        pool_give_later(&pool, &batch, objects[slot].bytes, objects[slot].size);
    pool_give_later(&pool, &batch, pool_take(&pool, POOL_LARGEST + 1), POOL_LARGEST + 1);
    pool_give_batch(&pool, &batch);
    for (size_t taken = 0; taken < SLOTS; taken++) {
        const void *bytes = pool_take(&pool, objects[taken].size);
        size_t slot = 0;
        while (slot < SLOTS - 1 && objects[slot].bytes != bytes)
            slot++;
        assert_ptr_equal(objects[slot].bytes, bytes);
        assert_int_equal(objects[slot].size, objects[taken].size);
        objects[slot].bytes = NULL;
    }
    pool_free(&pool);
}

TEST(takes_within_a_reservation_allocate_nothing)
{
    struct pool pool = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 30; round++) {
        size_t size = 1 + random_below(&seed, POOL_LARGEST);
        size_t count = 1 + random_below(&seed, 1000);
        assert_true(pool_reserve(&pool, count * pool_footprint(size)));
        const struct chain *chunks = pool.chunks;
        for (size_t i = 0; i < count; i++)
            assert_non_null(pool_take(&pool, size));
        assert_ptr_equal(pool.chunks, chunks);
    }
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_are_aligned_and_never_overlap),
        cmocka_unit_test(objects_given_back_are_used_again),
        cmocka_unit_test(a_batch_gives_back_each_object_once_and_to_its_own_size),
        cmocka_unit_test(takes_within_a_reservation_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
