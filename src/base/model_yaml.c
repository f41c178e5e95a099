/* Numbers are whole, so the program's locale does not matter. */
#include "base/model_yaml.h"
#include "base/settings_yaml.h"
#include "spelling.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

static const char VERSION_KEY[] = "covey_models_version";
static const char NAME_KEY[] = "implementation";
static const char ROWS_KEY[] = "timings";

static const struct column {
    const char *key;
    size_t offset;
    uint64_t least;
    uint64_t most;
    bool is_optional; /* Left out when it is 0. */
} columns[] = {
    {"shape", offsetof(struct model_row, shape), 0, UINT64_MAX, false},
    {"sms", offsetof(struct model_row, sms), 1, INT16_MAX, true},
    {"bytes", offsetof(struct model_row, bytes), 0, UINT64_MAX, false},
    {"flops", offsetof(struct model_row, flops), 1, UINT64_MAX, true},
    {"nanoseconds", offsetof(struct model_row, nanoseconds), 1, (uint64_t)MOST_SAVED_NANOSECONDS,
     false},
    {"samples", offsetof(struct model_row, samples), 1, MOST_SAVED_SAMPLES, false},
};

enum { COLUMNS = sizeof columns / sizeof *columns };

/* One mapping of the file. */
struct record {
    const struct document *document;
    struct document_entry entry;
    size_t count;
};

/* Without the key, the entry has no value. */
static struct document_entry find(const struct record *record, const char *key)
{
    for (size_t i = 0; i < record->count; i++) {
        struct document_entry entry = document_child(record->document, &record->entry, i);
        if (strcmp(entry.key, key) == 0)
            return entry;
    }
    return (struct document_entry){key, record->entry.line, NULL};
}

/* `keys` ends with NULL. */
static covey_status check_keys(const struct record *record, const char *const *keys)
{
    for (size_t i = 0; i < record->count; i++) {
        struct document_entry entry = document_child(record->document, &record->entry, i);
        const char *const *known = keys;
        while (*known && strcmp(*known, entry.key) != 0)
            known++;
        if (!*known)
            return DOCUMENT_FAIL(record->document, entry.line,
                                 "unknown key \"%.64s\"; did you mean %s?", entry.key,
                                 spelling_nearest(entry.key, keys));
    }
    return COVEY_OK;
}

static covey_status check_row_keys(const struct record *record)
{
    const char *keys[1 + COLUMNS + 1] = {NAME_KEY};
    for (size_t i = 0; i < COLUMNS; i++)
        keys[1 + i] = columns[i].key;
    return check_keys(record, keys);
}

static covey_status read_number(const struct record *record, const struct column *column,
                                void *object)
{
    struct document_entry entry = find(record, column->key);
    if (!entry.value)
        return column->is_optional
                   ? COVEY_OK
                   : DOCUMENT_FAIL(record->document, entry.line, "%s is missing", entry.key);
    const char *text = document_text(&entry);
    char *end = NULL;
    errno = 0;
    uint64_t number = text && isdigit((unsigned char)*text) ? strtoull(text, &end, 10) : 0;
    if (!end || *end || errno || number < column->least || number > column->most)
        return DOCUMENT_FAIL(record->document, entry.line,
                             "%s must be a whole number from %" PRIu64 " to %" PRIu64, entry.key,
                             column->least, column->most);
    memcpy((char *)object + column->offset, &number, sizeof number);
    return COVEY_OK;
}

static covey_status read_row(const struct document *document, const yaml_node_t *node,
                             struct model_row *row)
{
    struct record record = {document, {"each timing", node->start_mark.line + 1, node}, 0};
    covey_status status = document_mapping(document, &record.entry, &record.count);
    if (!status)
        status = check_row_keys(&record);
    for (size_t i = 0; !status && i < COLUMNS; i++)
        status = read_number(&record, &columns[i], row);
    if (status)
        return status;
    struct document_entry entry = find(&record, NAME_KEY);
    const char *name = document_text(&entry);
    if (!name || !name[0] || strlen(name) >= sizeof row->implementation)
        return DOCUMENT_FAIL(document, entry.line, "%s must be a name of 1 to %zu bytes", NAME_KEY,
                             sizeof row->implementation - 1);
    memcpy(row->implementation, name, strlen(name) + 1);
    return COVEY_OK;
}

static covey_status read_rows(struct document *document, struct document_entry list,
                              struct model_table *table)
{
    if (!list.value || list.value->type != YAML_SEQUENCE_NODE) {
        const char *text = document_text(&list);
        return text && !*text ? COVEY_OK
                              : DOCUMENT_FAIL(document, list.line, "%s must be a list", list.key);
    }
    const yaml_node_item_t *item = list.value->data.sequence.items.start;
    const yaml_node_item_t *end = list.value->data.sequence.items.top;
    if (end - item > MOST_SAVED_ROWS)
        return DOCUMENT_FAIL(document, list.line, "more than the limit of %d %s", MOST_SAVED_ROWS,
                             list.key);
    for (; item < end; item++) {
        struct model_row row = {0};
        covey_status status =
            read_row(document, yaml_document_get_node(&document->tree, *item), &row);
        if (status)
            return status;
        if (!model_table_add(table, &row))
            return FAIL(COVEY_ERROR_MEMORY, "no memory to read %s", document->name);
    }
    return COVEY_OK;
}

static enum model_reading reading_of(covey_status status)
{
    if (status == COVEY_ERROR_MEMORY)
        return MODELS_FOREIGN;
    return status ? MODELS_DAMAGED : MODELS_WHOLE;
}

static enum model_reading read_document(struct document *document, struct model_table *table)
{
    static const struct column version_column = {VERSION_KEY, 0, 1, UINT64_MAX, false};
    struct record root = {document, document_root(document), 0};
    uint64_t version = 0;
    if (document_mapping(document, &root.entry, &root.count))
        return MODELS_DAMAGED;
    if (root.count == 0)
        return MODELS_WHOLE;
    /* A later version explains unknown keys, and an unknown key explains a missing version. */
    covey_status status = read_number(&root, &version_column, &version);
    if (version > VERSION)
        return FAIL(MODELS_FOREIGN,
                    "%s has version %" PRIu64 " of the format, and this release knows only %d",
                    document->name, version, VERSION);
    if (check_keys(&root, (const char *[]){VERSION_KEY, ROWS_KEY, NULL}) || status)
        return MODELS_DAMAGED;
    return reading_of(read_rows(document, find(&root, ROWS_KEY), table));
}

enum model_reading model_yaml_read(const char *name, const char *text, size_t size,
                                   struct model_table *table)
{
    struct document document;
    covey_status status = document_load(&document, name, text, size);
    if (status)
        return reading_of(status);
    enum model_reading reading = read_document(&document, table);
    document_free(&document);
    if (reading != MODELS_WHOLE)
        table->count = 0;
    return reading;
}

/* These two give a node's id, or 0 without memory. */

static int add_text(yaml_document_t *document, const char *text, yaml_scalar_style_t style)
{
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1, style);
}

static int add_number(yaml_document_t *document, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return add_text(document, text, YAML_PLAIN_SCALAR_STYLE);
}

static bool add_pair(yaml_document_t *document, int mapping, const char *key, int value)
{
    int key_node = add_text(document, key, YAML_PLAIN_SCALAR_STYLE);
    return mapping && key_node && value &&
           yaml_document_append_mapping_pair(document, mapping, key_node, value);
}

static bool add_row(yaml_document_t *document, int list, const struct model_row *row)
{
    int mapping = yaml_document_add_mapping(document, NULL, YAML_FLOW_MAPPING_STYLE);
    int name = add_text(document, row->implementation, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    bool is_whole = add_pair(document, mapping, NAME_KEY, name);
    for (size_t i = 0; is_whole && i < COLUMNS; i++) {
        uint64_t number;
        memcpy(&number, (const char *)row + columns[i].offset, sizeof number);
        if (number || !columns[i].is_optional)
            is_whole = add_pair(document, mapping, columns[i].key, add_number(document, number));
    }
    return is_whole && yaml_document_append_sequence_item(document, list, mapping);
}

static bool build_document(yaml_document_t *document, const struct model_table *table)
{
    if (!yaml_document_initialize(document, NULL, NULL, NULL, true, true))
        return false;
    int root = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    bool is_whole = add_pair(document, root, VERSION_KEY, add_number(document, VERSION)) &&
                    add_pair(document, root, ROWS_KEY, list);
    for (size_t i = 0; is_whole && i < table->count; i++)
        is_whole = add_row(document, list, &table->rows[i]);
    if (!is_whole)
        yaml_document_delete(document);
    return is_whole;
}

bool model_yaml_write(FILE *file, const struct model_table *table)
{
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_output_file(&emitter, file);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_document_t document;
    /* Dumping frees the document, even when it fails. */
    bool is_whole = build_document(&document, table) && yaml_emitter_dump(&emitter, &document) &&
                    yaml_emitter_close(&emitter) && yaml_emitter_flush(&emitter);
    yaml_emitter_delete(&emitter);
    return is_whole;
}
