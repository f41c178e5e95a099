/* Looks at waits that have gone quiet, and ends those that never would. */
#include "base/clock.h"
#include "base/reserve.h"
#include "dump.h"
#include "node/sharing/warden.h"
#include "runtime.h"

static const double LOOK_INTERVAL = 5e-3; /* Seconds. */

struct survey {
    bool may_go_on; /* By something other than a message. */
    bool has_paused_queue;
    char obstacle[MESSAGE_CAPACITY / 2];
};

/* The thread that acquired a handle is trusted to release it, like one that suspended a queue. */
static struct survey survey_rank(covey_runtime *runtime, const struct wait *wait)
{
    struct survey survey = {0};
    struct label_text held;
    char queue[MESSAGE_CAPACITY / 4] = "";
    survey.may_go_on =
        holds_survey(runtime, &held) || queues_may_go_on(&runtime->node, queue, sizeof queue);
    survey.has_paused_queue = queue[0];
    /* The warden resumes it for that wait. */
    survey.may_go_on |= survey.has_paused_queue && wait->kind == WAIT_FOR_ALL;
    if (held.text[0])
        snprintf(survey.obstacle, sizeof survey.obstacle, "holds %s", held.text);
    else if (queue[0])
        snprintf(survey.obstacle, sizeof survey.obstacle, "has left queue \"%s\" suspended", queue);
    return survey;
}

static void look_at(covey_runtime *runtime, struct wait *wait, double now)
{
    struct cluster *cluster = &runtime->cluster;
    bool is_at_rest =
        wait_finds_rest(&runtime->node, wait, cluster->stall.sent + cluster->stall.received, now) &&
        cluster_is_at_rest(cluster) && !wait->is_over(wait->context);
    struct survey survey = is_at_rest ? survey_rank(runtime, wait) : (struct survey){0};
    is_at_rest &= !survey.may_go_on;
    const char *obstacle = survey.obstacle[0] ? survey.obstacle : NULL;
    if (is_at_rest && obstacle && !survey.has_paused_queue && wait->kind == WAIT_FOR_TASKS &&
        atomic_load(&cluster->errands) == 0) {
        set_error("nothing is running, and this thread %s", obstacle);
        wait->has_given_up = true;
    } else if (wait->is_opener) {
        stall_look(cluster, wait, is_at_rest, obstacle);
    }
}

void watch_look(void *context, struct wait *wait)
{
    covey_runtime *runtime = context;
    if (runtime->cluster.rank_count > 1)
        reserve_watch();
    if (!wait) {
        dump_if_signalled(runtime);
        return;
    }
    double now = clock_now();
    if (now < wait->next_look || wait->kind == WAIT_FOR_GPUS)
        return;
    /* Most waits are over before their first look. */
    bool is_first = wait->next_look == 0;
    wait->next_look = now + LOOK_INTERVAL;
    if (is_first || !spin_try(&runtime->cluster.lock))
        return;
    look_at(runtime, wait, now);
    cluster_unlock(&runtime->cluster);
}
