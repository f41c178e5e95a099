/* Reads the list, creates the contexts, and reports what each got and did. */
#include "axpy/partitions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

outcome partitions_parse(struct partitions *partitions, const char *text)
{
    enum { MOST_DIGITS = 6 };
    for (const char *rest = text;; rest++) {
        size_t digits = strspn(rest, "0123456789");
        int sms = digits <= MOST_DIGITS && digits > 0 ? (int)strtol(rest, NULL, 10) : 0;
        rest += digits;
        if (sms == 0 || (*rest && *rest != ',') || partitions->count == MOST_PARTITIONS)
            return FAILURE(OUTCOME_USAGE, "--sms takes up to %d counts, such as 6,7, not \"%s\"",
                           MOST_PARTITIONS, text);
        partitions->sms[partitions->count++] = sms;
        if (!*rest)
            return OUTCOME_OK;
    }
}

outcome partitions_create(struct partitions *partitions, covey_runtime *runtime)
{
    if (covey_worker_count(runtime, COVEY_KIND_GPU) == 0)
        return FAILURE(OUTCOME_USAGE, "--sms needs a GPU, and rank %d has none", job_rank());
    covey_status status = covey_context_create(
        runtime, &COVEY_CONTEXT(.name = "partitions", .policy = "dmdas"), &partitions->parent);
    for (int i = 0; !status && i < partitions->count; i++) {
        char name[32];
        snprintf(name, sizeof name, "partition %d", i + 1);
        status = covey_context_create(runtime,
                                      &COVEY_CONTEXT(.name = name, .parent = partitions->parent,
                                                     .policy = "eager", COVEY_GPUS(0),
                                                     .sms = partitions->sms[i]),
                                      &partitions->children[i]);
    }
    return status == COVEY_ERROR_ARGUMENT ? FAILURE(OUTCOME_USAGE, "--sms: %s", covey_error())
                                          : covey_outcome(status);
}

void partitions_report(const struct partitions *partitions, struct app *app)
{
    json_t *sms = json_array();
    json_t *tasks = json_array();
    for (int i = 0; i < partitions->count; i++) {
        covey_context_info info = COVEY_CONTEXT_INFO();
        covey_context_query(partitions->children[i], &info);
        json_array_append_new(sms, json_integer(info.sms));
        json_array_append_new(tasks, json_integer((json_int_t)info.tasks));
    }
    json_object_set_new(app->fields, "sms", sms);
    json_object_set_new(app->fields, "tasks_by_partition", tasks);
}
