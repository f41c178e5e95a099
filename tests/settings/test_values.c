/* Each type of setting: what it accepts, what it means, and what it refuses. */
#include "settings/resolve.h"

#include <string.h>

static const struct settings *with(const char *override)
{
    return resolved(from_override(&override));
}

static void refused(const char *override, const char *part)
{
    assert_refused(from_override(&override), "\"", part);
}

static void defaults(void **state)
{
    (void)state;
    const struct settings *settings = resolved((struct settings_sources){0});
    assert_int_equal(settings->cpu.workers, SETTING_AUTO);
    assert_true(settings->cpu.bind);
    assert_int_equal(settings->cuda.devices, SETTING_AUTO);
    assert_int_equal(settings->cuda.memory.bytes, 0);
    assert_true(settings->cuda.memory.fraction == 0.8);
    assert_int_equal(settings->cuda.pipeline, 8);
    assert_string_equal(settings->node.policy, "auto");
    assert_string_equal(settings->trace.file, "");
}

static void rows_are_distinct_and_documented(void **state)
{
    (void)state;
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        assert_ptr_equal(setting_find(row->name), row);
        assert_true(strlen("COVEY_") + strlen(row->name) < SETTING_NAME_CAPACITY);
        assert_int_equal(row->help[strlen(row->help) - 1], '.');
        /* A variable's first underscore must be the one that ends its section. */
        assert_int_equal(row->name[strcspn(row->name, "._")], '.');
    }
}

static void integers(void **state)
{
    (void)state;
    assert_int_equal(with("cpu.workers=1")->cpu.workers, 1);
    assert_int_equal(with("cpu.workers=4096")->cpu.workers, 4096);
    assert_int_equal(with("cpu.workers=010")->cpu.workers, 10);
    assert_int_equal(with("cpu.workers=AUTO")->cpu.workers, SETTING_AUTO);
    assert_int_equal(with("cuda.devices=None")->cuda.devices, 0);
    assert_int_equal(with("cuda.devices=31")->cuda.devices, 31);
    assert_int_equal(with("node.window=1073741824")->node.window, 1 << 30);

    refused("cpu.workers=0",
            "cpu.workers must be auto or a whole number from 1 to 4096, not \"0\"");
    refused("cpu.workers=4097", "not \"4097\"");
    refused("cpu.workers=-1", "not \"-1\"");
    refused("cpu.workers=none", "not \"none\"");
    refused("cpu.workers=", "not \"\"");
    refused("cpu.workers=4KiB", "not \"4KiB\"");
    refused("cpu.workers=18446744073709551617", "from 1 to 4096");
    refused("cuda.streams=auto", "must be a whole number from 1 to 32");
    refused("cuda.devices=0,1", "not \"0,1\"");
    refused("node.window=8.000", "not \"8.000\"");
}

static void booleans(void **state)
{
    (void)state;
    assert_false(with("cpu.bind=FALSE")->cpu.bind);
    assert_false(with("cpu.bind=no")->cpu.bind);
    assert_false(with("cpu.bind=0")->cpu.bind);
    assert_true(with("cpu.bind=On")->cpu.bind);
    refused("cpu.bind=core", "cpu.bind must be true or false, not \"core\"");
}

static void sizes(void **state)
{
    (void)state;
    static const struct {
        const char *override;
        int64_t bytes;
    } cases[] = {{"cluster.lookahead=0", 0},
                 {"cluster.lookahead=4097", 4097},
                 {"cluster.lookahead=12B", 12},
                 {"cluster.lookahead=64KiB", 65536},
                 {"cluster.lookahead=64 KIB", 65536},
                 {"cluster.lookahead=1.5GiB", 1610612736},
                 {"cluster.lookahead=.5mib", 524288},
                 {"cluster.lookahead=0.1KiB", 102},
                 {"cluster.lookahead=2GB", 2000000000},
                 {"cluster.lookahead=2.3MB", 2300000},
                 {"cluster.lookahead=0.999999PiB", 1125898780942717},
                 {"cluster.lookahead=1024TiB", INT64_C(1) << 50}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(with(cases[i].override)->cluster.lookahead, cases[i].bytes);

    refused("cluster.chunk=63", "cluster.chunk must be a size from 64 to 1GiB");
    refused("cluster.chunk=1.000001GiB", "from 64 to 1GiB");
    refused("cluster.lookahead=16384PiB", "from 0 to 1PiB");
    refused("cluster.lookahead=1,5GiB", "not \"1,5GiB\"");
    refused("cluster.lookahead=1.5", "not \"1.5\"");
    refused("cluster.lookahead=GiB", "not \"GiB\"");
    refused("cluster.lookahead=2G", "64KiB, 1.5GiB or 2GB");
    refused("cluster.lookahead=50%", "not \"50%\"");
}

static void amounts(void **state)
{
    (void)state;
    struct amount amount = with("cuda.memory=12.5 %")->cuda.memory;
    assert_true(amount.bytes == 0 && amount.fraction == 0.125);
    assert_true(with("cuda.memory=100%")->cuda.memory.fraction == 1);
    amount = with("cuda.memory=6GiB")->cuda.memory;
    assert_true(amount.bytes == INT64_C(6) << 30 && amount.fraction == 0);

    refused("cuda.memory=0%", "a percentage above 0%");
    refused("cuda.memory=100.1%", "up to 100%");
    refused("cuda.memory=80", "a percentage");
    refused("cuda.memory=0.8", "a percentage");
}

static void names_are_lowered_and_paths_kept(void **state)
{
    (void)state;
    assert_string_equal(with("node.policy=DMDAS")->node.policy, "dmdas");
    assert_string_equal(with("trace.file=My Runs/n=2.JSON")->trace.file, "My Runs/n=2.JSON");
    refused("node.policy=", "node.policy must be a name");
}

static void paths_that_need_a_shell_are_refused(void **state)
{
    (void)state;
    refused("models.dir=~/models", "~ and variables are not expanded");
    refused("trace.file=$SCRATCH/run.json", "not \"$SCRATCH/run.json\"");
    assert_refused(from_file("policy: {library: ~ann/own.so}"), "covey.yaml:1: ", "not expanded");
    assert_string_equal(with("models.dir=./~/a$b")->models.dir, "./~/a$b");
}

static void numbers_and_choices(void **state)
{
    (void)state;
    assert_true(with("policy.transfer_weight=2.5")->policy.transfer_weight == 2.5);
    refused("policy.transfer_weight=2,5", "a number from 0 to 1000000");
    refused("policy.transfer_weight=nan", "a number from 0 to 1000000");
    assert_string_equal(with("policy.queue=Resident")->policy.queue, "resident");
    refused("policy.queue=res", "one of auto, age, priority, resident");
    refused("policy.queue=age, priority", "one of auto, age, priority, resident");
}

static void lists(void **state)
{
    (void)state;
    static const char *const files[] = {"policy: {kernels: ['*gemm*', tile sum]}",
                                        "policy:\r\n  kernels:\r\n  - '*gemm*'\r\n  - tile sum\r\n",
                                        "policy: {kernels: ' *gemm* , tile sum,'}"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_string_equal(resolved(from_file(files[i]))->policy.kernels, "*gemm*,tile sum");
    assert_string_equal(resolved(from_file("policy: {kernels: []}"))->policy.kernels, "");
    assert_refused(from_file("policy: {kernels: [[a]]}"), "covey.yaml:1: ", "a flat list");
}

static void texts(void **state)
{
    (void)state;
    const char *text = NULL;
    assert_int_equal(settings_text(with("cpu.bind=No"), "cpu.bind", &text), COVEY_OK);
    assert_string_equal(text, "false");
    assert_int_equal(settings_text(with("cluster.eager = 2KiB "), "cluster.eager", &text),
                     COVEY_OK);
    assert_string_equal(text, "2KiB");
    assert_int_equal(settings_text(with("cpu.bind=no"), "cpu.bnid", &text), COVEY_ERROR_SETTING);
    assert_string_equal(covey_error(), "unknown setting \"cpu.bnid\"; did you mean cpu.bind?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SETTINGS_TEST(defaults),
        SETTINGS_TEST(rows_are_distinct_and_documented),
        SETTINGS_TEST(integers),
        SETTINGS_TEST(booleans),
        SETTINGS_TEST(sizes),
        SETTINGS_TEST(amounts),
        SETTINGS_TEST(names_are_lowered_and_paths_kept),
        SETTINGS_TEST(paths_that_need_a_shell_are_refused),
        SETTINGS_TEST(numbers_and_choices),
        SETTINGS_TEST(lists),
        SETTINGS_TEST(texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
