/* Earliest finish: a job goes to the lane where the work ahead of it, its copies and its kernel
 * would be over first. */
#include "policies/mapper.h"

#include <math.h>

/* A lane deals its jobs out again when a job costs this many times what was charged for it, or when
 * another lane is idle. To bound the cost, it first pops a share of those that it last dealt. */
enum { SURPRISE = 4, SHARE_AFTER_SURPRISE = 32, SHARE_WHILE_OTHERS_IDLE = 2, WORTH_DEALING = 8 };

struct bid {
    struct choice choice;
    double kernel; /* Negative if it is unknown. */
    double end;
};

static struct bid make_bid(const struct stages *stages, struct lane *lane, const covey_job *job)
{
    struct bid bid = {.choice.lane = lane, .kernel = covey_job_seconds(job, lane->first_worker)};
    if (bid.kernel < 0)
        return bid;
    double copies = covey_job_transfer_seconds(job, lane->first_worker);
    /* A GPU copies for one job while it computes another. A CPU's worker is idle meanwhile. */
    bid.choice.charge = lane->is_cpu ? bid.kernel + copies : fmax(bid.kernel, copies);
    bid.end = lane_wait(lane, job) + bid.kernel + stages->recipe.transfer_weight * copies;
    /* A full lane's own jobs understate its work: the rest is in the window, and much like this. */
    if (!lane_has_room(lane))
        bid.end += (double)atomic_load(&stages->held) * bid.choice.charge / lane->worker_count;
    return bid;
}

/* Lower is better. A kernel that no GPU has timed goes to the GPU with the fewest jobs: trying it
 * on a CPU could take a thousand times as long. A slow worker adds little when the estimates are
 * right and holds up the job's dependants when they are not, so it must win by a margin. */
static double score(const struct bid *bid, double fastest, double caution)
{
    const struct lane *lane = bid->choice.lane;
    if (bid->kernel < 0)
        return lane->is_cpu ? INFINITY : -1.0 / (1 + atomic_load(&lane->jobs));
    double slowness = bid->kernel > fastest ? 1 - fastest / bid->kernel : 0;
    return bid->end * (1 + caution * slowness);
}

static struct choice choose(struct stages *stages, const covey_job *job, group_set allowed)
{
    struct bid bids[MOST_GROUPS];
    int count = 0;
    double fastest = INFINITY;
    for (int group = stages->lane_count - 1; group >= 0; group--) {
        if (!(allowed & GROUP_BIT(group)))
            continue;
        bids[count] = make_bid(stages, &stages->lanes[group], job);
        if (bids[count].kernel >= 0)
            fastest = fmin(fastest, bids[count].kernel);
        count++;
    }
    struct choice best = {NULL, 0};
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        double value = score(&bids[i], fastest, stages->recipe.caution);
        if (i == 0 || value < least) {
            best = bids[i].choice;
            least = value;
        }
    }
    return best;
}

static bool regrets(const struct stages *stages, struct lane *lane, const covey_job *job)
{
    if (stages->lane_count == 1)
        return false;
    size_t popped = atomic_fetch_add(&lane->popped_since, 1) + 1;
    size_t dealt = atomic_load(&lane->dealt);
    if (queue_size(&lane->queue) < WORTH_DEALING || popped < dealt / SHARE_AFTER_SURPRISE)
        return false;
    if (covey_job_seconds(job, lane->first_worker) > SURPRISE * job->note)
        return true;
    for (int i = 0; i < stages->lane_count && popped >= dealt / SHARE_WHILE_OTHERS_IDLE; i++)
        if (lane_has_idle_worker(&stages->lanes[i]))
            return true;
    return false;
}

const struct mapper mapper_finish = {.choose = choose, .regrets = regrets};
