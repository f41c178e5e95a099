/* How drafts are named and marked as in use, so that those of killed runs can be removed. */
#ifndef SUPPORT_DRAFT_LITTER_H
#define SUPPORT_DRAFT_LITTER_H

#include <limits.h>

/* In both, `folder` is empty or ends with a slash. */

/* Creates a draft, which is in use until the descriptor and all its copies are closed. Returns the
 * descriptor, or -1 with errno set. */
int litter_create(const char *folder, char name[PATH_MAX]);

/* Removes the drafts that are no longer in use. */
void litter_sweep(const char *folder);

#endif
