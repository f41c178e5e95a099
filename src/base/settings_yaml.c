/* Loading a YAML file within fixed limits, and errors that name its lines. */
#include "base/settings_yaml.h"
#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static covey_status start_parser(yaml_parser_t *parser, const char *text, size_t size)
{
    if (!yaml_parser_initialize(parser))
        return FAIL(COVEY_ERROR_MEMORY, "no memory for a YAML parser");
    yaml_parser_set_input_string(parser, (const unsigned char *)(size ? text : ""), size);
    return COVEY_OK;
}

static size_t line_at(const yaml_parser_t *parser, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += parser->input.string.start[i] == '\n';
    return line;
}

/* Adds to the error what looks like a space in an editor, but is not one to YAML. */
static void point_out_false_spaces(const yaml_parser_t *parser)
{
    static const char no_break_space[] = "\xc2\xa0";
    const unsigned char *text = parser->input.string.start;
    const unsigned char *found = memmem(text, (size_t)(parser->input.string.end - text),
                                        no_break_space, strlen(no_break_space));
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        set_error("%s; indent with spaces, not tabs", covey_error());
    else if (found)
        set_error("%s; line %zu has a no-break space (U+00A0)", covey_error(),
                  line_at(parser, (size_t)(found - text)));
}

static covey_status parser_failure(const struct document *document, const yaml_parser_t *parser)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return FAIL(COVEY_ERROR_MEMORY, "no memory to read %s", document->name);
    /* The reader gives an offset where the other stages give a line. */
    if (parser->error == YAML_READER_ERROR)
        return DOCUMENT_FAIL(document, line_at(parser, parser->problem_offset),
                             "%s: save the file as UTF-8 text", parser->problem);
    set_error("invalid YAML: %s", parser->problem);
    if (parser->context)
        set_error("%s (%s, line %zu)", covey_error(), parser->context,
                  parser->context_mark.line + 1);
    if (parser->context && strstr(parser->context, "alias"))
        set_error("%s; quote a pattern that begins with *", covey_error());
    point_out_false_spaces(parser);
    return DOCUMENT_FAIL(document, parser->problem_mark.line + 1, "%s", covey_error());
}

static int depth_change(yaml_token_type_t type)
{
    bool opens = type == YAML_BLOCK_MAPPING_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN ||
                 type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_FLOW_SEQUENCE_START_TOKEN;
    bool closes = type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN ||
                  type == YAML_FLOW_SEQUENCE_END_TOKEN;
    return (int)opens - (int)closes;
}

static covey_status refuse_depth(const struct document *document, size_t line)
{
    return DOCUMENT_FAIL(document, line, "nested deeper than the limit of %d levels",
                         DOCUMENT_MAX_DEPTH);
}

/* libyaml's time grows with the square of the depth, of the anchors and of the tag directives, so
 * these are counted on its tokens first. Syntax errors are left for the loader to report. */
static covey_status check_limits(const struct document *document, const char *text, size_t size)
{
    yaml_parser_t parser;
    covey_status status = start_parser(&parser, text, size);
    if (status)
        return status;
    int depth = 0;
    int aliases = 0;
    yaml_token_t token;
    while (!status && depth >= 0 && yaml_parser_scan(&parser, &token) &&
           token.type != YAML_NO_TOKEN) {
        depth += depth_change(token.type);
        aliases += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_ALIAS_TOKEN ||
                   token.type == YAML_TAG_DIRECTIVE_TOKEN;
        size_t line = token.start_mark.line + 1;
        if (depth > DOCUMENT_MAX_DEPTH)
            status = refuse_depth(document, line);
        else if (aliases > DOCUMENT_MAX_ALIASES)
            status = DOCUMENT_FAIL(document, line, "more than the limit of %d anchors and aliases",
                                   DOCUMENT_MAX_ALIASES);
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return status;
}

struct expansion {
    struct document *document;
    size_t bytes;
    size_t line; /* The furthest so far, since an alias has the line of its anchor. */
};

/* Readers follow aliases, so a short file could otherwise keep them busy for hours. */
static covey_status check_expansion(struct expansion *expansion, int id, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(&expansion->document->tree, id);
    if (!node)
        return COVEY_OK;
    if (node->start_mark.line >= expansion->line)
        expansion->line = node->start_mark.line + 1;
    expansion->bytes += 1 + (node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0);
    if (expansion->bytes > DOCUMENT_MAX_EXPANDED)
        return DOCUMENT_FAIL(expansion->document, expansion->line,
                             "aliases expand the file beyond the limit of %d bytes",
                             DOCUMENT_MAX_EXPANDED);
    if (node->type == YAML_SCALAR_NODE)
        return COVEY_OK;
    if (depth == DOCUMENT_MAX_DEPTH)
        return refuse_depth(expansion->document, expansion->line);
    covey_status status = COVEY_OK;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top && !status; item++)
            status = check_expansion(expansion, *item, depth + 1);
        return status;
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && !status; pair++) {
        status = check_expansion(expansion, pair->key, depth + 1);
        if (!status)
            status = check_expansion(expansion, pair->value, depth + 1);
    }
    return status;
}

static bool is_empty(const struct document_entry *entry)
{
    const char *text = document_text(entry);
    return text && !*text;
}

/* Further documents would be ignored in silence, so only empty ones (a last "---") may follow. */
static covey_status check_end(const struct document *document, yaml_parser_t *parser)
{
    covey_status status = COVEY_OK;
    for (bool more = true; more && !status;) {
        struct document next = {.name = document->name};
        if (!yaml_parser_load(parser, &next.tree))
            return parser_failure(document, parser);
        struct document_entry root = document_root(&next);
        more = root.value != NULL;
        if (!is_empty(&root))
            status = DOCUMENT_FAIL(document, next.tree.start_mark.line + 1,
                                   "a second YAML document begins here; a file may hold only one");
        document_free(&next);
    }
    return status;
}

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
    document->name = name;
    yaml_parser_t parser;
    covey_status status = document_check_size(name, size);
    if (!status)
        status = check_limits(document, text, size);
    if (!status)
        status = start_parser(&parser, text, size);
    if (status)
        return status;
    if (yaml_parser_load(&parser, &document->tree)) {
        /* libyaml numbers the nodes from 1, and the first is the root. */
        status = check_expansion(&(struct expansion){.document = document}, 1, 0);
        if (!status)
            status = check_end(document, &parser);
        if (status)
            document_free(document);
    } else {
        status = parser_failure(document, &parser);
    }
    yaml_parser_delete(&parser);
    return status;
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

static const char *scalar_text(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

const char *document_text(const struct document_entry *entry)
{
    static const char *const nulls[] = {"~", "null", "Null", "NULL"};
    if (!entry->value)
        return "";
    const char *text = scalar_text(entry->value);
    if (text && entry->value->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        for (size_t i = 0; i < sizeof nulls / sizeof *nulls; i++)
            if (strcmp(text, nulls[i]) == 0)
                return "";
    return text;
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
            scalar_text(yaml_document_get_node((yaml_document_t *)&document->tree, *item));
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
    return (struct document_entry){scalar_text(key), key->start_mark.line + 1,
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
    if (is_empty(entry))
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
