/* Which files a trace and a graph may replace, and what is left when they cannot be written. */
#include "base/trace.h"
#include "trace/traced.h"

#include <stdio.h>
#include <string.h>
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
    expect_refusal("trace.file=same trace.graph=same", "are both \"same\"");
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
        CASE(only_its_own_kind_or_an_empty_file_is_replaced),
        CASE(a_file_that_appears_during_the_run_is_kept),
        CASE(a_full_disk_fails_the_close),
        CASE(without_memory_the_run_goes_on_and_leaves_no_trace),
    };
    return RUN_TESTS(tests);
}
