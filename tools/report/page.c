/* Puts the figures into the page as JSON, in a script element that nothing in them can end. */
#include "report/page.h"
#include "common/output.h"

#include <string.h>
#include <sys/stat.h>

/* The page's first lines, up to here, are the same in every version. */
static const char SIGNATURE_END[] = "covey-report\">";

bool page_may_replace(const char *name)
{
    struct stat facts;
    if (stat(name, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return true;
    const char *head = (const char *)page_head;
    size_t length = (size_t)(strstr(head, SIGNATURE_END) - head) + strlen(SIGNATURE_END);
    FILE *file = fopen(name, "rbe");
    if (!file)
        return false;
    size_t same = 0;
    while (same < length && fgetc(file) == head[same])
        same++;
    fclose(file);
    return same == length;
}

static void write_text(struct output *output, const void *text)
{
    output_write(output, text, strlen(text));
}

/* In JSON a "<" can only be in a string, where its escape means the same. */
static int write_escaped(const char *bytes, size_t count, void *output)
{
    for (const char *bracket; (bracket = memchr(bytes, '<', count)); bytes = bracket + 1) {
        output_write(output, bytes, (size_t)(bracket - bytes));
        write_text(output, "\\u003c");
        count -= (size_t)(bracket + 1 - bytes);
    }
    output_write(output, bytes, count);
    return 0;
}

outcome page_write(const char *name, const json_t *figures)
{
    struct output output;
    outcome result = output_open(&output, name);
    if (result)
        return result;
    write_text(&output, page_head);
    if (json_dump_callback(figures, write_escaped, &output,
                           JSON_COMPACT | JSON_REAL_PRECISION(12))) {
        draft_discard(&output.draft);
        return OUT_OF_MEMORY();
    }
    write_text(&output, page_tail);
    return output_commit(&output);
}
