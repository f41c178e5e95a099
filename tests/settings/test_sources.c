/* Precedence among the sources of settings, their origins, and their errors. */
#include "settings/resolve.h"

#include <stdlib.h>

static void assert_streams(struct settings_sources sources, int streams, const char *origin)
{
    const struct settings *settings = resolved(sources);
    assert_int_equal(settings->cuda.streams, streams);
    assert_string_equal(value_of(settings, "cuda.streams")->origin, origin);
}

static void each_source_outranks_the_one_before(void **state)
{
    (void)state;
    assert_streams(from_file(""), 4, "default");
    /* Written in falling precedence, to show that the file's order does not matter. */
    struct settings_sources sources = from_file("ranks: {3: {cuda: {streams: 7}}}\n"
                                                "hosts: {big: {cuda: {streams: 6}}}\n"
                                                "cuda: {streams: 5, pipeline: 2}\n");
    assert_streams(sources, 5, "covey.yaml:3");
    sources.host = "big";
    assert_streams(sources, 6, "covey.yaml:2");
    sources.rank = 3;
    assert_streams(sources, 7, "covey.yaml:1");
    setenv("COVEY_CUDA_STREAMS", "8", 1);
    assert_streams(sources, 8, "COVEY_CUDA_STREAMS");
    sources.overrides = (const char *const[]){"cuda.streams=1", "cuda.streams=9"};
    sources.override_count = 2;
    assert_streams(sources, 9, "program");
    assert_int_equal(resolved(sources)->cuda.pipeline, 2);
}

static void custom_settings_come_from_the_same_sources(void **state)
{
    (void)state;
    struct settings_sources sources = from_file("custom: {most_depth: 1}\n"
                                                "ranks: {3: {custom: {most_depth: 2}}}\n");
    assert_true(settings_number(resolved(sources), "custom.most_depth") == 1);
    sources.rank = 3;
    assert_true(settings_number(resolved(sources), "custom.most_depth") == 2);
    setenv("COVEY_CUSTOM_MOST_DEPTH", "-3.5", 1);
    assert_true(settings_number(resolved(sources), "custom.most_depth") == -3.5);
    assert_refused(from_file("custom: {Depth: 1}"), "covey.yaml:1: ", "lower-case letters");
    assert_refused(from_file("custom: {depth: {a: 1}}"), "covey.yaml:1: ", "a flat list");
}

static void hosts_match_by_pattern_and_short_name(void **state)
{
    (void)state;
    struct settings_sources sources = from_file("hosts:\n"
                                                "  node*: {cuda: {streams: 1}}\n"
                                                "  node0[5-8]: {cuda: {streams: 2}}\n"
                                                "  '*.other': {cuda: {streams: 3}}\n");
    assert_streams(sources, 2, "covey.yaml:3");
    sources.host = "NODE09";
    assert_streams(sources, 1, "covey.yaml:2");
    sources.host = "node06.other";
    assert_streams(sources, 3, "covey.yaml:4");
    sources.host = "login.node";
    assert_streams(sources, 4, "default");

    assert_refused(from_file("hosts:\n  node[01-16]: {}"), "covey.yaml:2: ", "not a shell pattern");
    assert_refused(from_file("hosts:\n  node[1,12]: {}"), "covey.yaml:2: ", "not a shell pattern");
}

static void rank_ranges_are_inclusive_and_the_last_wins(void **state)
{
    (void)state;
    struct settings_sources sources = from_file("ranks:\n"
                                                "  2-5: {cuda: {streams: 1}}\n"
                                                "  4: {cuda: {streams: 2}}\n");
    const int expected[] = {4, 4, 1, 1, 2, 1, 4};
    for (sources.rank = 0; sources.rank < 7; sources.rank++)
        assert_int_equal(resolved(sources)->cuda.streams, expected[sources.rank]);

    assert_refused(from_file("ranks: {5-2: {}}"), "covey.yaml:1: ", "\"5-2\" is not a rank");
    assert_refused(from_file("ranks: {-1: {}}"), "covey.yaml:1: ", "\"-1\" is not a rank");
    assert_refused(from_file("ranks: {2-: {}}"), "covey.yaml:1: ", "\"2-\" is not a rank");
    assert_refused(from_file("ranks: {'1,2': {}}"), "covey.yaml:1: ", "\"1,2\" is not a rank");
}

static void parts_for_others_are_checked(void **state)
{
    (void)state;
    assert_refused(from_file("ranks:\n  9:\n    cpu: {workers: 0}"),
                   "covey.yaml:3: ", "cpu.workers");
    assert_refused(from_file("hosts:\n  far:\n    cpu: {wokers: 1}"),
                   "covey.yaml:3: ", "did you mean cpu.workers?");
    assert_refused(from_file("hosts:\n  far:\n    ranks: {}"), "covey.yaml:3: ", "top level");
}

static void environment(void **state)
{
    (void)state;
    const struct settings_sources none = {0};
    setenv("COVEY_CONFIG", "x.yaml", 1);
    setenv("COVEY_CUDA", "OFF", 1);
    setenv("COVEY_CPUS_SEEN", "2", 1);
    setenv("COVEY_NODE_POLICY", "Steal", 1);
    assert_string_equal(resolved(none)->node.policy, "steal");

    setenv("COVEY_CPU_WORKERS", "many", 1);
    assert_refused(none, "environment variable COVEY_CPU_WORKERS: ", "not \"many\"");
    unsetenv("COVEY_CPU_WORKERS");
    setenv("COVEY_CPU_WORKER", "2", 1);
    assert_refused(none, "unknown environment variable COVEY_CPU_WORKER;",
                   "did you mean COVEY_CPU_WORKERS?");
}

static void overrides(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"cpu.workers", "write it as section.key=value"},
                                           {"cpu.wrokers=2", "did you mean cpu.workers?"},
                                           {"workers=2", "did you mean cpu.workers?"},
                                           {"gpu.memory=5%", "did you mean cuda.memory?"},
                                           {"cpu.window=2", "did you mean node.window?"},
                                           {"CPU.BIND=no", "did you mean cpu.bind?"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(from_override(&cases[i][0]), "\"", cases[i][1]);
    assert_refused(from_override(&cases[1][0]), "\"cpu.wrokers=2\": ", "unknown setting");
    const char *missing = NULL;
    assert_refused(from_override(&missing), "one of the program's settings", "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SETTINGS_TEST(each_source_outranks_the_one_before),
        SETTINGS_TEST(custom_settings_come_from_the_same_sources),
        SETTINGS_TEST(hosts_match_by_pattern_and_short_name),
        SETTINGS_TEST(rank_ranges_are_inclusive_and_the_last_wins),
        SETTINGS_TEST(parts_for_others_are_checked),
        SETTINGS_TEST(environment),
        SETTINGS_TEST(overrides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
