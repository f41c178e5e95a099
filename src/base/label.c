/* Shared names, and their wording in messages. */
#include "base/label.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct name {
    atomic_size_t references;
    size_t tiles_down;
    bool is_of_pieces; /* The text is then the whole's description. */
    char text[];
};

bool label_create(const char *text, size_t tiles_down, struct label *label)
{
    *label = (struct label){0};
    if (!text && !tiles_down)
        return true;
    text = text ? text : "";
    size_t size = strlen(text) + 1;
    struct name *name = malloc(sizeof *name + size);
    if (!name)
        return false;
    atomic_init(&name->references, 1);
    name->tiles_down = tiles_down;
    name->is_of_pieces = false;
    memcpy(name->text, text, size);
    label->name = name;
    return true;
}

bool label_create_within(struct label whole, size_t pieces_down, struct label *label)
{
    if (!label_create(label_describe(whole).text, pieces_down, label))
        return false;
    label->name->is_of_pieces = true;
    return true;
}

struct label label_share(struct label label)
{
    if (label.name)
        atomic_fetch_add_explicit(&label.name->references, 1, memory_order_relaxed);
    return label;
}

void label_release(struct label label)
{
    if (label.name && atomic_fetch_sub(&label.name->references, 1) == 1)
        free(label.name);
}

bool label_is_tile(struct label label)
{
    return label.name && label.name->tiles_down;
}

struct label_text label_describe(struct label label)
{
    struct label_text result = {"an unnamed handle"};
    const struct name *name = label.name;
    if (!name && label.tile == label_of_event().tile)
        return (struct label_text){"a task's event"};
    if (!name && label.tile)
        snprintf(result.text, sizeof result.text, "the handle with key %zu", label.tile - 1);
    if (!name)
        return result;
    if (!name->tiles_down) {
        snprintf(result.text, sizeof result.text, "handle \"%.100s\"", name->text);
        return result;
    }
    size_t row = label.tile % name->tiles_down;
    size_t column = label.tile / name->tiles_down;
    if (name->is_of_pieces)
        snprintf(result.text, sizeof result.text, "piece (%zu, %zu) of %.100s", row, column,
                 name->text);
    else if (name->text[0])
        snprintf(result.text, sizeof result.text, "tile (%zu, %zu) of \"%.100s\"", row, column,
                 name->text);
    else
        snprintf(result.text, sizeof result.text, "tile (%zu, %zu) of an unnamed array", row,
                 column);
    return result;
}
