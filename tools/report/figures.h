/* An analysis as JSON. Both trees are NULL without memory. */
#ifndef TOOLS_REPORT_FIGURES_H
#define TOOLS_REPORT_FIGURES_H

#include "report/analysis.h"

/* What --json prints. */
json_t *summary_tree(const struct analysis *analysis);

/* What the page's scripts draw, with the summary in it. */
json_t *figures_tree(const struct analysis *analysis, json_t *summary);

#endif
