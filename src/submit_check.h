/* Checks a task as the program gave it, and finds its home. */
#ifndef COVEY_SRC_SUBMIT_CHECK_H
#define COVEY_SRC_SUBMIT_CHECK_H

#include "node/kernel.h"
#include "runtime.h"

#define REFUSE(task, ...)                                                                          \
    (set_error(__VA_ARGS__), FAIL(COVEY_ERROR_ARGUMENT, "a task of kernel \"%.100s\": %s",         \
                                  (task)->kernel->name, covey_error()))

/* The home is the owner of the first handle with the strongest pull. A sum's owner would get all
 * the tasks that add to it, so its pull is no stronger than an event's. */
enum pull { PULL_NONE, PULL_WEAK, PULL_READ, PULL_WRITE };

struct survey {
    int home;
    enum pull pull;
    bool is_shared;
    bool has_placeholder;
    bool is_expanded;
};

covey_status submit_check(const covey_runtime *runtime, const covey_task *task,
                          struct survey *survey);

/* Reads a `home` field. Zero leaves `*home` as it is. */
covey_status submit_read_home(const covey_runtime *runtime, int field, const char *type, int *home);

#endif
