/* Dealing by augmenting paths, as in bipartite matching: bindings may overlap in any way, and no
 * rank goes short while an exchange among the others would free an item for it. */
#include "node/placement_deal.h"

#include <limits.h>
#include <stdlib.h>

covey_status deal_open(struct deal *deal, int rank_count, int item_count)
{
    size_t slots = (size_t)item_count + 1; /* calloc may return NULL for a size of zero. */
    *deal = (struct deal){.rank_count = rank_count,
                          .item_count = item_count,
                          .hands = calloc((size_t)rank_count, sizeof *deal->hands),
                          .holders = calloc(slots, sizeof *deal->holders),
                          .fits = calloc((size_t)rank_count, slots)};
    if (!deal->hands || !deal->holders || !deal->fits)
        return FAIL(COVEY_ERROR_MEMORY, "no memory to place %d ranks", rank_count);
    for (int rank = 0; rank < rank_count; rank++)
        deal->hands[rank] = (struct hand){.purse = rank, .funds = INT_MAX, .borrowed = DEAL_NONE};
    for (int item = 0; item < item_count; item++)
        deal->holders[item] = DEAL_NONE;
    return COVEY_OK;
}

void deal_close(struct deal *deal)
{
    free(deal->hands);
    free(deal->holders);
    free(deal->fits);
}

void deal_set_fit(struct deal *deal, int rank, int item, enum fit fit)
{
    deal->fits[rank * deal->item_count + item] = (unsigned char)fit;
}

enum fit deal_fit(const struct deal *deal, int rank, int item)
{
    return (enum fit)deal->fits[rank * deal->item_count + item];
}

/* Finds the rank a free item, or one whose holder can be found another. */
static bool find_item(struct deal *deal, int rank, enum fit least)
{
    deal->hands[rank].is_seen = true;
    for (int item = 0; item < deal->item_count; item++)
        if (deal->holders[item] == DEAL_NONE && deal_fit(deal, rank, item) >= least) {
            deal->holders[item] = rank;
            return true;
        }
    for (int item = deal->item_count - 1; item >= 0; item--) {
        int holder = deal->holders[item];
        if (deal_fit(deal, rank, item) >= least && !deal->hands[holder].is_seen &&
            find_item(deal, holder, least)) {
            deal->holders[item] = rank;
            return true;
        }
    }
    return false;
}

static bool take(struct deal *deal, int rank, enum fit least)
{
    struct hand *hand = &deal->hands[rank];
    int *funds = &deal->hands[hand->purse].funds;
    for (int other = 0; other < deal->rank_count; other++)
        deal->hands[other].is_seen = false;
    if (*funds == 0 || !find_item(deal, rank, least))
        return false;
    hand->held++;
    --*funds;
    return true;
}

static void reach_targets(struct deal *deal)
{
    /* Every rank gets its near items before any takes a far one, which may be near to another. */
    static const enum fit passes[] = {FIT_NEAR, FIT_FAR};
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++)
        for (int rank = 0; rank < deal->rank_count; rank++)
            while (deal->hands[rank].held < deal->hands[rank].target)
                if (!take(deal, rank, passes[pass]))
                    break;
}

/* Returns whether any rank gained an item. */
static bool deal_round(struct deal *deal)
{
    struct hand *end = deal->hands + deal->rank_count;
    for (struct hand *hand = deal->hands; hand < end; hand++) {
        hand->is_full |= hand->held >= hand->goal;
        hand->target = hand->held + !hand->is_full;
    }
    reach_targets(deal);
    bool has_gained = false;
    for (struct hand *hand = deal->hands; hand < end; hand++) {
        hand->is_full |= hand->held < hand->target;
        has_gained |= !hand->is_full;
    }
    return has_gained;
}

void deal_rounds(struct deal *deal)
{
    for (int rank = 0; rank < deal->rank_count; rank++)
        deal->hands[rank].is_full = false;
    while (deal_round(deal))
        continue;
}

bool deal_uses(const struct deal *deal, int rank, int item)
{
    return deal->holders[item] == rank || deal->hands[rank].borrowed == item;
}

int deal_users(const struct deal *deal, int item)
{
    int users = 0;
    for (int rank = 0; rank < deal->rank_count; rank++)
        users += deal_uses(deal, rank, item);
    return users;
}

static void borrow(struct deal *deal, int rank)
{
    int best = DEAL_NONE;
    int least_cost = INT_MAX;
    for (int item = 0; item < deal->item_count; item++) {
        enum fit fit = deal_fit(deal, rank, item);
        /* Nearness only breaks ties: another user costs more than distance does. */
        int cost = fit == FIT_BARRED ? INT_MAX : 2 * deal_users(deal, item) + (fit == FIT_FAR);
        if (cost < least_cost) {
            least_cost = cost;
            best = item;
        }
    }
    deal->hands[rank].borrowed = best;
}

void deal_finish(struct deal *deal)
{
    /* The counts were reached once, so augmenting paths reach them again in any order. */
    for (struct hand *hand = deal->hands; hand < deal->hands + deal->rank_count; hand++) {
        hand->target = hand->held;
        hand->held = 0;
        hand->funds = INT_MAX;
    }
    for (int item = 0; item < deal->item_count; item++)
        deal->holders[item] = DEAL_NONE;
    reach_targets(deal);
    for (int rank = 0; rank < deal->rank_count; rank++)
        if (deal->hands[rank].goal > 0 && deal->hands[rank].held == 0)
            borrow(deal, rank);
}
