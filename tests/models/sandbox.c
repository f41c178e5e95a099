/* What the tests that touch files share. */
#include "models/sandbox.h"
#include "base/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char sandbox[PATH_MAX];

static FILE *collected;
static int real_stderr;

void sandbox_create(void)
{
    snprintf(sandbox, sizeof sandbox, "%s/covey-test-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(sandbox));
    sandbox_enter();
}

void sandbox_enter(void)
{
    assert_int_equal(chdir(sandbox), 0);
    setenv("HOME", sandbox, 1);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("COVEY_MODELS_DIR");
}

static int remove_one(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about;
    (void)type;
    (void)place;
    return remove(path);
}

void sandbox_remove(void)
{
    assert_int_equal(nftw(sandbox, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static const char *read_and_close(FILE *file)
{
    static char text[1 << 14];
    assert_non_null(file);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

const char *read_text(const char *path)
{
    return read_and_close(fopen(path, "r"));
}

void warnings_begin(void)
{
    collected = tmpfile();
    assert_non_null(collected);
    real_stderr = dup(STDERR_FILENO);
    dup2(fileno(collected), STDERR_FILENO);
}

const char *warnings_end(void)
{
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    return read_and_close(collected);
}

void expect_warning(const char *words)
{
    const char *text = warnings_end();
    if (!strstr(text, words) || strchr(text, '\n') != text + strlen(text) - 1)
        fail_msg("expected one warning with \"%s\", but got: %s", words, text);
}
