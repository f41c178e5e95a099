/* Config files as editors save them and people mistype them, and the reader's limits. */
#include "base/settings_yaml.h"
#include "settings/resolve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void spellings_of_one_file(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "cpu: {workers: 3, bind: false}",
        "cpu:\r\n  workers: 3\r\n  bind: FALSE\r\n",
        "\xef\xbb\xbf"
        "cpu:\n  workers: 3\n  bind: no\n",
        "%YAML 1.1\n---\nversion: 1\ncuda:\nhosts:\ncpu:\n  workers: '3' # three\n  bind: "
        "Off\n...\n",
        "{\"cpu\": {\"workers\": 3, \"bind\": false}}",
        "cpu: {workers: 3, bind: false}\n---\n",
        "hosts: {far: &small {cpu: {workers: 3, bind: false}}}\nranks: {0: *small}"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const struct settings *settings = resolved(from_file(texts[i]));
        assert_int_equal(settings->cpu.workers, 3);
        assert_false(settings->cpu.bind);
    }
}

static void empty_files_and_nulls(void **state)
{
    (void)state;
    static const char *const texts[] = {"",   "\xef\xbb\xbf",     "\n# nothing\n",    "---\n",
                                        "{}", "trace: {file: ~}", "trace:\n  file:\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_string_equal(resolved(from_file(texts[i]))->trace.file, "");
    assert_string_equal(resolved(from_file("trace: {file: 'null'}"))->trace.file, "null");
}

static void errors_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"cpu:\r\n\r\n  wokers: 2", "covey.yaml:3: ", "did you mean cpu.workers?"},
        {"\ncdua: {}", "covey.yaml:2: ", "unknown section \"cdua\"; did you mean cuda?"},
        {"cpu:\n\xc2\xa0 workers: 1", "covey.yaml:2: ", "no-break spaces"},
        {"rank: {}", "covey.yaml:1: ", "did you mean ranks?"},
        {"workers: 2", "covey.yaml:1: ", "did you mean cpu: {workers: ...}?"},
        {"cuda.streams: 2", "covey.yaml:1: ", "did you mean cuda: {streams: ...}?"},
        {"cpu:\n  workers: 0", "covey.yaml:2: ", "from 1 to 4096, not \"0\""},
        {"cpu:\n  workers:", "covey.yaml:2: ", "not \"\""},
        {"cuda:\n  devices: [0, 1]", "covey.yaml:2: ", "cuda.devices must be a single value"},
        {"trace: {file: \"a\\0b\"}", "covey.yaml:1: ", "trace.file must be a single value"},
        {"cpu: 4", "covey.yaml:1: ", "cpu must hold \"key: value\" pairs, not the text \"4\""},
        {"- cpu", "covey.yaml:1: ", "not a list"},
        {"cpu:\n  bind: no\n  bind: no", "covey.yaml:3: ", "key \"bind\", first on line 2"},
        {"cpu: {}\nnode: {}\ncpu: {}", "covey.yaml:3: ", "duplicate key \"cpu\""},
        {"ranks:\n  1: {}\n  1: {}", "covey.yaml:3: ", "duplicate key \"1\""},
        {"[a]: 1", "covey.yaml:1: ", "a key must be plain text"},
        {"cpu: &a {}\ncuda: {<<: *a}", "covey.yaml:2: ", "merge keys"},
        {"&a {cpu: *a}", "covey.yaml:1: ", "limit of 16 levels"},
        {"policy: {kernels: [*gemm*]}", "covey.yaml:1: ", "quote a pattern that begins with *"},
        {"cpu: *missing", "covey.yaml:1: ", "undefined alias"},
        {"cpu:\n\tworkers: 2", "covey.yaml:2: ", "spaces, not tabs"},
        {"version:\xc2\xa0 1\ncpu: {}", "covey.yaml:2: ", "line 1 has a no-break space"},
        {"cpu: {workers: 2\nnode: {}", "covey.yaml:2: ", "invalid YAML"},
        {"cpu: {}\n# caf\xe9 noir\n", "covey.yaml:2: ", "UTF-8"},
        {"cpu: {}\n---\nnode: {}", "covey.yaml:2: ", "a second YAML document"},
        {"cpu: {}\n---\n---\nnode: {}", "covey.yaml:3: ", "a second YAML document"},
        {"future: {}\nversion: 2", "covey.yaml:2: ", "of version 2, and this release"},
        {"version: one", "covey.yaml:1: ", "version must be 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(from_file(cases[i][0]), cases[i][1], cases[i][2]);
}

/* `start`, then `count` times `before`, a rising number if `after` is given, and `after`. */
static const char *repeated(const char *start, const char *before, const char *after, int count)
{
    static char text[2 * DOCUMENT_MAX_BYTES];
    char *end = stpcpy(text, start);
    for (int i = 0; i < count; i++) {
        end = stpcpy(end, before);
        if (after)
            end += snprintf(end, 64, "%d%s", i, after);
    }
    return text;
}

static void limits(void **state)
{
    (void)state;
    assert_true(resolved(from_file(repeated("", "#", NULL, DOCUMENT_MAX_BYTES)))->cpu.bind);
    assert_refused(from_file(repeated("", "#", NULL, DOCUMENT_MAX_BYTES + 1)),
                   "covey.yaml: ", "limit of 1048576 bytes");
    assert_refused(from_file(repeated("", "[", NULL, 1000000)),
                   "covey.yaml:1: ", "limit of 16 levels");
    assert_refused(from_file(repeated("", "- ", NULL, 500000)),
                   "covey.yaml:1: ", "limit of 16 levels");

    const char *anchor = "ranks:\n  9999: &a {cpu: {workers: 5}}\n";
    const char *most = repeated(anchor, "  ", ": *a\n", DOCUMENT_MAX_ALIASES - 1);
    assert_int_equal(resolved(from_file(most))->cpu.workers, 5);
    assert_refused(from_file(repeated(anchor, "  ", ": *a\n", DOCUMENT_MAX_ALIASES)),
                   "covey.yaml:1026: ", "limit of 1024 anchors, aliases and tags");

    most = repeated("ranks:\n", "  ", ": {cpu: {workers: 6}}\n", DOCUMENT_MAX_KEYS);
    assert_int_equal(resolved(from_file(most))->cpu.workers, 6);
    assert_refused(from_file(repeated("ranks:\n", "  ", ":\n", DOCUMENT_MAX_KEYS + 1)),
                   "covey.yaml:1: ", "limit of 4096 keys");
}

static void aliases_cannot_multiply_the_work(void **state)
{
    (void)state;
    static char start[DOCUMENT_MAX_BYTES / 2];
    const char *path = repeated("ranks:\n  9999: &a {trace: {file: ", "x", NULL, 100000);
    assert_true(snprintf(start, sizeof start, "%s}}\n", path) < (int)sizeof start);
    assert_int_equal(strlen(resolved(from_file(repeated(start, "  ", ": *a\n", 19)))->trace.file),
                     100000);
    assert_refused(from_file(repeated(start, "  ", ": *a\n", 1000)),
                   "covey.yaml:22: ", "aliases expand the file beyond the limit of 2097152 bytes");

    /* Each line is ten times the one above it. */
    char *end = stpcpy(start, "k0: &a0 x\n");
    for (int line = 1; line < 12; line++) {
        end += sprintf(end, "k%d: &a%d [", line, line);
        for (int i = 0; i < 10; i++)
            end += sprintf(end, "*a%d, ", line - 1);
        end = stpcpy(end, "]\n");
    }
    assert_refused(from_file(start), "covey.yaml:7: ", "aliases expand the file");
}

static void custom_settings_are_limited(void **state)
{
    (void)state;
    assert_non_null(resolved(from_file(repeated("custom:\n", "  k", ": 1\n", 256)))->custom);
    assert_refused(from_file(repeated("custom:\n", "  k", ": 1\n", 257)),
                   "covey.yaml:258: ", "limit of 256 custom settings");
}

static void unreadable_files(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{DEFAULT_CONFIG ".missing", ".missing: No such file"},
                                           {".", "Is a directory"},
                                           {"/dev/zero", "/dev/zero: larger than the limit"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = NULL;
        size_t size = 0;
        assert_int_equal(settings_read_file(cases[i][0], &text, &size), COVEY_ERROR_SETTING);
        assert_non_null(strstr(covey_error(), cases[i][1]));
        assert_null(text);
    }
}

static void default_yaml_gives_every_default(void **state)
{
    (void)state;
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(settings_read_file(DEFAULT_CONFIG, &text, &size), COVEY_OK);
    assert_int_equal(strlen(text), size);
    const struct settings *settings = resolved(from_file(text));
    free(text);
    for (size_t i = 0; i < setting_count; i++) {
        if (strcmp(settings->values[i].origin, "default") == 0)
            fail_msg("configs/default.yaml lacks %s", setting_table[i].name);
        assert_string_equal(settings->values[i].text, setting_table[i].default_text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SETTINGS_TEST(spellings_of_one_file),
        SETTINGS_TEST(empty_files_and_nulls),
        SETTINGS_TEST(errors_name_the_line_and_the_cause),
        SETTINGS_TEST(limits),
        SETTINGS_TEST(aliases_cannot_multiply_the_work),
        SETTINGS_TEST(custom_settings_are_limited),
        SETTINGS_TEST(unreadable_files),
        SETTINGS_TEST(default_yaml_gives_every_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
