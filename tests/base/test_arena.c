/* Cutting buffers out of slabs. */
#include "base/arena.h"
#include "base/check.h"

#include <stdlib.h>

#define UNIT ((size_t)ARENA_ALIGNMENT)

enum { SLOTS = 40, STEPS = 20000 };

static struct arena arena;
static size_t slab_bytes;
static size_t largest_on_offer;

static void *get(void *context, size_t bytes)
{
    (void)context;
    if (bytes > largest_on_offer)
        return NULL;
    slab_bytes += bytes;
    return aligned_alloc(UNIT, bytes);
}

static void put(void *context, void *ptr, size_t bytes)
{
    (void)context;
    slab_bytes -= bytes;
    free(ptr);
}

static void start(size_t limit, size_t keep, size_t slab)
{
    largest_on_offer = SIZE_MAX;
    arena_init(&arena, &(struct arena_source){get, put, NULL, limit, keep, slab, 4 * slab});
}

static int free_all(void **state)
{
    (void)state;
    arena_free(&arena);
    return slab_bytes != 0;
}

static bool overlap(const struct block *one, const struct block *other)
{
    return one && other && one != other &&
           (uintptr_t)one->ptr < (uintptr_t)other->ptr + other->size &&
           (uintptr_t)other->ptr < (uintptr_t)one->ptr + one->size;
}

TEST(buffers_never_overlap_or_pass_the_limit)
{
    struct block *blocks[SLOTS] = {0};
    uint64_t seed = 1;
    int refusals = 0;
    start(400 * UNIT, 64 * UNIT, 32 * UNIT);
    for (int step = 0; step < STEPS; step++) {
        struct block **block = &blocks[random_below(&seed, SLOTS)];
        if (*block)
            arena_give(&arena, *block);
        size_t bytes = 1 + random_below(&seed, 24 * UNIT);
        *block = arena_take(&arena, bytes);
        refusals += !*block;
        assert_true(!*block || ((*block)->size >= bytes && (uintptr_t)(*block)->ptr % UNIT == 0));
        assert_in_range(slab_bytes, 1, 400 * UNIT);
        for (int other = 0; other < SLOTS; other++)
            assert_false(overlap(*block, blocks[other]));
    }
    assert_in_range(refusals, 1, STEPS / 2);
}

TEST(free_neighbours_merge)
{
    struct block *blocks[4];
    start(4 * UNIT, SIZE_MAX, 4 * UNIT);
    for (int i = 0; i < 4; i++)
        blocks[i] = arena_take(&arena, UNIT);
    const char *first = blocks[0]->ptr;
    arena_give(&arena, blocks[0]);
    arena_give(&arena, blocks[2]);
    assert_null(arena_take(&arena, 2 * UNIT));
    arena_give(&arena, blocks[1]);
    assert_ptr_equal(arena_take(&arena, 3 * UNIT)->ptr, first);
}

TEST(only_fresh_memory_is_untouched)
{
    start(UNIT, SIZE_MAX, UNIT);
    struct block *block = arena_take(&arena, UNIT);
    assert_true(block->is_untouched);
    arena_give(&arena, block);
    assert_false(arena_take(&arena, UNIT)->is_untouched);
}

TEST(empty_slabs_are_kept_only_up_to_a_point)
{
    start(SIZE_MAX, 4 * UNIT, UNIT);
    arena_give(&arena, arena_take(&arena, 4 * UNIT));
    assert_int_equal(slab_bytes, 4 * UNIT);
    arena_give(&arena, arena_take(&arena, 5 * UNIT));
    assert_int_equal(slab_bytes, 0);
}

TEST(a_source_that_is_short_is_asked_for_less)
{
    start(SIZE_MAX, 0, 32 * UNIT);
    largest_on_offer = 2 * UNIT;
    assert_non_null(arena_take(&arena, 2 * UNIT));
    assert_null(arena_take(&arena, 3 * UNIT));
    assert_null(arena_take(&arena, SIZE_MAX));
}

TEST(regrouping_passes_the_limit_only_while_it_is_needed)
{
    start(4 * UNIT, SIZE_MAX, 4 * UNIT);
    assert_non_null(arena_take(&arena, UNIT));
    assert_null(arena_take(&arena, 4 * UNIT));
    assert_true(arena_regroup(&arena, 4 * UNIT));
    struct block *block = arena_take(&arena, 4 * UNIT);
    assert_int_equal(slab_bytes, 8 * UNIT);
    arena_give(&arena, block);
    assert_int_equal(slab_bytes, 4 * UNIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(buffers_never_overlap_or_pass_the_limit, free_all),
        cmocka_unit_test_teardown(free_neighbours_merge, free_all),
        cmocka_unit_test_teardown(only_fresh_memory_is_untouched, free_all),
        cmocka_unit_test_teardown(empty_slabs_are_kept_only_up_to_a_point, free_all),
        cmocka_unit_test_teardown(a_source_that_is_short_is_asked_for_less, free_all),
        cmocka_unit_test_teardown(regrouping_passes_the_limit_only_while_it_is_needed, free_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
