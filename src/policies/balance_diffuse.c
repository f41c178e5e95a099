/* A loaded rank pushes work towards the lightest that it knows, long before that runs dry. */
#include "policies/policies.h"

#include <math.h>

/* Loads nearer than this are within the error of their estimates. */
static const double LIGHTER = 0.75;
static const double LEAST_LEAD = 0.25; /* As a share of the horizon. */

static int offer(const covey_outlook *outlook)
{
    int lightest = COVEY_NO_RANK;
    double least = LIGHTER * outlook->own.seconds - LEAST_LEAD * outlook->horizon;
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

/* All the other ranks may be as light, and guests never move again. So one gets an equal share. */
static void choose(const covey_deal *deal)
{
    double share = (deal->here.seconds - deal->there.seconds) / deal->rank_count;
    choose_up_to(deal, fmax(deal->batch, share));
}

const covey_balancer balancer_diffuse = {
    .size = sizeof(covey_balancer), .name = "diffuse", .offer = offer, .choose = choose};
