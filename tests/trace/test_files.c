/* Which files a trace and a graph may replace, and what is left when they cannot be written. */
#include "base/trace.h"
#include "trace/traced.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const SETTINGS[] = {"trace.file", "trace.graph"};
static const char PRECIOUS[] = "a user's file, longer than the beginning of either format";

static atomic_size_t refused_size;

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names. */
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size)
{
    return size && size == refused_size ? NULL : __real_malloc(size);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

static const char *setting_to(const char *setting, const char *path)
{
    static char text[128];
    snprintf(text, sizeof text, "%s=%s", setting, path);
    return text;
}

static void write_text(const char *path, const char *text)
{
    if (rank > 0)
        return;
    FILE *file = fopen(path, "w");
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void expect_precious(const char *path)
{
    if (rank > 0)
        return;
    char text[2 * sizeof PRECIOUS] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    assert_string_equal(text, PRECIOUS);
    unlink(path);
}

static void expect_refusal(const char *settings, const char *message)
{
    assert_all_fail(try_open(MPI_COMM_WORLD, settings, &runtime), COVEY_ERROR_SETTING, message);
}

TEST(a_path_that_cannot_be_written_fails_the_open)
{
    for (size_t i = 0; i < COUNT(SETTINGS); i++) {
        expect_refusal(setting_to(SETTINGS[i], "absent/file"), "absent/file");
        expect_refusal(setting_to(SETTINGS[i], "."), "not a regular file");
    }
}

TEST(one_file_cannot_hold_both_however_it_is_named)
{
    const char *path = job_file("");
    char link[80];
    char settings[256];
    snprintf(link, sizeof link, "%s.link", path);
    assert_true(rank > 0 || symlink(path, link) == 0);
    const char *const names[][2] = {{"", path}, {"./", path}, {"", link}};
    for (int exists = 0; exists < 2; exists++) {
        for (size_t i = 0; i < COUNT(names); i++) {
            snprintf(settings, sizeof settings, "trace.file=%s trace.graph=%s%s", path, names[i][0],
                     names[i][1]);
            expect_refusal(settings, "are both");
        }
        write_text(path, "");
    }
    assert_true(rank > 0 || (unlink(link) == 0 && unlink(path) == 0));
}

TEST(a_relative_path_is_from_the_folder_of_the_open)
{
    const char *path = job_file("");
    char folder[80];
    snprintf(folder, sizeof folder, "%s.%d", path, rank);
    for (size_t i = 0; i < COUNT(SETTINGS); i++) {
        start(setting_to(SETTINGS[i], path));
        assert_true(mkdir(folder, S_IRWXU) == 0 && chdir(folder) == 0);
        assert_ok(try_stop());
        assert_true(chdir("..") == 0 && rmdir(folder) == 0);
        assert_true(rank > 0 || unlink(path) == 0);
    }
}

TEST(only_its_own_kind_or_an_empty_file_is_replaced)
{
    const char *path = job_file("");
    for (size_t i = 0; i < COUNT(SETTINGS); i++) {
        write_text(path, "");
        for (int run = 0; run < 2; run++) {
            start(setting_to(SETTINGS[i], path));
            assert_ok(try_stop());
        }
        expect_refusal(setting_to(SETTINGS[1 - i], path), "which is not a t");
        write_text(path, PRECIOUS);
        expect_refusal(setting_to(SETTINGS[i], path), "would overwrite");
        expect_precious(path);
    }
}

TEST(a_file_that_appears_during_the_run_is_kept)
{
    const char *path = job_file("");
    for (size_t i = 0; i < COUNT(SETTINGS); i++) {
        start(setting_to(SETTINGS[i], path));
        write_text(path, PRECIOUS);
        assert_all_fail(try_stop(), COVEY_ERROR_SETTING, "would overwrite");
        expect_precious(path);
    }
}

TEST(a_full_disk_fails_the_close)
{
    for (size_t i = 0; i < COUNT(SETTINGS); i++) {
        start(setting_to(SETTINGS[i], "/dev/full"));
        assert_all_fail(try_stop(), COVEY_ERROR_SYSTEM, "No space left");
    }
}

TEST(without_memory_the_run_goes_on_and_leaves_no_trace)
{
    const size_t items[] = {sizeof(struct span), sizeof(struct edge)};
    const char *path = job_file("");
    for (size_t i = 0; i < COUNT(items); i++) {
        start(setting_to("trace.file", path));
        refused_size = rank == 1 ? TRACE_BLOCK * items[i] : 0;
        covey_handle *x = shared_handle(0, 1, NULL);
        for (int step = 0; step < 6; step++)
            SUBMIT(increment, COVEY_USES(COVEY_UPDATE(x)), .home = COVEY_RANK(step % 2));
        assert_int_equal(value_on(0, x), 6);
        assert_all_fail(try_stop(), COVEY_ERROR_MEMORY, "rank 1 had no memory for its trace");
        assert_int_equal(access(path, F_OK), -1);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_path_that_cannot_be_written_fails_the_open),
        CASE(one_file_cannot_hold_both_however_it_is_named),
        CASE(a_relative_path_is_from_the_folder_of_the_open),
        CASE(only_its_own_kind_or_an_empty_file_is_replaced),
        CASE(a_file_that_appears_during_the_run_is_kept),
        CASE(a_full_disk_fails_the_close),
        CASE(without_memory_the_run_goes_on_and_leaves_no_trace),
    };
    return RUN_TESTS(tests);
}
