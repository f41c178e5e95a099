/* Writing a file so that it appears whole or not at all, even if the process is killed.
 * The functions that return an int give 0 or an errno. */
#ifndef SUPPORT_DRAFT_H
#define SUPPORT_DRAFT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct draft {
    FILE *file;
    char target[PATH_MAX];
    char name[PATH_MAX]; /* Empty if `file` is the target itself. */
    int lock;
};

/* For a path that the user gave. Links are followed, and a file keeps its permissions. A pipe, a
 * device or the standard output cannot be replaced, and is written directly. */
int draft_open(struct draft *draft, const char *path);

/* For a path in a folder that others may write to: whatever has that name is replaced. */
int draft_open_exactly(struct draft *draft, const char *path);

/* Whether draft_open would succeed. It leaves nothing behind, and opens no pipe. */
int draft_probe(const char *path);

/* One of these follows a successful open. A commit that fails leaves the target as it was. */
int draft_commit(struct draft *draft);
void draft_discard(struct draft *draft);

bool is_standard_output(const char *path);

#endif
