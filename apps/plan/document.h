/* YAML files: reading values with checks that name the file and line, and writing a tree. */
#ifndef APPS_PLAN_DOCUMENT_H
#define APPS_PLAN_DOCUMENT_H

#include "common/failure.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <yaml.h>

enum { MOST_DOCUMENT_BYTES = 16 << 20, MOST_DOCUMENT_VALUES = 1 << 20, MOST_DOCUMENT_DEPTH = 8 };

struct document {
    const char *name;
    yaml_document_t tree;
    outcome result; /* The first failure. After it, lists are empty and numbers are their least. */
};

struct value {
    struct document *document;
    const yaml_node_t *node; /* NULL only after a failure. */
    const char *key;
    size_t line;
};

/* Reads a file whose top is a mapping, in which `version_key` is at most `version`. Follow it with
 * document_close, which returns the first failure. */
struct value document_open(struct document *document, const char *name, const char *version_key,
                           size_t version);
outcome document_close(struct document *document);

__attribute__((format(printf, 2, 3))) void value_refuse(struct value value, const char *format,
                                                        ...);

/* It must be a mapping, whose keys are distinct and among `keys`: "one|other". */
void value_check_keys(struct value mapping, const char *keys);

/* Refuses keys that other mappings of its kind may have, but not `owner`, such as "a CPU". */
void value_forbid_keys(struct value mapping, const char *keys, const char *owner);

bool value_has(struct value mapping, const char *key);
struct value value_get(struct value mapping, const char *key);

size_t value_length(struct value list, size_t least, size_t most);
struct value value_item(struct value list, size_t index);

size_t value_whole(struct value value, size_t least, size_t most);
double value_number(struct value value, double least, double most);
void value_text(struct value value, char *text, size_t capacity);

/* These two take any letter case. The word is given in lower case. */
int value_choice(struct value value, const char *words);
void value_word(struct value value, char *text, size_t capacity);

/* Writes the file whole or not at all. Takes over `tree`, which is NULL if memory ran out. */
outcome document_save(const char *name, json_t *tree);

/* For making trees. They take over their arguments, and a NULL among those gives NULL. */
json_t *tree_append(json_t *list, json_t *item);
json_t *tree_set(json_t *mapping, const char *key, json_t *value);

#endif
