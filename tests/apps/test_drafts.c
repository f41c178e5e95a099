/* Replacing a file whole: links, permissions, writers at once, and the drafts of dead ones. */
#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static void begin(struct draft *draft, const char *path, const char *text)
{
    assert_int_equal(draft_open(draft, path), 0);
    fputs(text, draft->file);
    fflush(draft->file);
}

static void replace(const char *path, const char *text)
{
    struct draft draft;
    begin(&draft, path, text);
    assert_int_equal(draft_commit(&draft), 0);
}

static void expect_text(const char *path, const char *expected)
{
    char text[16] = "";
    int file = open(path, O_RDONLY);
    assert_true(read(file, text, sizeof text - 1) >= 0);
    close(file);
    assert_string_equal(text, expected);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

TEST(the_target_changes_only_at_the_commit)
{
    replace("result", "old");
    struct draft draft;
    begin(&draft, "result", "lost");
    expect_text("result", "old");
    draft_discard(&draft);
    expect_text("result", "old");
    assert_false(exists(draft.name));
}

TEST(links_are_followed_even_to_a_file_that_is_yet_to_be_made)
{
    assert_int_equal(mkdir("inner", 0700), 0);
    assert_int_equal(symlink("inner/second", "first"), 0);
    assert_int_equal(symlink("real", "inner/second"), 0);
    replace("first", "one");
    expect_text("inner/real", "one");
    replace("first", "two");
    expect_text("inner/real", "two");
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_int_equal(draft_probe("loop"), ELOOP);
}

TEST(a_file_keeps_its_permissions_and_a_new_one_obeys_the_mask)
{
    struct stat facts;
    umask(027);
    replace("private", "one");
    assert_true(stat("private", &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_int_equal(chmod("private", 0604), 0);
    replace("private", "two");
    assert_true(stat("private", &facts) == 0 && (facts.st_mode & 0777) == 0604);
}

TEST(the_longest_name_works)
{
    char name[NAME_MAX + 1] = "";
    memset(name, 'x', NAME_MAX);
    replace(name, "long");
    expect_text(name, "long");
}

TEST(a_device_is_written_and_reports_its_failure)
{
    struct draft draft;
    assert_int_equal(draft_open(&draft, "/dev/full"), 0);
    assert_string_equal(draft.name, "");
    fputs("text", draft.file);
    assert_int_equal(draft_commit(&draft), ENOSPC);
}

TEST(writers_at_once_leave_each_others_drafts_alone)
{
    struct draft first;
    begin(&first, "result", "first");
    replace("result", "second");
    assert_int_equal(draft_commit(&first), 0);
    expect_text("result", "first");
}

TEST(a_killed_writers_draft_goes_with_the_next_write_in_its_folder)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct draft draft;
    pid_t child = fork();
    if (child == 0) {
        if (draft_open(&draft, "unborn") == 0 && write(ends[1], draft.name, PATH_MAX) > 0)
            kill(getpid(), SIGKILL);
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(read(ends[0], draft.name, PATH_MAX), PATH_MAX);
    close(ends[0]);
    assert_true(exists(draft.name));
    replace("other", "text");
    assert_false(exists(draft.name) || exists("unborn"));
}

TEST(another_hosts_draft_is_kept_for_a_day)
{
    const char *name = ".covey-draft-1.0@another host";
    replace(name, "far");
    replace("result", "one");
    assert_true(exists(name));
    struct timespec then = {.tv_sec = time(NULL) - 25L * 60 * 60};
    assert_int_equal(utimensat(AT_FDCWD, name, (struct timespec[]){then, then}, 0), 0);
    replace("result", "two");
    assert_false(exists(name));
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    (void)facts;
    (void)type;
    (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/covey-drafts-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_target_changes_only_at_the_commit),
        cmocka_unit_test(links_are_followed_even_to_a_file_that_is_yet_to_be_made),
        cmocka_unit_test(a_file_keeps_its_permissions_and_a_new_one_obeys_the_mask),
        cmocka_unit_test(the_longest_name_works),
        cmocka_unit_test(a_device_is_written_and_reports_its_failure),
        cmocka_unit_test(writers_at_once_leave_each_others_drafts_alone),
        cmocka_unit_test(a_killed_writers_draft_goes_with_the_next_write_in_its_folder),
        cmocka_unit_test(another_hosts_draft_is_kept_for_a_day)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return failures;
}
