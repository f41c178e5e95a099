/* One thing that held a run back, in plain words, with the settings to try. */
#ifndef TOOLS_REPORT_FINDING_H
#define TOOLS_REPORT_FINDING_H

#include "report/trace.h"

enum { MOST_SUGGESTIONS = 3 };

struct finding {
    const struct trace *trace;
    const json_t *earlier; /* The trees of the findings before it. */
    const char *cause;     /* Its name for scripts. */
    const char *title;
    double share; /* Of the workers' time, or 0 for a remark. */
    char text[1024];
    char settings[MOST_SUGGESTIONS][64];
    size_t setting_count;
};

/* Adds a sentence. */
__attribute__((format(printf, 2, 3))) void say(struct finding *finding, const char *format, ...);

/* The value that the run had, or "". For `node.policy` it is the policy that ran. */
const char *setting_of(const struct trace *trace, const char *name);

/* A setting's number, if it is written in this unit; else 0. */
double setting_in(const struct trace *trace, const char *name, const char *unit);

/* A setting's size, in whatever unit it is written; 0 if the trace lacks it. */
double setting_bytes(const struct trace *trace, const char *name);

/* Suggests the value unless an earlier finding has one for that setting. See first that the run had
 * another. */
void suggest(struct finding *finding, const char *name, const char *value);

/* Suggests `factor` times the run's value, if that is in `unit` and the result is from 1 to `most`.
 */
void suggest_scaled(struct finding *finding, const char *name, const char *unit, double factor,
                    double most);

json_t *finding_tree(const struct finding *finding);

#endif
