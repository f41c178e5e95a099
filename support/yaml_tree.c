/* libyaml's loader has no limits of its own, so the text is checked before it and the tree after.
 */
#include "yaml_tree.h"

#include <stdarg.h>
#include <string.h>

struct loading {
    const unsigned char *text;
    size_t size;
    struct yaml_limits limits;
    struct yaml_fault *fault;
    yaml_document_t *tree;
    size_t expanded_bytes;
    size_t furthest_line; /* An alias has the line of its anchor, which would mislead. */
};

/* Adds to the reason, and gives false. */
__attribute__((format(printf, 3, 4))) static bool refuse(const struct loading *loading, size_t line,
                                                         const char *format, ...)
{
    struct yaml_fault *fault = loading->fault;
    size_t length = strlen(fault->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->reason + length, sizeof fault->reason - length, format, arguments);
    va_end(arguments);
    fault->line = line;
    return false;
}

static size_t line_at(const struct loading *loading, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += loading->text[i] == '\n';
    return line;
}

/* These look right in an editor, so libyaml's own words do not help. */
static void add_hints(const struct loading *loading, const yaml_parser_t *parser, size_t line)
{
    static const char no_break_space[] = "\xc2\xa0";
    const unsigned char *found =
        memmem(loading->text, loading->size, no_break_space, strlen(no_break_space));
    if (parser->context && strstr(parser->context, "alias"))
        refuse(loading, line, "; quote a pattern that begins with *");
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        refuse(loading, line, "; indent with spaces, not tabs");
    else if (found)
        refuse(loading, line, "; line %zu has a no-break space (U+00A0)",
               line_at(loading, (size_t)(found - loading->text)));
}

static bool blame_parser(const struct loading *loading, const yaml_parser_t *parser)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return false;
    /* The reader gives an offset where the other stages give a line. */
    if (parser->error == YAML_READER_ERROR)
        return refuse(loading, line_at(loading, parser->problem_offset),
                      "%s: save the file as UTF-8 text", parser->problem);
    size_t line = parser->problem_mark.line + 1;
    refuse(loading, line, "invalid YAML: %s", parser->problem);
    if (parser->context)
        refuse(loading, line, " (%s, line %zu)", parser->context, parser->context_mark.line + 1);
    add_hints(loading, parser, line);
    return false;
}

static bool refuse_depth(const struct loading *loading, size_t line)
{
    return refuse(loading, line, "nested deeper than the limit of %d levels",
                  loading->limits.depth);
}

static void count_token(struct yaml_limits *counts, yaml_token_type_t type)
{
    bool opens = type == YAML_BLOCK_MAPPING_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN ||
                 type == YAML_BLOCK_SEQUENCE_START_TOKEN || type == YAML_FLOW_SEQUENCE_START_TOKEN;
    bool closes = type == YAML_BLOCK_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN ||
                  type == YAML_FLOW_SEQUENCE_END_TOKEN;
    counts->depth += (int)opens - (int)closes;
    counts->aliases += type == YAML_ANCHOR_TOKEN || type == YAML_ALIAS_TOKEN ||
                       type == YAML_TAG_TOKEN || type == YAML_TAG_DIRECTIVE_TOKEN;
    counts->values +=
        type == YAML_KEY_TOKEN || type == YAML_BLOCK_ENTRY_TOKEN || type == YAML_FLOW_ENTRY_TOKEN;
}

static bool check_counts(const struct loading *loading, struct yaml_limits counts, size_t line)
{
    struct yaml_limits limits = loading->limits;
    if (counts.depth > limits.depth)
        return refuse_depth(loading, line);
    if (counts.aliases && !limits.aliases)
        return refuse(loading, line, "anchors, aliases and tags are not allowed");
    if (counts.aliases > limits.aliases)
        return refuse(loading, line, "more than the limit of %zu anchors, aliases and tags",
                      limits.aliases);
    if (counts.values > limits.values)
        return refuse(loading, line, "more than the limit of %zu values", limits.values);
    return true;
}

/* The loader's time grows with the square of the depth, of the anchors and of the tag directives.
 * Syntax errors are left for it to report. */
static bool check_tokens(struct loading *loading, yaml_parser_t *parser)
{
    struct yaml_limits counts = {0};
    yaml_token_t token;
    bool is_within = true;
    while (is_within && counts.depth >= 0 && yaml_parser_scan(parser, &token) &&
           token.type != YAML_NO_TOKEN) {
        count_token(&counts, token.type);
        is_within = check_counts(loading, counts, token.start_mark.line + 1);
        yaml_token_delete(&token);
    }
    return is_within;
}

/* Readers follow aliases, so a short file could otherwise keep them busy for hours. */
static bool check_expansion(struct loading *loading, int id, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(loading->tree, id);
    if (!node)
        return true;
    if (node->start_mark.line >= loading->furthest_line)
        loading->furthest_line = node->start_mark.line + 1;
    loading->expanded_bytes += 1 + (node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0);
    if (loading->expanded_bytes > loading->limits.expanded_bytes)
        return refuse(loading, loading->furthest_line,
                      "aliases expand the file beyond the limit of %zu bytes",
                      loading->limits.expanded_bytes);
    if (node->type == YAML_SCALAR_NODE)
        return true;
    if (depth == loading->limits.depth)
        return refuse_depth(loading, loading->furthest_line);
    bool is_within = true;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top && is_within; item++)
            is_within = check_expansion(loading, *item, depth + 1);
        return is_within;
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && is_within; pair++)
        is_within = check_expansion(loading, pair->key, depth + 1) &&
                    check_expansion(loading, pair->value, depth + 1);
    return is_within;
}

/* Further documents would be ignored in silence, so only empty ones (a last "---") may follow. */
static bool check_end(const struct loading *loading, yaml_parser_t *parser)
{
    for (bool has_more = true; has_more;) {
        yaml_document_t next;
        if (!yaml_parser_load(parser, &next))
            return blame_parser(loading, parser);
        const yaml_node_t *root = yaml_document_get_root_node(&next);
        bool is_empty = yaml_tree_is_null(root);
        size_t line = next.start_mark.line + 1;
        has_more = root != NULL;
        yaml_document_delete(&next);
        if (!is_empty)
            return refuse(loading, line,
                          "a second YAML document begins here; a file may hold only one");
    }
    return true;
}

static bool load(struct loading *loading, yaml_parser_t *parser)
{
    if (!yaml_parser_load(parser, loading->tree))
        return blame_parser(loading, parser);
    /* libyaml numbers the nodes from 1, and the first is the root. */
    if (check_expansion(loading, 1, 0) && check_end(loading, parser))
        return true;
    yaml_document_delete(loading->tree);
    return false;
}

static bool parse(struct loading *loading, bool (*pass)(struct loading *, yaml_parser_t *))
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_string(&parser, loading->text, loading->size);
    bool has_passed = pass(loading, &parser);
    yaml_parser_delete(&parser);
    return has_passed;
}

bool yaml_tree_load(yaml_document_t *tree, const char *text, size_t size, struct yaml_limits limits,
                    struct yaml_fault *fault)
{
    struct loading loading = {.text = (const unsigned char *)(size ? text : ""),
                              .size = size,
                              .limits = limits,
                              .fault = fault,
                              .tree = tree};
    *fault = (struct yaml_fault){0};
    if (parse(&loading, check_tokens) && parse(&loading, load))
        return true;
    *tree = (yaml_document_t){0};
    return false;
}

const char *yaml_tree_text(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

bool yaml_tree_is_null(const yaml_node_t *node)
{
    static const char *const words[] = {"~", "null", "Null", "NULL"};
    const char *text = node ? yaml_tree_text(node) : "";
    if (!text || !*text)
        return text != NULL;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcmp(text, words[i]) == 0)
            return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    return false;
}
