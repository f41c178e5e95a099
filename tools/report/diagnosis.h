/* What limited a run. */
#ifndef TOOLS_REPORT_DIAGNOSIS_H
#define TOOLS_REPORT_DIAGNOSIS_H

#include "report/analysis.h"

/* An array of at least one finding, the chief one first. NULL without memory. */
json_t *diagnose(const struct analysis *analysis);

#endif
