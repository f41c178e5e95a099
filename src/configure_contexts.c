/* Creates the contexts that the settings describe, parents first. */
#include "base/settings_table.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

/* -1 without a digit. */
static int take_number(const char **text)
{
    enum { MOST_DIGITS = 6 };
    size_t digits = strspn(*text, "0123456789");
    int number = digits > 0 && digits <= MOST_DIGITS ? (int)strtol(*text, NULL, 10) : -1;
    *text += digits;
    return number;
}

/* One number more than there are workers is enough to have the context refused. */
static bool read_ranges(const char *text, size_t most, int *numbers, size_t *count)
{
    for (;; text++) {
        int first = take_number(&text);
        int last = first;
        if (*text == '-') {
            text++;
            last = take_number(&text);
        }
        if (first < 0 || last < first || (*text && *text != ','))
            return false;
        for (; first <= last && *count <= most; first++)
            numbers[(*count)++] = first;
        if (!*text)
            return true;
    }
}

/* The caller frees `*numbers`. */
static covey_status read_list(const char *text, const char *key, int existing, int **numbers,
                              size_t *count)
{
    if (!text || !text[0] || strcasecmp(text, "none") == 0)
        return COVEY_OK;
    *numbers = calloc((size_t)existing + 1, sizeof **numbers);
    if (!*numbers)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for its %s", key);
    bool is_all = strcasecmp(text, "all") == 0;
    for (int i = 0; is_all && i < existing; i++)
        (*numbers)[(*count)++] = i;
    if (is_all || read_ranges(text, (size_t)existing, *numbers, count))
        return COVEY_OK;
    return FAIL(COVEY_ERROR_SETTING, "%s must be all, none or a list such as 0-3,6, not \"%.64s\"",
                key, text);
}

static covey_status create(covey_runtime *runtime, const struct context_settings *entry,
                           covey_context *parent)
{
    const struct node *node = &runtime->node;
    int *cpus = NULL;
    int *gpus = NULL;
    covey_context *context;
    covey_context_spec spec =
        COVEY_CONTEXT(.name = entry->name, .parent = parent, .policy = entry->policy,
                      .streams = (int)entry->streams, .sms = (int)entry->sms);
    covey_status status = read_list(entry->cpus, "cpus", node->cpu_count, &cpus, &spec.cpu_count);
    if (!status)
        status = read_list(entry->gpus, "gpus", node->gpu_count, &gpus, &spec.gpu_count);
    if (status)
        set_error("context \"%s\": %s", entry->name, covey_error());
    spec.cpus = cpus;
    spec.gpus = gpus;
    if (!status)
        status = covey_context_create(runtime, &spec, &context);
    free(cpus);
    free(gpus);
    return status;
}

static covey_status blame(const struct context_settings *entry)
{
    for (int i = 0; i < CONTEXT_KEYS; i++)
        if (entry->values[i].origin)
            return FAIL(COVEY_ERROR_SETTING, "%s (from %s)", covey_error(),
                        entry->values[i].origin);
    return COVEY_ERROR_SETTING;
}

/* Creates those whose parents exist. Returns one that is left, or NULL. */
static const struct context_settings *create_ready(covey_runtime *runtime, covey_status *status)
{
    const struct context_settings *left = NULL;
    for (const struct context_settings *entry = runtime->settings.contexts; entry && !*status;
         entry = entry->next) {
        covey_context *parent = covey_context_find(runtime, entry->parent);
        if (entry->parent && !parent)
            left = left ? left : entry;
        else if (!covey_context_find(runtime, entry->name) && create(runtime, entry, parent))
            *status = blame(entry);
    }
    return left;
}

static covey_status set_default(covey_runtime *runtime)
{
    const char *name = runtime->settings.node.context;
    covey_context *context = covey_context_find(runtime, name);
    if (context || !name[0])
        return covey_context_set_default(runtime, context);
    if (!runtime->settings.contexts)
        return FAIL(COVEY_ERROR_SETTING,
                    "node.context is \"%.64s\", but the settings have no contexts (from %s)", name,
                    settings_value(&runtime->settings, "node.context")->origin);
    char names[MESSAGE_CAPACITY / 2] = "\"\"";
    for (const struct context_settings *entry = runtime->settings.contexts; entry;
         entry = entry->next)
        snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", entry->name);
    return settings_refuse_name(&runtime->settings, "node.context", runtime->cluster.rank, names);
}

covey_status configure_contexts(covey_runtime *runtime)
{
    covey_status status = COVEY_OK;
    const struct context_settings *left = NULL;
    for (int depth = 0; depth <= COVEY_MAX_NESTING && !status; depth++)
        left = create_ready(runtime, &status);
    if (status || !left)
        return status ? status : set_default(runtime);
    set_error("context \"%s\": its parent \"%.64s\" is not a context, or the parents form a circle",
              left->name, left->parent);
    return blame(left);
}
