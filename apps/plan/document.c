/* Checks each value of a YAML file as it is asked for. */
#include "plan/document.h"
#include "common/arithmetic.h"
#include "common/input.h"
#include "common/options.h"
#include "spelling.h"
#include "yaml_tree.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_CAPACITY = 32, MOST_SLIPS = 2 };

void value_refuse(struct value value, const char *format, ...)
{
    if (value.document->result)
        return;
    char reason[FAILURE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    value.document->result =
        FAILURE(OUTCOME_USAGE, "%s:%zu: %s", value.document->name, value.line, reason);
}

static bool is_a(struct value value, yaml_node_type_t type)
{
    return !value.document->result && value.node && value.node->type == type;
}

static struct value child_of(struct value parent, int id, const char *key)
{
    const yaml_node_t *node = yaml_document_get_node(&parent.document->tree, id);
    return (struct value){parent.document, node, key, node->start_mark.line + 1};
}

/* Empty unless it is one line of text, so that a message can show it. */
static const char *text_of(struct value value)
{
    if (!is_a(value, YAML_SCALAR_NODE))
        return "";
    for (size_t i = 0; i < value.node->data.scalar.length; i++)
        if (value.node->data.scalar.value[i] < ' ')
            return "";
    return (const char *)value.node->data.scalar.value;
}

static const yaml_node_pair_t *find_pair(struct value mapping, const char *key)
{
    if (!is_a(mapping, YAML_MAPPING_NODE))
        return NULL;
    for (const yaml_node_pair_t *pair = mapping.node->data.mapping.pairs.start;
         pair < mapping.node->data.mapping.pairs.top; pair++)
        if (strcmp(text_of(child_of(mapping, pair->key, key)), key) == 0)
            return pair;
    return NULL;
}

static bool check_mapping(struct value value)
{
    if (is_a(value, YAML_MAPPING_NODE))
        return true;
    value_refuse(value, "%s must hold \"key: value\" pairs", value.key);
    return false;
}

static size_t key_count(struct value mapping)
{
    if (!is_a(mapping, YAML_MAPPING_NODE))
        return 0;
    return (size_t)(mapping.node->data.mapping.pairs.top - mapping.node->data.mapping.pairs.start);
}

static struct value key_at(struct value mapping, size_t index)
{
    return child_of(mapping, mapping.node->data.mapping.pairs.start[index].key, mapping.key);
}

static bool is_among(struct value key, const char *keys)
{
    return word_position(keys, '|', text_of(key), strlen(text_of(key))) >= 0;
}

static void refuse_key(struct value key, const char *keys)
{
    const char *text = text_of(key);
    char nearest[KEY_CAPACITY] = "";
    for (; *keys; keys += *keys == '|') {
        char known[KEY_CAPACITY];
        size_t length = strcspn(keys, "|");
        snprintf(known, sizeof known, "%.*s", (int)length, keys);
        keys += length;
        if (!*nearest || spelling_distance(text, known) < spelling_distance(text, nearest))
            memcpy(nearest, known, sizeof known);
    }
    value_refuse(key, "unknown key '%.64s'; did you mean %s?", text, nearest);
}

void value_check_keys(struct value mapping, const char *keys)
{
    check_mapping(mapping);
    for (size_t i = 0; i < key_count(mapping); i++) {
        struct value key = key_at(mapping, i);
        if (!is_among(key, keys))
            refuse_key(key, keys);
        else if (find_pair(mapping, text_of(key)) != mapping.node->data.mapping.pairs.start + i)
            value_refuse(key, "%s is given twice", text_of(key));
    }
}

void value_forbid_keys(struct value mapping, const char *keys, const char *owner)
{
    for (size_t i = 0; i < key_count(mapping); i++) {
        struct value key = key_at(mapping, i);
        if (is_among(key, keys))
            value_refuse(key, "%s has no %s", owner, text_of(key));
    }
}

bool value_has(struct value mapping, const char *key)
{
    return find_pair(mapping, key) != NULL;
}

struct value value_get(struct value mapping, const char *key)
{
    const yaml_node_pair_t *pair = find_pair(mapping, key);
    if (pair)
        return child_of(mapping, pair->value, key);
    if (check_mapping(mapping))
        value_refuse(mapping, "%s is missing", key);
    return (struct value){mapping.document, NULL, key, mapping.line};
}

size_t value_length(struct value list, size_t least, size_t most)
{
    if (!is_a(list, YAML_SEQUENCE_NODE)) {
        value_refuse(list, "%s must be a list", list.key);
        return 0;
    }
    size_t length =
        (size_t)(list.node->data.sequence.items.top - list.node->data.sequence.items.start);
    if (length >= least && length <= most)
        return length;
    value_refuse(list, "%s must have %s%zu items, not %zu", list.key,
                 least == most    ? ""
                 : length < least ? "at least "
                                  : "at most ",
                 length < least ? least : most, length);
    return 0;
}

struct value value_item(struct value list, size_t index)
{
    return child_of(list, list.node->data.sequence.items.start[index], list.key);
}

size_t value_whole(struct value value, size_t least, size_t most)
{
    const char *text = text_of(value);
    size_t number = strtoull(text, NULL, 10);
    if (*text && !text[strspn(text, "0123456789")] && number >= least && number <= most)
        return number;
    value_refuse(value, "%s must be a whole number from %zu to %zu", value.key, least, most);
    return least;
}

double value_number(struct value value, double least, double most)
{
    const char *text = text_of(value);
    char *end = NULL;
    double number = strtod(text, &end);
    if (*text && !*end && number >= least && number <= most)
        return number;
    value_refuse(value, "%s must be a number from %g to %g", value.key, least, most);
    return least;
}

static void make_lower_case(char *text)
{
    for (; *text; text++)
        *text = ascii_lower(*text);
}

int value_choice(struct value value, const char *words)
{
    const char *text = text_of(value);
    char word[KEY_CAPACITY];
    snprintf(word, sizeof word, "%s", text);
    make_lower_case(word);
    int position = word_position(words, '|', word, strlen(word));
    if (position < 0)
        value_refuse(value, "%s must be %s", value.key, words);
    return position < 0 ? 0 : position;
}

void value_text(struct value value, char *text, size_t capacity)
{
    const char *found = text_of(value);
    if (!*found || strlen(found) >= capacity)
        value_refuse(value, "%s must be a line of 1 to %zu bytes", value.key, capacity - 1);
    snprintf(text, capacity, "%s", found);
}

void value_word(struct value value, char *text, size_t capacity)
{
    value_text(value, text, capacity);
    make_lower_case(text);
}

static void refuse_kind(struct value root, const char *version_key)
{
    if (yaml_tree_is_null(root.node))
        value_refuse(root, "the file is empty, but must at least begin with %s", version_key);
    for (size_t i = 0; i < key_count(root); i++)
        if (spelling_distance(text_of(key_at(root, i)), version_key) <= MOST_SLIPS)
            refuse_key(key_at(root, i), version_key);
    value_refuse(root, "not a file of this kind: it has no %s", version_key);
}

static void parse(struct document *document, const char *text, size_t size)
{
    struct yaml_limits limits = {
        .depth = MOST_DOCUMENT_DEPTH, .values = MOST_DOCUMENT_VALUES, .expanded_bytes = SIZE_MAX};
    struct yaml_fault fault;
    if (yaml_tree_load(&document->tree, text, size, limits, &fault))
        return;
    if (fault.line)
        value_refuse((struct value){.document = document, .line = fault.line}, "%s", fault.reason);
    else
        document->result = OUT_OF_MEMORY();
}

static void load(struct document *document)
{
    struct input input;
    const char *text = NULL;
    size_t size = 0;
    document->result = input_open(&input, document->name);
    size_t most = smaller(input.known_size ? input.known_size : SIZE_MAX, MOST_DOCUMENT_BYTES);
    if (!document->result)
        document->result = input_bytes(&input, most + 1, &text, &size);
    if (size > MOST_DOCUMENT_BYTES)
        document->result = BAD_INPUT(&input, "larger than %d MiB", MOST_DOCUMENT_BYTES >> 20);
    if (!document->result)
        parse(document, text, size);
    input_close(&input);
}

struct value document_open(struct document *document, const char *name, const char *version_key,
                           size_t version)
{
    *document = (struct document){.name = name};
    load(document);
    struct value root = {document, yaml_document_get_root_node(&document->tree), "the file", 1};
    if (!value_has(root, version_key))
        refuse_kind(root, version_key);
    struct value stated = value_get(root, version_key);
    size_t found = value_whole(stated, 1, INT32_MAX);
    if (found > version)
        value_refuse(stated, "version %zu of the format, but this release knows only %zu", found,
                     version);
    return root;
}

outcome document_close(struct document *document)
{
    yaml_document_delete(&document->tree);
    return document->result;
}
