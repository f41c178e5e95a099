/* Why workers were idle, in plain words. */
#ifndef TOOLS_REPORT_IDLENESS_H
#define TOOLS_REPORT_IDLENESS_H

#include "report/analysis.h"
#include "report/finding.h"

typedef void rule(const struct analysis *analysis, struct finding *finding);

/* For each cause but CAUSE_BUSY. It fills in a finding that has its trace and its share. */
extern rule *const idleness_rules[CAUSES];

#endif
