/* The page's timeline, whose size does not grow with the number of tasks. */
#ifndef TOOLS_REPORT_TIMELINE_H
#define TOOLS_REPORT_TIMELINE_H

#include "report/trace.h"

/* NULL without memory. page/timeline.js says what it holds. */
json_t *timeline_tree(const struct trace *trace);

#endif
