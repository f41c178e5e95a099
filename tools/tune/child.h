/* Running a command once, for a limited time, and reading what it prints. */
#ifndef TOOLS_TUNE_CHILD_H
#define TOOLS_TUNE_CHILD_H

#include "common/failure.h"

#include <stdbool.h>

struct child {
    char *const *command; /* Ends with NULL. No shell sees it. */
    double limit;         /* Seconds until it is stopped. */
    double grace;         /* Seconds that stopping may take. */
    /* For each line of its output, of which a very long one loses its end. */
    void (*hear)(void *context, const char *line, bool is_error);
    void (*tick)(void *context); /* A few times a second. */
    void *context;

    /* Afterwards. */
    int status;
    int signal; /* That ended it, or 0. */
    bool is_overdue;
};

/* From now on Ctrl-C, SIGTERM and SIGHUP stop the child, and no other is started. */
outcome child_prepare(void);

/* The signal that has come, or 0. */
int child_interruption(void);

/* Ends this process by that signal, if there is one, so that its caller sees it too. */
void child_pass_on_interruption(void);

/* When it returns, no process of the run is left. A failure is the system's, and sets errno. */
bool child_run(struct child *child);

#endif
