/* Writing the HTML page. */
#ifndef TOOLS_REPORT_PAGE_H
#define TOOLS_REPORT_PAGE_H

#include "common/failure.h"

#include <jansson.h>
#include <stdbool.h>

/* The files in page/, which embed.cmake has put together, before and after the figures. */
extern const unsigned char page_head[];
extern const unsigned char page_tail[];

/* Whether nothing of the user's has this name: no file, an empty one, or an earlier page. */
bool page_may_replace(const char *name);

outcome page_write(const char *name, const json_t *figures);

#endif
