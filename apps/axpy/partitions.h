/* For --sms: partitions of the rank's first GPU, under a parent whose policy chooses among them. */
#ifndef APPS_AXPY_PARTITIONS_H
#define APPS_AXPY_PARTITIONS_H

#include "common/app.h"

enum { MOST_PARTITIONS = 32 };

/* Zero is none. */
struct partitions {
    int count;
    int sms[MOST_PARTITIONS]; /* As they were asked for. */
    covey_context *children[MOST_PARTITIONS];
    covey_context *parent;
};

/* All three are local. The text is a list such as "6,7". */
outcome partitions_parse(struct partitions *partitions, const char *text);
outcome partitions_create(struct partitions *partitions, covey_runtime *runtime);
void partitions_report(const struct partitions *partitions, struct app *app);

#endif
