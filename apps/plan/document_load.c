/* Loads a YAML file within fixed limits, and says where and why it is not valid. */
#include "common/arithmetic.h"
#include "common/input.h"
#include "plan/document.h"

#include <string.h>

static struct value place_of(struct document *document, yaml_mark_t mark)
{
    return (struct value){.document = document, .line = mark.line + 1};
}

static struct value place_at(struct document *document, const yaml_parser_t *parser, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset; i++)
        mark.line += parser->input.string.start[i] == '\n';
    return place_of(document, mark);
}

static void blame_parser(struct document *document, const yaml_parser_t *parser)
{
    static const char no_break_space[] = "\xc2\xa0";
    const unsigned char *text = parser->input.string.start;
    const unsigned char *false_space = memmem(text, (size_t)(parser->input.string.end - text),
                                              no_break_space, strlen(no_break_space));
    /* Bad encoding comes with an offset instead of a line. */
    struct value place = parser->error == YAML_READER_ERROR
                             ? place_at(document, parser, parser->problem_offset)
                             : place_of(document, parser->problem_mark);
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        value_refuse(place, "invalid YAML: indent with spaces, not tabs");
    else if (parser->problem && false_space)
        value_refuse(place, "invalid YAML: %s; line %zu has a no-break space (U+00A0)",
                     parser->problem,
                     place_at(document, parser, (size_t)(false_space - text)).line);
    else if (parser->problem)
        value_refuse(place, "invalid YAML: %s %s", parser->problem,
                     parser->context ? parser->context : "here");
    else
        document->result = OUT_OF_MEMORY();
}

struct census {
    int depth;
    size_t values;
    bool has_ended;
};

static void count_token(struct document *document, struct census *census, const yaml_token_t *token)
{
    struct value place = place_of(document, token->start_mark);
    switch (token->type) {
    case YAML_ANCHOR_TOKEN:
    case YAML_ALIAS_TOKEN:
    case YAML_TAG_TOKEN:
    case YAML_TAG_DIRECTIVE_TOKEN:
        value_refuse(place, "anchors, aliases and tags are not allowed");
        break;
    case YAML_DOCUMENT_START_TOKEN:
    case YAML_DOCUMENT_END_TOKEN:
        census->has_ended = census->values > 0;
        break;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
        census->depth -= census->depth > 0;
        break;
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
        if (++census->depth > MOST_DOCUMENT_DEPTH)
            value_refuse(place, "nested deeper than %d levels", MOST_DOCUMENT_DEPTH);
        break;
    case YAML_SCALAR_TOKEN:
        if (census->has_ended)
            value_refuse(place, "a second YAML document; a file may hold only one");
        census->values += census->values == 0;
        break;
    case YAML_KEY_TOKEN:
    case YAML_BLOCK_ENTRY_TOKEN:
    case YAML_FLOW_ENTRY_TOKEN:
        if (++census->values > MOST_DOCUMENT_VALUES)
            value_refuse(place, "more than %d values", MOST_DOCUMENT_VALUES);
        break;
    default:
        break;
    }
}

/* libyaml's loader has no limits of its own, so the tokens are looked at first. */
static bool survey_tokens(struct document *document, yaml_parser_t *parser)
{
    struct census census = {0};
    for (bool is_last = false; !is_last && !document->result;) {
        yaml_token_t token;
        if (!yaml_parser_scan(parser, &token))
            return false;
        count_token(document, &census, &token);
        is_last = token.type == YAML_STREAM_END_TOKEN;
        yaml_token_delete(&token);
    }
    return true;
}

static bool load_tree(struct document *document, yaml_parser_t *parser)
{
    return yaml_parser_load(parser, &document->tree);
}

static void parse(struct document *document, const char *text, size_t size,
                  bool (*pass)(struct document *document, yaml_parser_t *parser))
{
    yaml_parser_t parser;
    if (document->result)
        return;
    if (!yaml_parser_initialize(&parser)) {
        document->result = OUT_OF_MEMORY();
        return;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    if (!pass(document, &parser))
        blame_parser(document, &parser);
    yaml_parser_delete(&parser);
}

void document_load(struct document *document)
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
    parse(document, text, size, survey_tokens);
    parse(document, text, size, load_tree);
    input_close(&input);
}
