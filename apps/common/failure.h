/* Exit statuses, and the message of the first thing that went wrong in this process. */
#ifndef APPS_COMMON_FAILURE_H
#define APPS_COMMON_FAILURE_H

typedef enum outcome {
    OUTCOME_OK = 0,
    OUTCOME_FAILED = 1, /* A failed run or a wrong result. */
    OUTCOME_USAGE = 2,  /* Bad usage, settings or input. */
    OUTCOME_ANSWERED    /* --help or --version: stop, and exit with 0. */
} outcome;

enum { FAILURE_CAPACITY = 1024 };

/* Keeps the message, unless there is one already: later failures tend to follow from the first.
 * For the main thread only. */
__attribute__((format(printf, 1, 2))) void failure_note(const char *format, ...);

/* Records a message and yields `result`. */
#define FAILURE(result, ...) (failure_note(__VA_ARGS__), (outcome)(result))
#define OUT_OF_MEMORY() FAILURE(OUTCOME_FAILED, "out of memory")

/* Empty if nothing has failed. */
const char *failure_message(void);
void failure_forget(void);

#endif
