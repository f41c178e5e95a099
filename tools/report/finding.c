/* Puts a finding's sentences and suggestions together. */
#include "report/finding.h"
#include "report/tree.h"

#include <ctype.h>
#include <math.h>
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

double setting_bytes(const struct trace *trace, const char *name)
{
    static const char prefixes[] = "KMGTP";
    char *unit;
    double number = strtod(setting_of(trace, name), &unit);
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    return prefix ? number * pow(unit[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1))
                  : number;
}

static bool is_suggested(const json_t *findings, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *settings = json_object_get(json_array_get(findings, i), "settings");
        for (size_t k = 0; k < json_array_size(settings); k++) {
            const char *text = json_string_value(json_array_get(settings, k));
            if (strncmp(text, name, length) == 0 && text[length] == '=')
                return true;
        }
    }
    return false;
}

void suggest(struct finding *finding, const char *name, const char *value)
{
    if (finding->setting_count < MOST_SUGGESTIONS && !is_suggested(finding->earlier, name))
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
