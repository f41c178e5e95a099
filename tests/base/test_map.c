/* The hash table, against a plain array. */
#include "base/check.h"
#include "base/map.h"

enum { KEYS = 500, STEPS = 50000 };

static void compare_with_array(uint64_t seed, size_t keys, int key_shift)
{
    struct map map = {0};
    bool is_present[KEYS] = {0};
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t index = random_below(&seed, keys);
        uint64_t key = (uint64_t)index << key_shift;
        bool *value = &is_present[index];
        assert_ptr_equal(map_find(&map, key), *value ? value : NULL);
        if (!*value && random_below(&seed, 4)) {
            assert_true(map_add(&map, key, value));
            *value = true;
            count++;
        } else {
            assert_ptr_equal(map_remove(&map, key), *value ? value : NULL);
            count -= *value;
            *value = false;
        }
        assert_int_equal(map.count, count);
    }
    map_free(&map, NULL);
}

TEST(random_changes_match_an_array)
{
    compare_with_array(1, KEYS, 0);
    compare_with_array(2, KEYS, 55);
    compare_with_array(3, 12, 12);
}

static void count_release(void *value)
{
    ++*(int *)value;
}

TEST(freeing_releases_each_value_once)
{
    struct map map = {0};
    int releases[KEYS] = {0};
    for (size_t key = 0; key < KEYS; key++)
        assert_true(map_add(&map, key, &releases[key]));
    map_remove(&map, 7);
    map_free(&map, count_release);
    for (size_t key = 0; key < KEYS; key++) {
        assert_int_equal(releases[key], key != 7);
        assert_null(map_find(&map, key));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_match_an_array),
        cmocka_unit_test(freeing_releases_each_value_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
