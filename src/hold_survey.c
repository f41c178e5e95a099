/* All of a runtime's holds, for waits that they might block, for dumps, and for closing. */
#include "hold.h"

#include <signal.h>
#include <unistd.h>

void holds_release_all(covey_runtime *runtime)
{
    LIST_EACH (link, &runtime->holds)
        covey_release(CONTAINER(link, covey_hold, link));
}

covey_status holds_check_none(covey_runtime *runtime, const char *call)
{
    covey_status status = COVEY_OK;
    spin_lock(&runtime->node.submission);
    LIST_EACH (link, &runtime->holds) {
        const covey_hold *hold = CONTAINER(link, covey_hold, link);
        if (!status && hold->thread == gettid())
            status = FAIL(COVEY_ERROR_STATE, "%s would never return: this thread still holds %s",
                          call, hold_describe(hold).text);
    }
    spin_unlock(&runtime->node.submission);
    return status;
}

/* It may have been handed to a thread that Covey does not know, so the wait has to go on. */
static void warn_if_abandoned(const covey_runtime *runtime, covey_hold *hold)
{
    if (hold->is_reported || (hold->thread && tgkill(getpid(), hold->thread, 0) == 0))
        return;
    hold->is_reported = true;
    warn("rank %d is waiting with nothing to run, and %s has left %s held: some thread must "
         "release it",
         runtime->cluster.rank, hold->thread ? "a thread that has ended" : "a kernel",
         hold_describe(hold).text);
}

bool holds_survey(covey_runtime *runtime, struct label_text *own)
{
    bool has_others = false;
    own->text[0] = '\0';
    spin_lock(&runtime->node.submission);
    LIST_EACH (link, &runtime->holds) {
        covey_hold *hold = CONTAINER(link, covey_hold, link);
        if (!hold_is_ready(hold))
            continue;
        if (hold->thread == gettid()) {
            *own = hold_describe(hold);
        } else {
            warn_if_abandoned(runtime, hold);
            has_others = true;
        }
    }
    spin_unlock(&runtime->node.submission);
    return has_others;
}

void holds_print(covey_runtime *runtime, FILE *out)
{
    LIST_EACH (link, &runtime->holds) {
        covey_hold *hold = CONTAINER(link, covey_hold, link);
        if (hold_is_ready(hold))
            fprintf(out, "  the program holds %s\n", hold_describe(hold).text);
    }
}
