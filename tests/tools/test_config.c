/* The file that covey-tune writes gives every rank just what the winning trial gave it. */
#include "common/arithmetic.h"
#include "tune/config.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const char *tries[] = {"node.policy=eager", "cluster.batch=2ms", "custom.label=a: #b",
                              "contexts.big.sms=8"};
static const struct choice all = {{1, 1, 1, 1}};

static const char *const files[] = {
    "",
    "# nothing\n---\n",
    "node:\ncluster: ~\ncontexts: {big: }\n",
    "{\"version\": 1, \"node\": {\"policy\": \"dmda\", \"window\": 7}}",
    "\xef\xbb\xbfnode:\r\n  window: 7  # few\r\nversion: 1\r\n",
    "policy: {kernels: [\"*a*\", b], library: }\nmodels: {dir: 'null'}\n",
    "trace: {file: \"\xc3\xa9\\n\"}",
    "node: &usual {policy: dmda, window: 7}\nranks: {1: {node: *usual}}\n",
    "hosts: {\"*7\": {cluster: {batch: 9ms}}}\nranks: {0-1: {contexts: {big: {sms: 4}}}}\n"};

static struct settings resolve(const char *text, const char *trial, int rank)
{
    struct settings settings;
    struct settings_sources sources = {.file_name = "own.yaml",
                                       .file_text = text,
                                       .file_size = strlen(text),
                                       .host = rank == 1 ? "node7" : "node1",
                                       .rank = rank,
                                       .trial = trial};
    if (settings_resolve(&sources, &settings))
        fail_msg("%s in:\n%s", covey_error(), text);
    return settings;
}

/* The caller frees the text. */
static char *write_over(const char *own, const struct space *space)
{
    char name[] = "tuned-XXXXXX";
    close(mkstemp(name));
    struct config config;
    assert_int_equal(document_load(&config.document, "own.yaml", own, strlen(own)), COVEY_OK);
    assert_int_equal(config_write(&config, space, &all, "one\ntwo\n", name), OUTCOME_OK);
    config_free(&config);
    char *text = NULL;
    size_t size = 0;
    assert_int_equal(settings_read_file(name, &text, &size), COVEY_OK);
    unlink(name);
    return text;
}

static void assert_same(const struct settings *one, const struct settings *other, const char *name)
{
    assert_string_equal(settings_value(one, name)->text, settings_value(other, name)->text);
}

static void the_file_does_what_the_trial_did(void **state)
{
    (void)state;
    static struct space space;
    assert_int_equal(space_open(&space, (struct text_list){tries, COUNT_OF(tries)}), OUTCOME_OK);
    char trial[TRIAL_CAPACITY];
    choice_trial(&space, &all, true, trial);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *text = write_over(files[i], &space);
        assert_memory_equal(text, "# one\n# two\n", strlen("# one\n# two\n"));
        assert_true(strstr(text, "\nversion: 1\n") || strstr(text, "\n\"version\": 1\n"));
        for (int rank = 0; rank < 3; rank++) {
            struct settings tried = resolve(files[i], trial, rank);
            struct settings written = resolve(text, NULL, rank);
            for (size_t row = 0; row < setting_count; row++)
                assert_same(&tried, &written, setting_table[row].name);
            for (size_t knob = 0; knob < space.knob_count; knob++)
                assert_same(&tried, &written, space.knobs[knob].name);
            settings_free(&tried);
            settings_free(&written);
        }
        free(text);
    }
}

static void assert_value(const struct settings *settings, const char *name, const char *text,
                         bool is_on_trial)
{
    assert_string_equal(settings_value(settings, name)->text, text);
    assert_int_equal(settings_value(settings, name)->is_on_trial, is_on_trial);
}

static void a_trial_outranks_only_the_top_level(void **state)
{
    (void)state;
    setenv("COVEY_CLUSTER_CHUNK", "3MiB", true);
    struct settings settings = resolve(
        "node: {policy: dmda, window: 7}\nranks: {1: {cluster: {batch: 9ms, horizon: 8ms}}}",
        "node.policy=eager;node.window;cluster.batch=2ms;cluster.horizon;cluster.chunk=1MiB", 1);
    unsetenv("COVEY_CLUSTER_CHUNK");
    assert_value(&settings, "node.policy", "eager", true);
    assert_value(&settings, "node.window", "7", true);
    assert_value(&settings, "cluster.batch", "9ms", false);
    assert_value(&settings, "cluster.horizon", "8ms", false);
    assert_value(&settings, "cluster.chunk", "3MiB", false);
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_file_does_what_the_trial_did),
                                       cmocka_unit_test(a_trial_outranks_only_the_top_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
