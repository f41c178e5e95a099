/* Reading and writing profiles and plans. Its argument is the folder with a sample of each. */
#include "common/arithmetic.h"
#include "plan/plan.h"
#include "plan/profile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum sample { PROFILE, PLAN, SAMPLES };
enum { TEXT_CAPACITY = 4096 };

static const char *const names[SAMPLES] = {"profile.yaml", "plan.yaml"};
static char samples[SAMPLES][TEXT_CAPACITY];

static void read_text(const char *name, char text[TEXT_CAPACITY])
{
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    text[fread(text, 1, TEXT_CAPACITY - 1, file)] = '\0';
    fclose(file);
}

/* The sample, with `count` of `to` in place of every `from`. */
static void write_changed(const char *name, enum sample sample, const char *from, const char *to,
                          size_t count)
{
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    const char *text = samples[sample];
    assert_non_null(strstr(text, from));
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from)) {
        fwrite(text, 1, (size_t)(found - text), file);
        for (size_t i = 0; i < count; i++)
            fputs(to, file);
    }
    fputs(text, file);
    fclose(file);
}

/* Reads in.yaml, and writes what it understood to out.yaml. */
static outcome copy(enum sample sample)
{
    failure_forget();
    if (sample == PLAN) {
        static struct plan plan;
        outcome result = plan_read("in.yaml", &plan);
        return result ? result : document_save("out.yaml", plan_tree(&plan));
    }
    struct profile *profile = NULL;
    outcome result = profile_read((const char *[]){"in.yaml"}, 1, &profile);
    if (!result)
        result = profile_save(profile, "out.yaml");
    profile_free(profile);
    return result;
}

static void assert_refused(outcome result, const char *words)
{
    if (result != OUTCOME_USAGE || !strstr(failure_message(), words))
        fail_msg("expected \"%s\", but got %d: \"%s\"", words, result, failure_message());
}

static void expect_same_meaning(enum sample sample, const char *from, const char *to)
{
    char text[TEXT_CAPACITY];
    write_changed("in.yaml", sample, from, to, 1);
    assert_int_equal(copy(sample), OUTCOME_OK);
    read_text("out.yaml", text);
    assert_string_equal(text, samples[sample]);
}

static void files_as_users_save_them_mean_the_same(void **state)
{
    (void)state;
    const char *const changes[][2] = {{"\n", "\n"},
                                      {"\n", "\r\n"},
                                      {"\n", "  # A note.\n\n"},
                                      {"covey_", "\xef\xbb\xbf"
                                                 "covey_"},
                                      {"covey_", "%YAML 1.1\n---\ncovey_"},
                                      {": bfs", ": BFS"},
                                      {"abcdef", "ABCDEF"},
                                      {"\"", "'"}};
    for (enum sample sample = 0; sample < SAMPLES; sample++)
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            expect_same_meaning(sample, changes[i][0], changes[i][1]);
    expect_same_meaning(PLAN, "push: thread, pull: warp", "push: Thread, pull: WARP");
    expect_same_meaning(PLAN, ": cpu", ": CPU");
    expect_same_meaning(PROFILE, "step: pull", "step: Pull");
    expect_same_meaning(PROFILE, "device: \"Big Card\"", "device: big card");
}

static void an_empty_file_is_called_so(void **state)
{
    (void)state;
    const char *const texts[] = {"", "\xef\xbb\xbf", "\r\n# A note.\r\n", "---"};
    for (enum sample sample = 0; sample < SAMPLES; sample++) {
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            write_changed("in.yaml", sample, samples[sample], texts[i], 1);
            assert_refused(copy(sample), "in.yaml:1: the file is empty");
        }
    }
}

struct fault {
    const char *from;
    const char *to;
    const char *words;
};

static void refuse_each(enum sample sample, const struct fault *faults, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_changed("in.yaml", sample, faults[i].from, faults[i].to, 1);
        assert_refused(copy(sample), faults[i].words);
    }
}

static void refuses_faults_that_either_file_can_have(void **state)
{
    (void)state;
    const struct fault faults[] = {
        {"version: 1", "version: 2\nnovelty: 1", "in.yaml:1: version 2 of the format"},
        {"version: 1", "version: 0", ":1: covey_p"},
        {"covey_", "other_", ":1: not a file of this kind"},
        {"ranks: 1", "ranks: 1\nrnks: 1", ":6: unknown key 'rnks'; did you mean ranks?"},
        {"version", "verison", "verison'; did you mean covey_p"},
        {"edges", "Edges", ":3: unknown key 'Edges'; did you mean edges?"},
        {"gpu: 0, name", "gup: 0, name", ":8: unknown key 'gup'; did you mean gpu?"},
        {", bytes: ", ", cores: ", ":8: a GPU has no cores"},
        {"ranks: 1", "ranks: 1\nranks: 1", ":6: ranks is given twice"},
        {"ranks: 1", "ranks: 1\n[a]: 1", ":6: unknown key"},
        {"ranks: 1\n", "", "ranks is missing"},
        {"ranks: 1", "ranks: [1]", ":5: ranks must be a whole number from 1 to 1024"},
        {"ranks: 1", "ranks: 1.5", ":5: ranks must be a whole"},
        {"ranks: 1", "ranks: 18446744073709551617", ":5: ranks must be a whole"},
        {"ranks: 1", "ranks: \"1\\0\"", ":5: ranks must be a whole"},
        {"ranks: 1", "ranks:", ":5: ranks must be a whole"},
        {"ranks: 1", "ranks: 2", ":7: rank 1 has no device"},
        {"ranks: 1", "ranks: &one 1", ":5: anchors, aliases and tags are not allowed"},
        {"ranks: 1", "ranks: *one", ":5: anchors"},
        {"ranks: 1", "ranks: 1\n---", ":6: a second YAML document"},
        {"devices:\n", "devices:\n\t",
         ":7: invalid YAML: found character that cannot start any token (while scanning for the "
         "next token, line 7); indent with spaces"},
        {"ranks: 1", "ranks: 1: 2", ":5: invalid YAML"},
        {"ranks: 1", "ranks: \xff", ":5: invalid leading UTF-8"},
        {"version: 1", "version:\xc2\xa0 1", "line 1 has a no-break space"},
        {"segments: 2", "segments: 4097", ":4: segments must be"},
        {"segments: 2", "segments: 3", "must have 3 items, not 2"},
        {"algorithm: bfs", "algorithm: {}", ":2: algorithm must be a line"},
        {"cores: 2", "cores: -2", ":7: cores must be"},
        {"cores: 2", "bytes: 2", ":7: a device without gpu is a CPU, and has no bytes"},
        {"- {rank: 0, name", "- 5\n- {rank: 0, name", ":7: devices must hold"},
        {"{rank: 0, name", "{rank: 1, name", ":7: rank must be a whole number from 0 to 0"},
        {"gpu: 0, name", "gpu: 1, name", ":8: a rank's GPUs must be listed in order"},
        {"devices:", "devices:\n- {rank: 0, name: a, cores: 1}", ":8: rank 0 has this CPU twice"}};
    for (enum sample sample = 0; sample < SAMPLES; sample++)
        refuse_each(sample, faults, COUNT_OF(faults));
}

static void refuses_faulty_profiles(void **state)
{
    (void)state;
    const struct fault faults[] = {
        {"[900, 20]", "[900, -1]", ":19: cpu_us must be a number from 0"},
        {"[900, 20]", "[900, nan]", ":19: cpu_us must be a number"},
        {"[900, 20]", "[900, 1e999]", ":19: cpu_us must be a number"},
        {"[900, 20]", "900", ":19: cpu_us must be a list"},
        {"cpu_us", "warp_us", ":19: this step on this device has no warp_us"},
        {"cpu_us", "cpu_ms", ":19: unknown key 'cpu_ms'; did you mean cpu_us?"},
        {"step:", "setp:", ":14: unknown key 'setp'; did you mean step?"},
        {"device:", "devise:", ":11: unknown key 'devise'; did you mean device?"},
        {"task_us: 0.5", "link: 0\n  task_us: 0.5", ":12: a CPU has no link"},
        {"    warp_us: [30, 900]\n", "", ":24: warp_us is missing"},
        {"step: pull", "step: jump", ":14: step must be start|push|pull"},
        {"size: 2", "size: 16", ":15: size must be"},
        {"mb_per_s: 10", "mb_per_s: 0", ":22: mb_per_s must be"},
        {"[900, 20]", "[900, 20]\n  - {step: pull, size: 2}", ":20: this device has a group"},
        {"device: \"Big Card\"", "device: Other", ":20: 'Other' is not among"},
        {"device: \"Big Card\"", "device: Small Core", ":20: 'Small Core' is timed twice"},
        {"name: \"Big Card\"", "name: Small Core", ":8: 'Small Core' is both a CPU and a GPU"},
        {"sources", "- {rank: 0, gpu: 1, name: New, bytes: 1}\nsources", "'New' has no timings"}};
    refuse_each(PROFILE, faults, COUNT_OF(faults));
}

static void refuses_faulty_plans(void **state)
{
    (void)state;
    const struct fault faults[] = {
        {"push: thread", "push: cpu", ":11: push must be thread|warp|block"},
        {"pull: cpu", "pul: cpu", ":12: unknown key 'pul'; did you mean pull?"},
        {"pull: cpu", "pull: warp", ":12: pull must be cpu"},
        {"gpu: 0, push", "gpu: 1, push", ":11: this GPU of rank 0 is not among the devices"},
        {"rank: 0, push", "rank: 1, push", ":12: rank must be"},
        {"- {rank: 0, name: \"Small Core\", cores: 2}\n", "", ":11: this CPU of rank 0"}};
    refuse_each(PLAN, faults, COUNT_OF(faults));
}

static void refuses_files_past_the_limits(void **state)
{
    (void)state;
    for (enum sample sample = 0; sample < SAMPLES; sample++) {
        write_changed("in.yaml", sample, "bfs", "[", 1000000);
        assert_refused(copy(sample), ":2: nested deeper than the limit of 8 levels");
        assert_int_equal(truncate("in.yaml", MOST_DOCUMENT_BYTES + 1), 0);
        assert_refused(copy(sample), "in.yaml: larger than 16 MiB");
    }
    write_changed("in.yaml", PROFILE, "700", "0,", MOST_DOCUMENT_VALUES);
    assert_refused(copy(PROFILE), ":33: more than the limit of 1048576 values");

    char devices[TEXT_CAPACITY];
    char *end = devices;
    for (int gpu = 1; gpu < MOST_KINDS; gpu++)
        end += sprintf(end, "- {rank: 0, gpu: %d, name: g%d, bytes: 1}\n", gpu, gpu);
    sprintf(end, "sources");
    write_changed("in.yaml", PROFILE, "sources", devices, 1);
    assert_refused(copy(PROFILE), "in.yaml:23: more than 16 kinds of device");
}

/* Only the last line feed can be spared. */
static void refuses_every_truncated_file(void **state)
{
    (void)state;
    for (enum sample sample = 0; sample < SAMPLES; sample++) {
        write_changed("in.yaml", sample, "\n", "\n", 1);
        for (size_t size = strlen(samples[sample]) - 1; size-- > 0;) {
            assert_int_equal(truncate("in.yaml", (off_t)size), 0);
            assert_refused(copy(sample), "in.yaml:");
        }
    }
}

static outcome merge_changed(const char *from, const char *to, struct profile **profile)
{
    failure_forget();
    write_changed("in.yaml", PROFILE, "\n", "\n", 1);
    write_changed("out.yaml", PROFILE, from, to, 1);
    return profile_read((const char *[]){"in.yaml", "out.yaml"}, 2, profile);
}

static void merges_only_profiles_that_belong_together(void **state)
{
    (void)state;
    struct profile *profile = NULL;
    assert_int_equal(merge_changed("Big Card", "New Card", &profile), OUTCOME_OK);
    assert_int_equal(profile->kind_count, 3);
    assert_int_equal(profile_find(profile, "New Card"), 2);
    assert_string_equal(profile->setup.machine.devices[1].name, "Big Card");
    profile_free(profile);

    const struct fault faults[] = {
        {"bfs", "sssp", "out.yaml is for the algorithm sssp, but in.yaml is for bfs"},
        {"abcdef", "abcdee", "out.yaml is for another graph"},
        {"\"7\"", "\"8\"", "out.yaml has other sources"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_refused(merge_changed(faults[i].from, faults[i].to, &profile), faults[i].words);
        profile_free(profile);
    }
}

int main(int argc, char **argv)
{
    char folder[] = "/tmp/covey-plan-XXXXXX";
    if (argc != 2 || chdir(argv[1]) != 0)
        return 1;
    for (enum sample sample = 0; sample < SAMPLES; sample++)
        read_text(names[sample], samples[sample]);
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(files_as_users_save_them_mean_the_same),
                                       cmocka_unit_test(an_empty_file_is_called_so),
                                       cmocka_unit_test(refuses_faults_that_either_file_can_have),
                                       cmocka_unit_test(refuses_faulty_profiles),
                                       cmocka_unit_test(refuses_faulty_plans),
                                       cmocka_unit_test(refuses_files_past_the_limits),
                                       cmocka_unit_test(refuses_every_truncated_file),
                                       cmocka_unit_test(merges_only_profiles_that_belong_together)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink("in.yaml");
    unlink("out.yaml");
    rmdir(folder);
    return failures;
}
