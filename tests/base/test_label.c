/* What messages call handles and tiles. */
#include "base/check.h"
#include "base/label.h"

#include <string.h>

static void assert_wording(const char *name, size_t tiles_down, size_t tile, const char *expected)
{
    struct label original;
    assert_true(label_create(name, tiles_down, &original));
    struct label label = label_share(original);
    label_release(original);
    label.tile = tile;
    struct label_text description = label_describe(label);
    assert_string_equal(description.text, expected);
    assert_int_equal(label_is_tile(label), tiles_down > 0);
    label_release(label);
}

TEST(handles_and_tiles_are_named)
{
    assert_wording(NULL, 0, 0, "an unnamed handle");
    assert_wording("x", 0, 0, "handle \"x\"");
    assert_wording("A", 3, 7, "tile (1, 2) of \"A\"");
    assert_wording(NULL, 3, 2, "tile (2, 0) of an unnamed array");
}

TEST(a_long_name_is_cut_inside_its_quotes)
{
    char name[400] = "";
    char expected[110] = "handle \"";
    memset(name, 'n', sizeof name - 1);
    memset(expected + 8, 'n', 100);
    expected[108] = '"';
    assert_wording(name, 0, 0, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_and_tiles_are_named),
        cmocka_unit_test(a_long_name_is_cut_inside_its_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
