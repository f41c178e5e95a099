/* Takes a made-up trace through a file, the reader and the analysis. */
#include "report/study.h"
#include "report/figures.h"

#include <stdlib.h>
#include <string.h>

static json_t *figures;

int study_forget(void **state)
{
    (void)state;
    json_decref(figures);
    figures = NULL;
    return 0;
}

void study(void)
{
    static struct analysis analysis;
    study_forget(NULL);
    FILE *file = tmpfile();
    assert_non_null(file);
    made_end(file);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", fileno(file));
    if (analyse(name, &analysis))
        fail_msg("%s", failure_message());
    json_t *summary = summary_tree(&analysis);
    figures = figures_tree(&analysis, summary);
    assert_non_null(figures);
    json_decref(summary);
    analysis_free(&analysis);
    fclose(file);
}

const json_t *figure(const char *path)
{
    const json_t *part = figures;
    for (const char *key = path; *key; key += *key == '.') {
        size_t length = strcspn(key, ".");
        part = json_is_array(part) ? json_array_get(part, strtoul(key, NULL, 10))
                                   : json_object_getn(part, key, length);
        key += length;
    }
    if (!part)
        fail_msg("there is no %s", path);
    return part;
}

double number(const char *path)
{
    assert_true(json_is_number(figure(path)));
    return json_number_value(figure(path));
}
