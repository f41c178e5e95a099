/* Loading YAML text within limits, with errors that name the line. */
#ifndef SUPPORT_YAML_TREE_H
#define SUPPORT_YAML_TREE_H

#include <stdbool.h>
#include <yaml.h>

struct yaml_limits {
    int depth;
    size_t aliases; /* Anchors, aliases and tags together. */
    size_t values;
    size_t expanded_bytes; /* With each alias replaced by what it stands for. */
};

struct yaml_fault {
    size_t line; /* 0 if memory ran out. */
    char reason[256];
};

/* Loads the text's one document. On failure the tree is empty, and need not be deleted. */
bool yaml_tree_load(yaml_document_t *tree, const char *text, size_t size, struct yaml_limits limits,
                    struct yaml_fault *fault);

/* A scalar's text; NULL for a mapping, a list or text with a zero in it. */
const char *yaml_tree_text(const yaml_node_t *node);

/* Whether it is absent, empty or one of YAML's words for nothing. */
bool yaml_tree_is_null(const yaml_node_t *node);

#endif
