/* A balancer that trades with any rank at any time, and moves tasks whatever they cost. */
#include "base/hash.h"
#include "random_graph/graph.h"

static int any_rank(const covey_outlook *outlook)
{
    return (int)(outlook->random % (uint64_t)outlook->rank_count);
}

static void choose(const covey_deal *deal)
{
    for (size_t i = 0; i < deal->candidate_count; i++)
        deal->candidates[i].moves = hash_add(deal->random, i) % 3 != 0;
}

const covey_balancer random_balancer = {.size = sizeof(covey_balancer),
                                        .name = "random",
                                        .ask = any_rank,
                                        .offer = any_rank,
                                        .choose = choose};
