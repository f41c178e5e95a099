/* Copies the command's config as a YAML tree, changes the copy, and checks it before it is saved.
 * Nodes are known by their ids, and a function that adds one gives 0 without memory. */
#include "tune/config.h"
#include "base/settings_file.h"
#include "common/output.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "version"

outcome config_read(struct config *config, const json_t *report)
{
    const char *name = json_string_value(json_object_get(report, "config"));
    const json_t *hash = json_object_get(report, "config_hash");
    if (!hash)
        return OUTCOME_OK;
    char *text = NULL;
    size_t size = 0;
    covey_status status = name ? settings_read_file(name, &text, &size)
                               : (covey_status)FAIL(COVEY_ERROR_SETTING, "its name is not UTF-8");
    if (!status && trial_hash(text, size) != json_integer_value(hash))
        status = FAIL(COVEY_ERROR_SETTING, "%s is not here what it was for rank 0", name);
    struct document document;
    if (!status)
        status = document_load(&document, name, text, size);
    free(text);
    if (status)
        return FAILURE(OUTCOME_USAGE, "the settings of the command's config would be lost: %s",
                       covey_error());
    config->document = document;
    return OUTCOME_OK;
}

void config_free(struct config *config)
{
    document_free(&config->document);
}

static int add_word(yaml_document_t *tree, const char *text, size_t length)
{
    return yaml_document_add_scalar(tree, NULL, (const yaml_char_t *)text, (int)length,
                                    YAML_ANY_SCALAR_STYLE);
}

static int copy_node(yaml_document_t *to, const yaml_document_t *from, int id);

static bool copy_pairs(yaml_document_t *to, int mapping, const yaml_document_t *from,
                       const yaml_node_t *node)
{
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        int key = copy_node(to, from, pair->key);
        int value = copy_node(to, from, pair->value);
        if (!key || !value || !yaml_document_append_mapping_pair(to, mapping, key, value))
            return false;
    }
    return true;
}

/* Aliases become copies, so that a change in one place changes no other. */
static int copy_node(yaml_document_t *to, const yaml_document_t *from, int id)
{
    const yaml_node_t *node = yaml_document_get_node((yaml_document_t *)from, id);
    if (node->type == YAML_SCALAR_NODE)
        return yaml_document_add_scalar(to, NULL, node->data.scalar.value,
                                        (int)node->data.scalar.length, node->data.scalar.style);
    if (node->type == YAML_MAPPING_NODE) {
        int mapping = yaml_document_add_mapping(to, NULL, node->data.mapping.style);
        return mapping && copy_pairs(to, mapping, from, node) ? mapping : 0;
    }
    int list = yaml_document_add_sequence(to, NULL, node->data.sequence.style);
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         list && item < node->data.sequence.items.top; item++) {
        int copy = copy_node(to, from, *item);
        list = copy && yaml_document_append_sequence_item(to, list, copy) ? list : 0;
    }
    return list;
}

static yaml_node_pair_t *find_pair(yaml_document_t *tree, int mapping, const char *key,
                                   size_t length)
{
    const yaml_node_t *node = yaml_document_get_node(tree, mapping);
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *found = yaml_document_get_node(tree, pair->key);
        if (found->data.scalar.length == length &&
            memcmp(found->data.scalar.value, key, length) == 0)
            return pair;
    }
    return NULL;
}

/* `path` is keys with dots between. A section may be missing, or be there and empty. */
static bool set_value(yaml_document_t *tree, int mapping, const char *path, const char *text)
{
    size_t length = strcspn(path, ".");
    yaml_node_pair_t *pair = find_pair(tree, mapping, path, length);
    int value = pair ? pair->value : 0;
    if (!path[length])
        value = add_word(tree, text, strlen(text));
    else if (!value || yaml_document_get_node(tree, value)->type != YAML_MAPPING_NODE)
        value = yaml_document_add_mapping(tree, NULL, YAML_BLOCK_MAPPING_STYLE);
    int key = pair ? pair->key : add_word(tree, path, length);
    if (!key || !value || (!pair && !yaml_document_append_mapping_pair(tree, mapping, key, value)))
        return false;
    if (pair)
        pair->value = value;
    return !path[length] || set_value(tree, value, path + length + 1, text);
}

static bool build(yaml_document_t *tree, const struct config *config, const struct space *space,
                  const struct choice *choice)
{
    yaml_document_t *own = (yaml_document_t *)&config->document.tree;
    const yaml_node_t *own_root = yaml_document_get_root_node(own);
    bool has_pairs = own_root && own_root->type == YAML_MAPPING_NODE;
    int root = yaml_document_add_mapping(tree, NULL, YAML_BLOCK_MAPPING_STYLE);
    bool is_whole = root != 0;
    /* libyaml numbers the nodes from 1, and the first is the root. */
    if (is_whole && !(has_pairs && find_pair(own, 1, VERSION_KEY, strlen(VERSION_KEY))))
        is_whole = set_value(tree, root, VERSION_KEY, "1");
    if (is_whole && has_pairs)
        is_whole = copy_pairs(tree, root, own, own_root);
    for (size_t i = 0; i < space->knob_count && is_whole; i++)
        if (choice->values[i])
            is_whole = set_value(tree, root, space->knobs[i].name, choice_value(space, choice, i));
    return is_whole;
}

static bool emit(FILE *file, const struct config *config, const struct space *space,
                 const struct choice *choice)
{
    yaml_document_t tree = {0};
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_unicode(&emitter, true);
    bool is_whole = yaml_document_initialize(&tree, NULL, NULL, NULL, true, true) &&
                    build(&tree, config, space, choice) && yaml_emitter_dump(&emitter, &tree);
    yaml_document_delete(&tree);
    yaml_emitter_delete(&emitter);
    return is_whole;
}

static outcome save(const char *name, const char *text, size_t size)
{
    /* Without its aliases, the file may have outgrown the limit. */
    struct settings_sources sources = {.file_name = name, .file_text = text, .file_size = size};
    if (settings_apply_file(&sources, NULL))
        return FAILURE(OUTCOME_FAILED, "cannot write a valid config: %s", covey_error());
    struct output output;
    outcome result = output_open(&output, name);
    if (result)
        return result;
    output_write(&output, text, size);
    return output_commit(&output);
}

outcome config_write(const struct config *config, const struct space *space,
                     const struct choice *choice, const char *comment, const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return OUT_OF_MEMORY();
    for (const char *line = comment; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        fprintf(file, "# %.*s\n", (int)length, line);
        line += length;
    }
    bool is_whole = emit(file, config, space, choice);
    outcome result = fclose(file) == 0 && is_whole ? save(name, text, size) : OUT_OF_MEMORY();
    free(text);
    return result;
}
