/* Puts a finding's sentences and suggestions together. */
#include "report/finding.h"
#include "report/tree.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void say(struct finding *finding, const char *format, ...)
{
    size_t length = strlen(finding->text);
    if (length > 0 && length + 1 < sizeof finding->text)
        finding->text[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text + length, sizeof finding->text - length, format, arguments);
    va_end(arguments);
}

const char *setting_of(const struct trace *trace, const char *name)
{
    const json_t *value =
        strcmp(name, "node.policy") == 0
            ? json_object_get(trace->first_rank, "policy")
            : json_object_get(json_object_get(trace->first_rank, "settings"), name);
    return json_is_string(value) ? json_string_value(value) : "";
}

double setting_in(const struct trace *trace, const char *name, const char *unit)
{
    char *end;
    double number = strtod(setting_of(trace, name), &end);
    return strcmp(end, unit) == 0 ? number : 0;
}

void suggest(struct finding *finding, const char *name, const char *value)
{
    if (finding->setting_count < MOST_SUGGESTIONS)
        snprintf(finding->settings[finding->setting_count++], sizeof *finding->settings, "%s=%s",
                 name, value);
}

void suggest_scaled(struct finding *finding, const char *name, const char *unit, double factor,
                    double most)
{
    double number = floor(factor * setting_in(finding->trace, name, unit));
    if (!(number >= 1 && number <= most))
        return;
    char value[32];
    snprintf(value, sizeof value, "%.0f%s", number, unit);
    suggest(finding, name, value);
}

json_t *finding_tree(const struct finding *finding)
{
    json_t *settings = json_array();
    for (size_t i = 0; i < finding->setting_count; i++)
        append(&settings, json_string(finding->settings[i]));
    return json_pack("{ss sf ss ss so}", "cause", finding->cause, "share", finding->share, "title",
                     finding->title, "text", finding->text, "settings", settings);
}
