/* What a config file means: its version, its sections, and those for some hosts or ranks only. */
#include "base/settings_file.h"
#include "base/settings_context.h"
#include "base/settings_custom.h"
#include "base/settings_table.h"
#include "base/settings_trial.h"
#include "base/settings_yaml.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { FORMAT_VERSION = 1, HOST_CAPACITY = 256, ORIGIN_CAPACITY = 4096 };

struct reader {
    const struct document *document;
    const struct settings_sources *sources;
    struct settings *settings; /* NULL in a part that is for others, and so only checked. */
    const char *section;
};

typedef covey_status entry_reader(const struct reader *reader, const struct document_entry *entry);

static covey_status read_each(const struct reader *reader, const struct document_entry *parent,
                              entry_reader *read_entry)
{
    size_t count = 0;
    covey_status status = document_mapping(reader->document, parent, &count);
    for (size_t i = 0; i < count && !status; i++) {
        struct document_entry entry = document_child(reader->document, parent, i);
        status = read_entry(reader, &entry);
    }
    return status;
}

static covey_status assign(const struct reader *reader, const struct document_entry *entry,
                           const char *name, const char *text)
{
    char origin[ORIGIN_CAPACITY];
    snprintf(origin, sizeof origin, "%s:%zu", reader->document->name, entry->line);
    covey_status status = settings_assign(reader->settings, name, text, origin);
    return status ? FAIL(status, "%s: %s", origin, covey_error()) : COVEY_OK;
}

static covey_status assign_list(const struct reader *reader, const struct document_entry *entry,
                                const char *name)
{
    char *text = document_join(reader->document, entry);
    if (!text)
        return DOCUMENT_FAIL(reader->document, entry->line,
                             "%s must be a value or a flat list of values", name);
    covey_status status = assign(reader, entry, name, text);
    free(text);
    return status;
}

static covey_status read_setting(const struct reader *reader, const struct document_entry *entry)
{
    char name[SETTING_NAME_CAPACITY];
    snprintf(name, sizeof name, "%s.%s", reader->section, entry->key);
    if (custom_is_name(name) || context_is_name(name))
        return assign_list(reader, entry, name);
    const struct setting *row = setting_find(name);
    if (!row)
        return DOCUMENT_FAIL(reader->document, entry->line, "%s", covey_error());
    if (row->type == SETTING_LIST)
        return assign_list(reader, entry, name);
    const char *text = document_text(entry);
    if (text)
        return assign(reader, entry, name, text);
    char range[SETTING_RANGE_CAPACITY];
    setting_range(row, range);
    return DOCUMENT_FAIL(reader->document, entry->line, "%s must be a single value: %s", name,
                         range);
}

/* The keys of the top level that are not sections. */
static const char *const top_keys[] = {"version", "hosts", "ranks"};

static bool is_top_key(const char *key)
{
    for (size_t i = 0; i < sizeof top_keys / sizeof *top_keys; i++)
        if (strcmp(key, top_keys[i]) == 0)
            return true;
    return false;
}

static void keep_nearer(const char *key, const char *candidate, char nearest[SETTING_NAME_CAPACITY])
{
    if (spelling_distance(key, candidate) < spelling_distance(key, nearest))
        snprintf(nearest, SETTING_NAME_CAPACITY, "%s", candidate);
}

static covey_status unknown_section(const struct reader *reader, const struct document_entry *entry)
{
    if (is_top_key(entry->key))
        return DOCUMENT_FAIL(reader->document, entry->line, "%s belongs at the top level",
                             entry->key);
    char nearest[SETTING_NAME_CAPACITY] = CUSTOM_SECTION;
    keep_nearer(entry->key, CONTEXT_SECTION, nearest);
    for (size_t i = 0; i < sizeof top_keys / sizeof *top_keys; i++)
        keep_nearer(entry->key, top_keys[i], nearest);
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        char section[SETTING_NAME_CAPACITY];
        snprintf(section, sizeof section, "%.*s", (int)strcspn(row->name, "."), row->name);
        keep_nearer(entry->key, section, nearest);
    }
    /* A setting outside its section, such as "workers" or "cpu.workers", is the other slip. */
    const char *name = setting_nearest(entry->key)->name;
    const char *key = strchr(name, '.') + 1;
    size_t distance = spelling_distance(entry->key, nearest);
    if (spelling_distance(entry->key, name) < distance ||
        spelling_distance(entry->key, key) < distance)
        snprintf(nearest, sizeof nearest, "%.*s: {%s: ...}", (int)(key - name - 1), name, key);
    return DOCUMENT_FAIL(reader->document, entry->line,
                         "unknown section \"%.64s\"; did you mean %s?", entry->key, nearest);
}

/* A context is a section of its own. One with no keys is there all the same. */
static covey_status read_context(const struct reader *reader, const struct document_entry *entry)
{
    covey_status status = context_mention(reader->settings, entry->key);
    if (status)
        return DOCUMENT_FAIL(reader->document, entry->line, "%s", covey_error());
    char section[SETTING_NAME_CAPACITY];
    snprintf(section, sizeof section, CONTEXT_SECTION ".%s", entry->key);
    struct reader inner = *reader;
    inner.section = section;
    return read_each(&inner, entry, read_setting);
}

static covey_status read_section(const struct reader *reader, const struct document_entry *entry)
{
    if (strcmp(entry->key, CONTEXT_SECTION) == 0)
        return read_each(reader, entry, read_context);
    if (!setting_section(entry->key, strlen(entry->key)) && strcmp(entry->key, CUSTOM_SECTION) != 0)
        return unknown_section(reader, entry);
    struct reader inner = *reader;
    inner.section = entry->key;
    return read_each(&inner, entry, read_setting);
}

static covey_status read_sections_if(bool applies, const struct reader *reader,
                                     const struct document_entry *entry)
{
    struct reader inner = *reader;
    inner.settings = applies ? reader->settings : NULL;
    return read_each(&inner, entry, read_section);
}

/* Slurm's "node[01-16]" is also a shell pattern, but one that matches other names. */
static bool is_host_list(const char *pattern)
{
    for (const char *open = strchr(pattern, '['); open; open = strchr(open + 1, '[')) {
        size_t length = strspn(open + 1, DIGITS "-,");
        if (open[1 + length] != ']')
            continue;
        const char *dash = memchr(open, '-', length + 1);
        bool one_range = dash && dash[1 + strspn(dash + 1, DIGITS)] == ']';
        if (memchr(open, ',', length + 1) || (one_range && length > strlen("0-9")))
            return true;
    }
    return false;
}

static covey_status read_host(const struct reader *reader, const struct document_entry *entry)
{
    if (is_host_list(entry->key))
        return DOCUMENT_FAIL(reader->document, entry->line,
                             "\"%.64s\" is not a shell pattern, where brackets match one "
                             "character: write node0[1-9] and node1[0-6] for node[01-16]",
                             entry->key);
    const char *host = reader->sources->host ? reader->sources->host : "";
    char short_name[HOST_CAPACITY];
    snprintf(short_name, sizeof short_name, "%.*s", (int)strcspn(host, "."), host);
    bool applies = fnmatch(entry->key, host, FNM_CASEFOLD) == 0 ||
                   fnmatch(entry->key, short_name, FNM_CASEFOLD) == 0;
    return read_sections_if(applies, reader, entry);
}

/* Reads digits and the spaces after them; -1 without a digit. */
static long take_number(const char **text)
{
    if (strspn(*text, DIGITS) == 0)
        return -1;
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return number;
}

static covey_status read_rank(const struct reader *reader, const struct document_entry *entry)
{
    const char *rest = entry->key;
    long first = take_number(&rest);
    long last = first;
    if (*rest == '-') {
        rest += 1 + strspn(rest + 1, " ");
        last = take_number(&rest);
    }
    if (first < 0 || last < first || *rest)
        return DOCUMENT_FAIL(reader->document, entry->line,
                             "\"%.64s\" is not a rank, or a range of ranks such as 2-5",
                             entry->key);
    int rank = reader->sources->rank;
    return read_sections_if(rank >= first && rank <= last, reader, entry);
}

static covey_status read_version(const struct reader *reader, const struct document_entry *entry)
{
    if (strcmp(entry->key, "version") != 0)
        return COVEY_OK;
    const char *rest = document_text(entry);
    long version = rest ? take_number(&rest) : -1;
    if (version > FORMAT_VERSION)
        return DOCUMENT_FAIL(reader->document, entry->line,
                             "the file is of version %ld, and this release of Covey reads up to "
                             "version %d: use a newer release",
                             version, FORMAT_VERSION);
    if (version < 1 || *rest)
        return DOCUMENT_FAIL(reader->document, entry->line, "version must be %d", FORMAT_VERSION);
    return COVEY_OK;
}

static covey_status read_common(const struct reader *reader, const struct document_entry *entry)
{
    return is_top_key(entry->key) ? COVEY_OK : read_section(reader, entry);
}

static covey_status read_hosts(const struct reader *reader, const struct document_entry *entry)
{
    return strcmp(entry->key, "hosts") == 0 ? read_each(reader, entry, read_host) : COVEY_OK;
}

static covey_status read_ranks(const struct reader *reader, const struct document_entry *entry)
{
    return strcmp(entry->key, "ranks") == 0 ? read_each(reader, entry, read_rank) : COVEY_OK;
}

covey_status settings_apply_file(const struct settings_sources *sources, struct settings *settings)
{
    /* The version comes first because it explains any unknown keys; then rising precedence. */
    static entry_reader *const passes[] = {read_version, read_common, read_hosts, read_ranks};
    struct document document;
    covey_status status =
        document_load(&document, sources->file_name, sources->file_text, sources->file_size);
    if (status)
        return status;
    struct reader reader = {.document = &document, .sources = sources, .settings = settings};
    struct document_entry root = document_root(&document);
    for (size_t i = 0; i < sizeof passes / sizeof *passes && !status; i++) {
        status = read_each(&reader, &root, passes[i]);
        if (!status && passes[i] == read_common)
            status = settings_apply_trial(sources->trial, settings);
    }
    document_free(&document);
    return status;
}

static covey_status unreadable(const char *name)
{
    return FAIL(COVEY_ERROR_SETTING, "cannot read the config file %s: %s", name, strerror(errno));
}

covey_status settings_read_file(const char *name, char **text, size_t *size)
{
    FILE *file = fopen(name, "rbe");
    if (!file)
        return unreadable(name);
    /* Asking for one byte too many finds the limit in a pipe as well as in a file. */
    char *buffer = malloc(DOCUMENT_MAX_BYTES + 1);
    size_t length = buffer ? fread(buffer, 1, DOCUMENT_MAX_BYTES + 1, file) : 0;
    covey_status status = COVEY_OK;
    if (!buffer)
        status = FAIL(COVEY_ERROR_MEMORY, "no memory to read %s", name);
    else if (ferror(file))
        status = unreadable(name);
    else
        status = document_check_size(name, length);
    fclose(file);
    if (status) {
        free(buffer);
        return status;
    }
    buffer[length] = '\0';
    *text = buffer;
    *size = length;
    return COVEY_OK;
}
