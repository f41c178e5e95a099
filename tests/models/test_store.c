/* Model files: their text, how timings merge, and all that can go wrong on disk. */
#include "base/check.h"
#include "base/model_store.h"
#include "models/sandbox.h"

#include <covey/status.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STORE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

#define HEAD "covey_models_version: 1\ntimings:\n"
#define ROW "- {implementation: \"1\", shape: 1, bytes: 8, nanoseconds: 500, samples: 7}\n"

static struct model_table loaded;

static int set_up(void **state)
{
    (void)state;
    sandbox_create();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    model_table_free(&loaded);
    sandbox_remove();
    return 0;
}

static struct model_row row(uint64_t shape, uint64_t nanoseconds, uint64_t samples)
{
    return (struct model_row){"k", "1", shape, 8, 0, nanoseconds, samples, 0};
}

static bool try_save(const char *folder, struct model_row one)
{
    return model_store_save(folder, &(struct model_table){&one, 1, 1}, false);
}

static void save(struct model_row one)
{
    assert_true(try_save(".", one));
}

static void expect_failure(bool is_saved, const char *message)
{
    assert_false(is_saved);
    assert_string_equal(covey_error(), message);
}

static size_t load(void)
{
    model_table_free(&loaded);
    model_store_load(".", "k", true, &loaded);
    return loaded.count;
}

static void expect_only(uint64_t nanoseconds, uint64_t samples)
{
    assert_int_equal(load(), 1);
    assert_int_equal(loaded.rows[0].nanoseconds, nanoseconds);
    assert_int_equal(loaded.rows[0].samples, samples);
}

TEST(the_text_is_as_documented)
{
    save(row(1, 500, 100));
    assert_string_equal(read_text("k.yaml"), HEAD ROW);
}

TEST(any_name_and_number_comes_back)
{
    save((struct model_row){"k", "null: \"\xc3\xa4\"\n", UINT64_MAX, 0, 12, 1, 2, 0});
    expect_only(1, 2);
    assert_string_equal(loaded.rows[0].implementation, "null: \"\xc3\xa4\"\n");
    assert_true(loaded.rows[0].shape == UINT64_MAX && loaded.rows[0].flops == 12);
}

TEST(an_editors_changes_do_no_harm)
{
    write_text("k.yaml", "\xef\xbb\xbf# Mine\r\n---\r\ntimings:\r\n  - samples: 7\r\n"
                         "    implementation: 1\r\n    shape: 1\r\n    bytes: 8\r\n"
                         "    nanoseconds: 500\r\ncovey_models_version: 1");
    expect_only(500, 7);
}

TEST(an_empty_file_has_no_timings_and_no_fault)
{
    static const char *const texts[] = {"", "\xef\xbb\xbf", "\r\n# Cleared.\r\n", HEAD};
    for (size_t i = 0; i < COUNT(texts); i++) {
        write_text("k.yaml", texts[i]);
        warnings_begin();
        size_t count = load();
        save(row(1, 500, 7));
        assert_string_equal(warnings_end(), "");
        assert_int_equal(count, 0);
        assert_string_equal(read_text("k.yaml"), HEAD ROW);
    }
}

TEST(a_run_replaces_a_timing_whose_name_has_other_letter_case)
{
    save((struct model_row){"k", "FAST", 1, 8, 0, 900, 7, 0});
    save((struct model_row){"k", "fast", 1, 8, 0, 100, 7, 0});
    expect_only(100, 7);
}

static void write_repeated(const char *start, const char *part, int count)
{
    FILE *file = fopen("k.yaml", "w");
    assert_non_null(file);
    fputs(start, file);
    for (int i = 0; i < count; i++)
        fputs(part, file);
    fclose(file);
}

TEST(files_past_the_limits_are_refused)
{
    static const struct {
        const char *start;
        const char *part;
        int count;
        const char *words;
    } cases[] = {{"", "#", (1 << 20) + 1, "k.yaml: larger than the limit of 1048576 bytes"},
                 {HEAD " ", "[", 1000000, "k.yaml:3: nested deeper than the limit of 16 levels"},
                 {HEAD "- &a {}\n", "- *a\n", 1024, "k.yaml:1027: more than the limit of 1024"},
                 {HEAD, ROW, 513, "k.yaml:2: more than the limit of 512 timings"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_repeated(cases[i].start, cases[i].part, cases[i].count);
        warnings_begin();
        size_t count = load();
        expect_warning(cases[i].words);
        assert_int_equal(count, 0);
    }
}

TEST(a_link_in_a_files_place_is_not_written_through)
{
    write_text("other", "");
    assert_int_equal(symlink("other", "k.yaml"), 0);
    save(row(1, 500, 7));
    assert_string_equal(read_text("other"), "");
    expect_only(500, 7);
}

static struct model_row merged(struct model_row one, struct model_row other)
{
    struct model_row rows[] = {one, row(9, 1, 1), other};
    struct model_table table = {rows, COUNT(rows), COUNT(rows)};
    model_table_merge(&table);
    assert_int_equal(table.count, 2);
    return rows[0];
}

TEST(ranks_that_agree_are_averaged_and_a_disturbed_one_is_outvoted)
{
    assert_int_equal(merged(row(1, 100, 6), row(1, 140, 2)).nanoseconds, 110);
    assert_int_equal(merged(row(1, 900, 2), row(1, 100, 6)).nanoseconds, 100);
    assert_int_equal(merged(row(1, 100, 7), row(1, 900, 7)).nanoseconds, 100);
    assert_int_equal(merged(row(1, 1, 0), row(1, 900, 1)).nanoseconds, 900);
}

TEST(a_run_replaces_what_it_timed_and_keeps_the_rest)
{
    save(row(1, 100, 7));
    save(row(2, 200, 7));
    save(row(1, 900, 2));
    assert_int_equal(load(), 2);
    assert_int_equal(loaded.rows[0].nanoseconds, 900);
    assert_int_equal(loaded.rows[1].nanoseconds, 200);
}

TEST(a_lone_long_sample_counts_only_if_it_keeps_coming)
{
    save(row(1, 100, 2));
    save(row(1, 900, 1));
    expect_only(100, 1);
    save(row(1, 900, 1));
    expect_only(900, 1);
}

TEST(a_timing_that_runs_pass_over_fades)
{
    save(row(1, 100, 2));
    save(row(1, 1, 0));
    expect_only(100, 1);
    save(row(1, 1, 0));
    warnings_begin();
    size_t count = load();
    assert_string_equal(warnings_end(), "");
    assert_int_equal(count, 0);
}

TEST(a_full_file_drops_its_oldest)
{
    static struct model_row rows[MOST_SAVED_ROWS];
    for (size_t i = 0; i < COUNT(rows); i++)
        rows[i] = row(i, 100, 7);
    save(row(5000, 100, 7));
    model_store_save(".", &(struct model_table){rows, COUNT(rows), COUNT(rows)}, false);
    assert_int_equal(load(), MOST_SAVED_ROWS);
    assert_memory_equal(&loaded.rows[MOST_SAVED_ROWS - 1].shape, &rows[MOST_SAVED_ROWS - 1].shape,
                        sizeof rows->shape);
}

TEST(a_damaged_file_costs_a_warning_and_is_replaced)
{
    static const char *const cases[][2] = {
        {"timings: []", "k.yaml:1: covey_models_version is missing"},
        {"covey_model_version: 1", "k.yaml:1: unknown key \"covey_model_version\"; did you mean "
                                   "covey_models_version?"},
        {HEAD "Timing: []", "k.yaml:3: unknown key \"Timing\"; did you mean timings?"},
        {HEAD ROW "- {flop: 1}", "k.yaml:4: unknown key \"flop\"; did you mean flops?"},
        {HEAD "- {shape: [1]}", "k.yaml:3: shape must be a whole number"},
        {HEAD "- shape: 1\n  bytes: 1\n  nanoseconds: 1\n  samples: 8",
         "k.yaml:6: samples must be a whole number from 1 to 7"},
        {"\xff\x01garbage", "k.yaml:1: "},
        {"- a list", "must hold \"key: value\" pairs"},
        {HEAD "  7", "k.yaml:2: timings must be a list"},
        {HEAD ROW "- {implementation: \"1\", sha", "invalid YAML"},
        {HEAD ROW "- 7", "k.yaml:4: each timing must hold"},
        {HEAD ROW "- {shape: 1}", "k.yaml:4: bytes is missing"},
        {HEAD "- {shape: -1}", "shape must be a whole number"},
        {HEAD "- {shape: 1, bytes: 1, nanoseconds: .nan}", "nanoseconds must be a whole number"},
        {HEAD "- {shape: 1, bytes: 1, nanoseconds: 0}", "nanoseconds must be a whole number"},
        {HEAD "- {shape: 1, bytes: 1, nanoseconds: 1, samples: 1}", "implementation must be"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_text("k.yaml", cases[i][0]);
        warnings_begin();
        size_t count = load();
        expect_warning(cases[i][1]);
        assert_int_equal(count, 0);
        warnings_begin();
        save(row(1, 500, 7));
        expect_warning("damaged");
        assert_string_equal(read_text("k.yaml"), HEAD ROW);
    }
}

TEST(a_later_version_is_left_alone)
{
    const char *text = "covey_models_version: 2\ntimings:\n" ROW;
    write_text("k.yaml", text);
    warnings_begin();
    size_t count = load();
    expect_warning("has version 2");
    assert_int_equal(count, 0);
    warnings_begin();
    save(row(2, 100, 7));
    expect_warning("neither used nor replaced");
    assert_string_equal(read_text("k.yaml"), text);
}

TEST(a_pipe_in_a_files_place_is_not_waited_for)
{
    assert_int_equal(mkfifo("k.yaml", 0600), 0);
    warnings_begin();
    load();
    expect_warning("not a regular file");
}

/* Permissions do not bind root, so the folder is made impossible instead. */
TEST(a_folder_that_cannot_be_made_is_named)
{
    write_text("file", "");
    expect_failure(try_save("file/models", row(1, 100, 7)), "file/models: Not a directory");
}

TEST(a_write_that_fails_leaves_the_old_file)
{
    save(row(1, 500, 7));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof HEAD ROW + 20, before.rlim_max});
    bool is_saved = try_save(".", row(2, 500, 7));
    setrlimit(RLIMIT_FSIZE, &before);
    expect_failure(is_saved, ".: File too large");
    assert_string_equal(read_text("k.yaml"), HEAD ROW);
}

TEST(a_job_that_keeps_the_lock_is_not_awaited_for_ever)
{
    int lock = open(".lock", O_RDWR | O_CREAT, 0600);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    expect_failure(try_save(".", row(1, 100, 7)), "another job keeps ./.lock locked");
    close(lock);
}

TEST(jobs_that_save_at_once_lose_nothing_and_readers_see_whole_files)
{
    enum { JOBS = 3, SAVES = 20 };
    warnings_begin();
    for (uint64_t job = 0; job < JOBS; job++) {
        if (fork() != 0)
            continue;
        for (uint64_t i = 0; i < SAVES; i++)
            try_save(".", row(job * SAVES + i, 100, 7));
        _exit(0);
    }
    bool has_shrunk = false;
    for (size_t most = 0; waitpid(-1, NULL, WNOHANG) >= 0; most = loaded.count)
        has_shrunk |= load() < most;
    assert_string_equal(warnings_end(), "");
    assert_false(has_shrunk);
    assert_int_equal(load(), JOBS * SAVES);
}

static void expect_folder(const char *setting, const char *expected)
{
    char folder[PATH_MAX];
    assert_true(model_store_folder(setting, "gpu A/B 1", folder));
    assert_string_equal(folder, expected);
}

TEST(the_folder_follows_the_setting_the_cache_and_the_home)
{
    setenv("HOME", "/h", 1);
    setenv("XDG_CACHE_HOME", "/c", 1);
    expect_folder("mine", "mine/gpu-A-B-1");
    expect_folder("", "/c/covey/models/gpu-A-B-1");
    setenv("XDG_CACHE_HOME", "relative", 1);
    expect_folder("", "/h/.cache/covey/models/gpu-A-B-1");
    unsetenv("HOME");
    assert_false(model_store_folder("", "cpu", (char[PATH_MAX]){0}));
    assert_non_null(strstr(covey_error(), "HOME"));
}

TEST(kernels_names_become_distinct_file_names)
{
    char one[MODEL_STEM_CAPACITY];
    char other[MODEL_STEM_CAPACITY];
    model_store_stem("../a b", one);
    model_store_stem("../a/b", other);
    assert_string_not_equal(one, other);
    assert_null(strchr(other, '/'));
    model_store_stem("gemm_64", one);
    assert_string_equal(one, "gemm_64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(the_text_is_as_documented),
        STORE_TEST(any_name_and_number_comes_back),
        STORE_TEST(an_editors_changes_do_no_harm),
        STORE_TEST(an_empty_file_has_no_timings_and_no_fault),
        STORE_TEST(a_run_replaces_a_timing_whose_name_has_other_letter_case),
        STORE_TEST(files_past_the_limits_are_refused),
        STORE_TEST(a_link_in_a_files_place_is_not_written_through),
        STORE_TEST(ranks_that_agree_are_averaged_and_a_disturbed_one_is_outvoted),
        STORE_TEST(a_run_replaces_what_it_timed_and_keeps_the_rest),
        STORE_TEST(a_lone_long_sample_counts_only_if_it_keeps_coming),
        STORE_TEST(a_timing_that_runs_pass_over_fades),
        STORE_TEST(a_full_file_drops_its_oldest),
        STORE_TEST(a_damaged_file_costs_a_warning_and_is_replaced),
        STORE_TEST(a_later_version_is_left_alone),
        STORE_TEST(a_pipe_in_a_files_place_is_not_waited_for),
        STORE_TEST(a_folder_that_cannot_be_made_is_named),
        STORE_TEST(a_write_that_fails_leaves_the_old_file),
        STORE_TEST(a_job_that_keeps_the_lock_is_not_awaited_for_ever),
        STORE_TEST(jobs_that_save_at_once_lose_nothing_and_readers_see_whole_files),
        STORE_TEST(the_folder_follows_the_setting_the_cache_and_the_home),
        STORE_TEST(kernels_names_become_distinct_file_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
