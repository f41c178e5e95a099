/* How the built-in balancers pick tasks: one moves if it would finish sooner there. */
#include "policies/policies.h"

#include <math.h>

/* Transfers count double: their estimates are rough, and they take time from both ranks. */
static const double CAUTION = 2;
/* In seconds: what a move costs the two ranks besides its transfers. */
static const double HANDLING = 2e-5;

/* Tasks whose transfers take more than this many times as long as they do can gain the job only a
 * few percent, and one stall of the link loses more. */
static const double DEAREST = 6;

static bool is_worth_moving(const covey_candidate *task)
{
    /* A home that asks for its task has nothing else to do. */
    return task->returns ||
           (task->seconds_here > HANDLING &&
            task->transfer_there + task->transfer_back < DEAREST * task->seconds_here);
}

/* Queues do not count here. The tasks of an iteration become ready one by one, so each would find
 * this rank idle and call its data back. If the other rank has too much, it returns tasks. */
static bool should_follow(const covey_candidate *task)
{
    return HANDLING + task->seconds_there + task->transfer_there <
           2 * (task->seconds_here + task->transfer_here);
}

void choose_up_to(const covey_deal *deal, double batch)
{
    /* A rank whose link is full would keep the asker waiting, while others may have work for it. */
    if (deal->is_asked && deal->backlog > 2 * deal->batch)
        return;
    double here = deal->here.seconds;
    double there = deal->there.seconds;
    /* When the inputs of the tasks chosen so far will be there. */
    double link = deal->latency + deal->backlog;
    double back = 0;
    double given = 0;
    for (size_t i = 0; i < deal->candidate_count && given < batch; i++) {
        covey_candidate *task = &deal->candidates[i];
        double share_here = task->seconds_here / task->workers_here;
        double share_there = task->seconds_there / task->workers_there;
        double arrival = link + CAUTION * task->transfer_there;
        double return_trip = back + CAUTION * task->transfer_back;
        /* Whichever task leaves, it is the end of this rank's queue that comes sooner. */
        double end_here = here - share_here + task->seconds_here + task->transfer_here;
        double end_there = fmax(there, arrival) + task->seconds_there + return_trip;
        if (task->follows && !deal->is_asked)
            task->moves = should_follow(task);
        else
            task->moves = is_worth_moving(task) && end_there < end_here;
        if (!task->moves)
            continue;
        here -= share_here;
        there = fmax(there, arrival) + share_there;
        given += fmax(share_there, task->transfer_there);
        link = arrival;
        back = return_trip;
    }
}

/* Guests never move again, so a rank gets only what it will soon need. That much must last until
 * its next request is answered. */
void covey_deal_choose(const covey_deal *deal)
{
    if (deal)
        choose_up_to(deal, fmax(deal->batch, 2 * deal->latency));
}
