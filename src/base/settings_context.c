/* Keeps an entry for each context that is mentioned, and checks its values by context_table. */
#include "base/settings_context.h"
#include "base/settings_table.h"
#include "base/status.h"

#include <covey/context.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX CONTEXT_SECTION "."

/* A setting's name, taken apart. */
struct address {
    char context[SETTING_NAME_CAPACITY];
    const struct setting *row;
};

bool context_is_name(const char *name)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0;
}

static const char *key_of(const struct setting *row)
{
    return strrchr(row->name, '.') + 1;
}

static covey_status read_address(const char *name, struct address *address)
{
    const char *context = name + strlen(PREFIX);
    const char *dot = strrchr(context, '.');
    if (!dot)
        return FAIL(COVEY_ERROR_SETTING, "write \"%.64s\" as " PREFIX "NAME.key", name);
    *address = (struct address){.row = context_table};
    snprintf(address->context, sizeof address->context, "%.*s", (int)(dot - context), context);
    for (const struct setting *row = context_table; row < context_table + CONTEXT_KEYS; row++)
        if (spelling_distance(dot + 1, key_of(row)) <
            spelling_distance(dot + 1, key_of(address->row)))
            address->row = row;
    if (strcmp(dot + 1, key_of(address->row)) != 0)
        return FAIL(COVEY_ERROR_SETTING, "a context has no key \"%.64s\"; did you mean %s?",
                    dot + 1, key_of(address->row));
    return COVEY_OK;
}

static struct context_settings *find(const struct settings *settings, const char *context)
{
    struct context_settings *entry = settings->contexts;
    while (entry && strcmp(entry->name, context) != 0)
        entry = entry->next;
    return entry;
}

covey_status context_mention(struct settings *settings, const char *context)
{
    size_t length = strlen(context);
    if (!setting_is_word(context, length))
        return FAIL(COVEY_ERROR_SETTING,
                    "the name of context \"%.64s\" must be 1 to %d lower-case letters, digits and "
                    "underscores",
                    context, SETTING_LONGEST_WORD);
    if (!settings || find(settings, context))
        return COVEY_OK;
    struct context_settings **end = &settings->contexts;
    for (int count = 1; *end; end = &(*end)->next, count++)
        if (count == COVEY_MAX_CONTEXTS)
            return FAIL(COVEY_ERROR_SETTING, "a rank can have at most %d contexts", count);
    *end = calloc(1, sizeof **end + length + 1);
    if (!*end)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for context \"%s\"", context);
    memcpy((*end)->name, context, length + 1);
    return COVEY_OK;
}

covey_status context_assign(struct settings *settings, const char *name, const char *text,
                            const char *origin)
{
    struct address address;
    covey_status status = read_address(name, &address);
    if (!status)
        status = context_mention(settings, address.context);
    if (status)
        return status;
    struct context_settings *entry = settings ? find(settings, address.context) : NULL;
    struct setting row = *address.row;
    row.name = name;
    return setting_store(&row, text, origin, entry,
                         entry ? &entry->values[address.row - context_table] : NULL);
}

const struct setting_value *context_value(const struct settings *settings, const char *name)
{
    struct address address;
    if (read_address(name, &address))
        return NULL;
    const struct context_settings *entry = find(settings, address.context);
    const struct setting_value *value = entry ? &entry->values[address.row - context_table] : NULL;
    return value && value->text ? value : FAIL(NULL, "%.64s is not set", name);
}

void context_free_settings(struct settings *settings)
{
    while (settings->contexts) {
        struct context_settings *entry = settings->contexts;
        settings->contexts = entry->next;
        for (int i = 0; i < CONTEXT_KEYS; i++) {
            free(entry->values[i].text);
            free(entry->values[i].origin);
        }
        free(entry);
    }
}
