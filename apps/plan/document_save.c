/* Writes a Jansson tree as YAML, with each list or mapping of plain values on one line. */
#include "common/output.h"
#include "plan/document.h"

#include <errno.h>
#include <string.h>

json_t *tree_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *tree_set(json_t *mapping, const char *key, json_t *value)
{
    if (json_object_set_new(mapping, key, value) == 0)
        return mapping;
    json_decref(mapping);
    return NULL;
}

/* The functions that add a node give its id, or 0 without memory. */
static int add_tree(yaml_document_t *document, json_t *tree);

static int add_scalar(yaml_document_t *document, const char *text, bool is_quoted)
{
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    is_quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                              : YAML_PLAIN_SCALAR_STYLE);
}

static bool is_nested(const json_t *tree)
{
    return json_is_object(tree) || json_is_array(tree);
}

static int add_list(yaml_document_t *document, json_t *list)
{
    int id = yaml_document_add_sequence(
        document, NULL,
        is_nested(json_array_get(list, 0)) ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; id && i < json_array_size(list); i++) {
        int item = add_tree(document, json_array_get(list, i));
        if (!item || !yaml_document_append_sequence_item(document, id, item))
            return 0;
    }
    return id;
}

static int add_mapping(yaml_document_t *document, json_t *mapping)
{
    const char *name = NULL;
    json_t *member = NULL;
    yaml_mapping_style_t style = YAML_FLOW_MAPPING_STYLE;
    json_object_foreach (mapping, name, member) {
        style = is_nested(member) ? YAML_BLOCK_MAPPING_STYLE : style;
    }
    int id = yaml_document_add_mapping(document, NULL, style);
    json_object_foreach (mapping, name, member) {
        int key = add_scalar(document, name, false);
        int value = add_tree(document, member);
        if (!id || !key || !value || !yaml_document_append_mapping_pair(document, id, key, value))
            return 0;
    }
    return id;
}

static int add_tree(yaml_document_t *document, json_t *tree)
{
    if (is_nested(tree))
        return json_is_array(tree) ? add_list(document, tree) : add_mapping(document, tree);
    const char *text = json_string_value(tree);
    /* Other readers would take a name or a fingerprint of digits for a number. */
    if (text)
        return add_scalar(document, text, text[strspn(text, "abcdefghijklmnopqrstuvwxyz")] != 0);
    char number[32];
    snprintf(number, sizeof number, "%.15g", json_number_value(tree));
    return add_scalar(document, number, false);
}

static bool emit(FILE *file, json_t *tree)
{
    yaml_emitter_t emitter;
    yaml_document_t document = {0};
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_output_file(&emitter, file);
    bool is_built = yaml_document_initialize(&document, NULL, NULL, NULL, true, true) &&
                    add_tree(&document, tree);
    if (!is_built)
        yaml_document_delete(&document);
    bool is_written = is_built && yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    return is_written;
}

outcome document_save(const char *name, json_t *tree)
{
    struct output output;
    outcome result = tree ? output_open(&output, name) : OUT_OF_MEMORY();
    if (!result) {
        errno = EIO;
        if (!emit(output.draft.file, tree))
            output.error = errno;
        result = output_commit(&output);
    }
    json_decref(tree);
    return result;
}
