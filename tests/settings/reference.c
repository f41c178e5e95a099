/* Checks or rewrites the reference that ends docs/settings.md, from the settings table. */
#include "base/settings_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARKER "<!-- Generated from the settings table. -->\n"

static void print_rows(FILE *out, const struct setting *rows, size_t count)
{
    for (const struct setting *row = rows; row < rows + count; row++) {
        char range[SETTING_RANGE_CAPACITY];
        setting_range(row, range);
        fprintf(out, "| `%s` | `%s` | %s | %s |\n", row->name,
                *row->default_text ? row->default_text : "\"\"", range, row->help);
    }
}

static void print_reference(FILE *out)
{
    fprintf(out, "\n| Setting | Default | Values | Meaning |\n|---|---|---|---|\n");
    print_rows(out, setting_table, setting_count);
    print_rows(out, context_table, CONTEXT_KEYS);
}

static bool is_current(const char *reference)
{
    char *expected = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&expected, &size);
    if (!out)
        return false;
    print_reference(out);
    bool current = fclose(out) == 0 && strcmp(reference, expected) == 0;
    free(expected);
    return current;
}

static bool rewrite(const char *name, const char *page, const char *reference)
{
    FILE *out = fopen(name, "we");
    if (!out)
        return false;
    fprintf(out, "%.*s", (int)(reference - page), page);
    print_reference(out);
    return fclose(out) == 0;
}

/* What went wrong, or NULL. */
static const char *update(const char *name, const char *page, bool may_write)
{
    const char *marker = strstr(page, MARKER);
    if (!marker)
        return "lacks the line " MARKER;
    const char *reference = marker + strlen(MARKER);
    if (is_current(reference))
        return NULL;
    if (!may_write)
        return "is stale: run cmake --build build --target settings-page";
    return rewrite(name, page, reference) ? NULL : "cannot be written";
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: settings-reference --check|--write PAGE\n");
        return 2;
    }
    char *page = NULL;
    size_t size = 0;
    const char *problem = "cannot be read";
    if (!settings_read_file(argv[2], &page, &size))
        problem = update(argv[2], page, strcmp(argv[1], "--write") == 0);
    free(page);
    if (problem)
        fprintf(stderr, "%s %s\n", argv[2], problem);
    return problem ? 1 : 0;
}
