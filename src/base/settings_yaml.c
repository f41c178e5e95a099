/* The limits of configs and models, and checks of their mappings. */
#include "base/settings_yaml.h"
#include "base/hash.h"
#include "yaml_tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

covey_status document_check_size(const char *name, size_t size)
{
    if (size > DOCUMENT_MAX_BYTES)
        return FAIL(COVEY_ERROR_SETTING, "%s: larger than the limit of %d bytes", name,
                    DOCUMENT_MAX_BYTES);
    return COVEY_OK;
}

covey_status document_load(struct document *document, const char *name, const char *text,
                           size_t size)
{
    struct yaml_limits limits = {.depth = DOCUMENT_MAX_DEPTH,
                                 .aliases = DOCUMENT_MAX_ALIASES,
                                 .values = SIZE_MAX,
                                 .expanded_bytes = DOCUMENT_MAX_EXPANDED};
    struct yaml_fault fault;
    document->name = name;
    covey_status status = document_check_size(name, size);
    if (status || yaml_tree_load(&document->tree, text, size, limits, &fault))
        return status;
    return fault.line ? DOCUMENT_FAIL(document, fault.line, "%s", fault.reason)
                      : FAIL(COVEY_ERROR_MEMORY, "no memory to read %s", name);
}

void document_free(struct document *document)
{
    yaml_document_delete(&document->tree);
}

struct document_entry document_root(const struct document *document)
{
    const yaml_node_t *root = yaml_document_get_root_node((yaml_document_t *)&document->tree);
    return (struct document_entry){"the file", root ? root->start_mark.line + 1 : 1, root};
}

const char *document_text(const struct document_entry *entry)
{
    return yaml_tree_is_null(entry->value) ? "" : yaml_tree_text(entry->value);
}

char *document_join(const struct document *document, const struct document_entry *entry)
{
    const char *single = document_text(entry);
    if (single || entry->value->type != YAML_SEQUENCE_NODE)
        return single ? strdup(single) : NULL;
    char *joined = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&joined, &size);
    if (!out)
        return NULL;
    bool is_whole = true;
    const yaml_node_item_t *first = entry->value->data.sequence.items.start;
    const yaml_node_item_t *end = entry->value->data.sequence.items.top;
    for (const yaml_node_item_t *item = first; item < end && is_whole; item++) {
        const char *text =
            yaml_tree_text(yaml_document_get_node((yaml_document_t *)&document->tree, *item));
        is_whole = text && fprintf(out, "%s%s", item > first ? "," : "", text) >= 0;
    }
    if (fclose(out) == 0 && is_whole)
        return joined;
    free(joined);
    return NULL;
}

struct document_entry document_child(const struct document *document,
                                     const struct document_entry *entry, size_t index)
{
    yaml_document_t *tree = (yaml_document_t *)&document->tree;
    const yaml_node_pair_t *pair = &entry->value->data.mapping.pairs.start[index];
    const yaml_node_t *key = yaml_document_get_node(tree, pair->key);
    return (struct document_entry){yaml_tree_text(key), key->start_mark.line + 1,
                                   yaml_document_get_node(tree, pair->value)};
}

/* A hash table of a mapping's keys so far. A slot is 0, or a key's index plus 1. */
struct seen_keys {
    size_t size;
    uint16_t slots[2 * DOCUMENT_MAX_KEYS];
};

static const char NO_BREAK_SPACE[] = "\xc2\xa0";

static covey_status check_key(const struct document *document, const struct document_entry *entry,
                              size_t index, struct seen_keys *seen)
{
    struct document_entry child = document_child(document, entry, index);
    if (!child.key)
        return DOCUMENT_FAIL(document, child.line, "a key must be plain text");
    /* Text that is copied from a web page often has them, and YAML takes them for letters. */
    if (strncmp(child.key, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
        return DOCUMENT_FAIL(document, child.line,
                             "the line is indented with no-break spaces: use plain ones");
    if (strcmp(child.key, "<<") == 0)
        return DOCUMENT_FAIL(document, child.line,
                             "merge keys (<<) are not supported: alias a whole mapping instead");
    size_t slot = hash_text(child.key) % seen->size;
    for (; seen->slots[slot]; slot = (slot + 1) % seen->size) {
        struct document_entry earlier = document_child(document, entry, seen->slots[slot] - 1U);
        if (earlier.key && strcmp(earlier.key, child.key) == 0)
            return DOCUMENT_FAIL(document, child.line, "duplicate key \"%.64s\", first on line %zu",
                                 child.key, earlier.line);
    }
    seen->slots[slot] = (uint16_t)(index + 1);
    return COVEY_OK;
}

covey_status document_mapping(const struct document *document, const struct document_entry *entry,
                              size_t *count)
{
    *count = 0;
    if (yaml_tree_is_null(entry->value))
        return COVEY_OK;
    const char *text = document_text(entry);
    if (text)
        return DOCUMENT_FAIL(document, entry->line,
                             "%.64s must hold \"key: value\" pairs, not the text \"%.64s\"",
                             entry->key, text);
    if (entry->value->type != YAML_MAPPING_NODE)
        return DOCUMENT_FAIL(document, entry->line,
                             "%.64s must hold \"key: value\" pairs, not a list", entry->key);
    size_t keys =
        (size_t)(entry->value->data.mapping.pairs.top - entry->value->data.mapping.pairs.start);
    if (keys > DOCUMENT_MAX_KEYS)
        return DOCUMENT_FAIL(document, entry->line, "%.64s has more than the limit of %d keys",
                             entry->key, DOCUMENT_MAX_KEYS);
    struct seen_keys seen;
    seen.size = 2 * keys;
    memset(seen.slots, 0, seen.size * sizeof *seen.slots);
    for (size_t i = 0; i < keys; i++) {
        covey_status status = check_key(document, entry, i, &seen);
        if (status)
            return status;
    }
    *count = keys;
    return COVEY_OK;
}
