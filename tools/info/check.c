/* Checks a config file apart from opening with it. Opening looks up only the names that apply: not
 * those for other hosts and ranks, nor those that a variable or --set outranks. */
#include "base/settings_file.h"
#include "base/settings_yaml.h"
#include "info/facts.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_CAPACITY = MESSAGE_CAPACITY / 2 };

struct checker {
    struct document document;
    char policies[NAMES_CAPACITY]; /* With ", " between. */
    char balancers[NAMES_CAPACITY];
    bool has_library;            /* Some rank's policy may then have any name. */
    struct failure wrong_policy; /* The first. */
};

covey_status check_form(const char *name)
{
    char *text = NULL;
    struct settings_sources sources = {.file_name = name};
    covey_status status = settings_read_file(name, &text, &sources.file_size);
    sources.file_text = text;
    if (!status)
        status = settings_apply_file(&sources, NULL);
    free(text);
    return status;
}

static covey_status check_name(const struct checker *checker, const struct document_entry *entry,
                               const char *names)
{
    struct setting row = {.name = entry->key, .type = SETTING_CHOICE, .choices = names};
    char *text = document_join(&checker->document, entry);
    covey_status status = text ? setting_store(&row, text, "", NULL, NULL) : COVEY_OK;
    free(text);
    return status ? DOCUMENT_FAIL(&checker->document, entry->line, "%s", covey_error()) : COVEY_OK;
}

static bool is_key(const struct document_entry *entry, const char *key)
{
    return strcmp(entry->key, key) == 0;
}

/* The file's form is sound, so a key with a plain value says which setting it is. */
static covey_status check_entry(struct checker *checker, const struct document_entry *entry)
{
    const char *text = document_text(entry);
    if (is_key(entry, "balancer") && text && *text)
        return check_name(checker, entry, checker->balancers);
    if (is_key(entry, "transport") && text && *text)
        return check_name(checker, entry, TRANSPORT_NAMES);
    checker->has_library |= is_key(entry, "library") && text && *text;
    struct failure *wrong = &checker->wrong_policy;
    if (is_key(entry, "policy") && text && *text && !wrong->status) {
        wrong->status = check_name(checker, entry, checker->policies);
        snprintf(wrong->message, sizeof wrong->message, "%s", covey_error());
    }
    if (text || entry->value->type != YAML_MAPPING_NODE || is_key(entry, "custom"))
        return COVEY_OK;
    size_t count = 0;
    covey_status status = document_mapping(&checker->document, entry, &count);
    for (size_t i = 0; i < count && !status; i++) {
        struct document_entry child = document_child(&checker->document, entry, i);
        status = check_entry(checker, &child);
    }
    return status;
}

/* It takes `list`. */
static void add_names(char names[NAMES_CAPACITY], json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        size_t length = strlen(names);
        snprintf(names + length, NAMES_CAPACITY - length, "%s%s", length ? ", " : "",
                 json_string_value(json_object_get(json_array_get(list, i), "name")));
    }
    json_decref(list);
}

covey_status check_names(const covey_runtime *runtime, const char *name)
{
    struct checker checker = {.policies = "auto"};
    add_names(checker.policies, facts_of_policies(runtime));
    add_names(checker.balancers, facts_of_balancers());
    char *text = NULL;
    size_t size = 0;
    covey_status status = settings_read_file(name, &text, &size);
    if (!status)
        status = document_load(&checker.document, name, text, size);
    free(text);
    if (status)
        return status;
    struct document_entry root = document_root(&checker.document);
    status = check_entry(&checker, &root);
    document_free(&checker.document);
    if (status || checker.has_library || !checker.wrong_policy.status)
        return status;
    return FAIL(checker.wrong_policy.status, "%s", checker.wrong_policy.message);
}
