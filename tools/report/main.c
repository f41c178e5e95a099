/* covey-report: from a trace to a page. It starts no MPI, so that it runs on a login node too. */
#include "common/options.h"
#include "common/output.h"
#include "common/progress.h"
#include "report/figures.h"
#include "report/page.h"

#include <covey/covey.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char HELP[] =
    "Usage: covey-report TRACE [FLAGS]\n\n"
    "Says what limited a run and which settings to try, and writes one HTML page with its\n"
    "timeline, utilisation, load, traffic, predictions and critical path.\n"
    "TRACE is what --trace or the setting trace.file wrote. It may be gzipped.\n";

enum { LINE_WIDTH = 96 };

struct program {
    struct text_list traces;
    const char *out;
    char beside_trace[PATH_MAX];
    bool json;
    struct analysis analysis;
};

static outcome parse(struct program *program, int argc, char **argv)
{
    bool help = false;
    bool version = false;
    const struct flag flags[] = {
        {"out", "FILE.html", "the page (default: the trace's name with .html)",
         .text = &program->out},
        {"json", NULL, "print one JSON object instead of text", .given = &program->json},
        {"help", NULL, "print this text", .given = &help},
        {"version", NULL, "print the version", .given = &version},
        {0}};
    const struct flag *const tables[] = {flags, NULL};
    outcome result = options_parse_operands(tables, argc, argv, &program->traces);
    if (result)
        return result;
    if (help) {
        fputs(HELP, stdout);
        options_print(tables);
    } else if (version) {
        printf("covey-report %s\n", covey_version());
    } else if (program->traces.count != 1) {
        return FAILURE(OUTCOME_USAGE, "give one trace; see --help");
    }
    return help || version ? OUTCOME_ANSWERED : OUTCOME_OK;
}

static size_t without_suffix(const char *name, size_t length, const char *suffix)
{
    size_t stem = length - strlen(suffix);
    return length > strlen(suffix) && strncmp(name + stem, suffix, strlen(suffix)) == 0 ? stem
                                                                                        : length;
}

static outcome name_page(struct program *program, const char *trace)
{
    struct stat facts;
    if (stat(trace, &facts) != 0 || S_ISDIR(facts.st_mode))
        return OUTCOME_OK; /* The reader says what is wrong. */
    if (!S_ISREG(facts.st_mode) || strncmp(trace, "/dev/", strlen("/dev/")) == 0)
        return FAILURE(OUTCOME_USAGE, "%s is not a plain file, so name the page with --out", trace);
    size_t stem = without_suffix(trace, without_suffix(trace, strlen(trace), ".gz"), ".json");
    if (snprintf(program->beside_trace, PATH_MAX, "%.*s.html", (int)stem, trace) >= PATH_MAX)
        return FAILURE(OUTCOME_USAGE, "the trace's name is too long; name the page with --out");
    program->out = program->beside_trace;
    if (!page_may_replace(program->out))
        return FAILURE(OUTCOME_USAGE, "%s exists and is not a report; name the page with --out",
                       program->out);
    return OUTCOME_OK;
}

static outcome check_page(struct program *program, const char *trace)
{
    outcome result = program->out ? OUTCOME_OK : name_page(program, trace);
    if (result || !program->out)
        return result;
    if (output_would_replace(program->out, trace))
        return FAILURE(OUTCOME_USAGE, "the page would overwrite the trace %s", trace);
    result = program->json ? output_spare_json(program->out) : OUTCOME_OK;
    return result ? result : output_probe(program->out);
}

static void print_wrapped(const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");
        for (size_t next = length; text[next] && next <= LINE_WIDTH;) {
            next += 1 + strcspn(text + next + 1, " ");
            length = next <= LINE_WIDTH ? next : length;
        }
        printf("  %.*s\n", (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

static void print_findings(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const json_t *settings = json_object_get(finding, "settings");
        puts(json_string_value(json_object_get(finding, "title")));
        print_wrapped(json_string_value(json_object_get(finding, "text")));
        for (size_t j = 0; j < json_array_size(settings); j++)
            printf("  Try %s\n", json_string_value(json_array_get(settings, j)));
        putchar('\n');
    }
}

static outcome print_summary(const struct program *program, const json_t *summary)
{
    if (program->json) {
        json_dumpf(summary, stdout, JSON_REAL_PRECISION(9));
        putchar('\n');
    } else if (!is_standard_output(program->out)) {
        print_findings(json_object_get(summary, "findings"));
        printf("Wrote %s\n", program->out);
    }
    bool has_failed = fflush(stdout) != 0 || ferror(stdout);
    return has_failed ? FAILURE(OUTCOME_FAILED, "cannot write to standard output") : OUTCOME_OK;
}

static outcome report(struct program *program, const char *trace)
{
    progress_open();
    progress_show("reading the trace");
    outcome result = analyse(trace, &program->analysis);
    progress_close();
    if (result)
        return result;
    json_t *summary = summary_tree(&program->analysis);
    json_t *figures = figures_tree(&program->analysis, summary);
    result = figures ? page_write(program->out, figures) : OUT_OF_MEMORY();
    if (!result)
        result = print_summary(program, summary);
    json_decref(figures);
    json_decref(summary);
    return result;
}

int main(int argc, char **argv)
{
    static struct program program;
    outcome result = parse(&program, argc, argv);
    if (!result)
        result = check_page(&program, program.traces.items[0]);
    if (!result)
        result = report(&program, program.traces.items[0]);
    analysis_free(&program.analysis);
    free(program.traces.items);
    if (result == OUTCOME_OK || result == OUTCOME_ANSWERED)
        return 0;
    fprintf(stderr, "covey-report: %s\n", failure_message());
    return (int)result;
}
