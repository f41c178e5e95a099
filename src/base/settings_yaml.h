/* Reading the library's YAML files, with errors that name their lines. */
#ifndef COVEY_BASE_SETTINGS_YAML_H
#define COVEY_BASE_SETTINGS_YAML_H

#include "base/status.h"

#include <yaml.h>

enum {
    DOCUMENT_MAX_BYTES = 1 << 20,
    DOCUMENT_MAX_EXPANDED = 2 << 20, /* Bytes, with each alias replaced by what it stands for. */
    DOCUMENT_MAX_DEPTH = 16,
    DOCUMENT_MAX_ALIASES = 1024, /* Anchors, aliases and tags together. */
    DOCUMENT_MAX_KEYS = 4096     /* Of one mapping. */
};

struct document {
    const char *name;
    yaml_document_t tree;
};

/* One key of a mapping, with its value. */
struct document_entry {
    const char *key;
    size_t line;
    const yaml_node_t *value;
};

/* Sets a message that begins "FILE:LINE: " and yields COVEY_ERROR_SETTING. */
#define DOCUMENT_FAIL(document, line, ...)                                                         \
    (set_error(__VA_ARGS__),                                                                       \
     FAIL(COVEY_ERROR_SETTING, "%s:%zu: %s", (document)->name, (size_t)(line), covey_error()))

covey_status document_check_size(const char *name, size_t size);

/* `name` must outlive the document. On failure nothing is left to free. */
covey_status document_load(struct document *document, const char *name, const char *text,
                           size_t size);
void document_free(struct document *document);

/* The whole file, as the value of an entry. */
struct document_entry document_root(const struct document *document);

/* The value's text, which is empty for a null; NULL for a mapping, a list or text with a zero. */
const char *document_text(const struct document_entry *entry);

/* Like document_text, but a list of texts gives them with commas between. The caller frees it. */
char *document_join(const struct document *document, const struct document_entry *entry);

/* Checks that the value is a mapping with distinct keys, or a null, and counts the keys. */
covey_status document_mapping(const struct document *document, const struct document_entry *entry,
                              size_t *count);

/* One entry of a value that passed document_mapping. */
struct document_entry document_child(const struct document *document,
                                     const struct document_entry *entry, size_t index);

#endif
