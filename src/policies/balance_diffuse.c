/* A loaded rank pushes work towards the lightest that it knows, long before that runs dry. */
#include "policies/policies.h"

#include <math.h>

/* Loads nearer than this are within the error of their estimates. */
static const double LIGHTER = 0.75;

/* Guests never move again, so no rank is filled past the job's average. All that is known of that
 * is this rank's own part of it. */
static double fill_level(double own, int rank_count, double slack)
{
    return own / rank_count + slack;
}

static int offer(const covey_outlook *outlook)
{
    int lightest = COVEY_NO_RANK;
    double own = outlook->own.seconds;
    double least = fmin(LIGHTER * own - LEAST_LEAD * outlook->horizon,
                        fill_level(own, outlook->rank_count, 2 * outlook->horizon));
    for (size_t i = 0; outlook->own.movable > 0 && i < outlook->other_count; i++) {
        const covey_load *other =
            &outlook->others[(outlook->random % outlook->other_count + i) % outlook->other_count];
        if (other->seconds < least) {
            least = other->seconds;
            lightest = other->rank;
        }
    }
    return lightest;
}

static void choose(const covey_deal *deal)
{
    double level = fill_level(deal->here.seconds + deal->there.seconds, deal->rank_count,
                              deal->batch + 2 * deal->latency);
    choose_up_to(deal, deal->is_asked ? level - deal->there.seconds : deal->batch);
}

const covey_balancer balancer_diffuse = {
    .size = sizeof(covey_balancer), .name = "diffuse", .offer = offer, .choose = choose};
