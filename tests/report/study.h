/* Analysing the made-up trace in a test. */
#ifndef TESTS_REPORT_STUDY_H
#define TESTS_REPORT_STUDY_H

#include "base/check.h"
#include "report/made_up.h"

#include <jansson.h>

/* Ends the trace, and makes the page's figures. They last until the next call, or study_forget. */
void study(void);
int study_forget(void **state);

/* A part of those figures, by a path such as "summary.findings.0.cause". It must exist. */
const json_t *figure(const char *path);
double number(const char *path);

#endif
