/* Nothing is sent on a timer. A rank speaks when its movable load has doubled, when it learns of a
 * far heavier rank than its neighbours know of, and when its balancer wants to trade. */
#include "cluster/migration/market.h"

#include <math.h>

/* As shares of the horizon: the least load that is news, and the least time between two pieces. */
static const double LEAST_NEWS = 0.25;
static const double NEWS_GAP = 0.125;
/* In horizons. News that is older has gone round already, and a rank passes on no more than one
 * piece in that time: as the last heavy ranks drain, each would otherwise be news in its turn. */
static const double STALE_NEWS = 16;
/* In horizons. A rank that makes no progress calls answers late. */
static const double PATIENCE = 16;

/* A rank that finds more ranks empty in a row than the first pauses, twice as long each time. */
enum { FREE_REFUSALS = 2, MOST_REFUSALS = 30 };

void market_open(struct market *market, const struct market_config *config)
{
    *market = (struct market){
        .config = *config, .asked = COVEY_NO_RANK, .told_at = -INFINITY, .relayed_at = -INFINITY};
    ledger_open(&market->ledger, config->rank, config->rank_count, config->horizon);
}

static void send_note(struct market *market, const struct stance *stance, int peer,
                      enum note_kind kind, double delay)
{
    struct note note = {kind, (float)delay,
                        ledger_digest(&market->ledger, stance->load, stance->now)};
    market->own_low = fmin(market->own_low, stance->load.movable);
    market->config.send(market->config.context, peer, &note);
}

static void spread_news(struct market *market, const struct stance *stance)
{
    double horizon = market->config.horizon;
    double age = 0;
    double heaviest = ledger_heaviest(&market->ledger, stance->now, &age);
    market->own_low = fmin(market->own_low, stance->load.movable);
    market->other_low = fmin(market->other_low, heaviest);
    bool has_grown = stance->load.movable > fmax(2 * market->own_low, LEAST_NEWS * horizon);
    bool has_heard = age < STALE_NEWS * horizon &&
                     stance->now > market->relayed_at + STALE_NEWS * horizon &&
                     heaviest > 2 * fmax(market->other_low, stance->load.movable) + horizon;
    if (!(has_grown || has_heard) || stance->now < market->told_at + NEWS_GAP * horizon)
        return;
    market->own_low = stance->load.movable;
    market->other_low = fmax(heaviest, stance->load.movable);
    market->told_at = stance->now;
    market->own_news = has_grown ? stance->load.movable : market->own_news;
    market->relayed_at = has_heard ? stance->now : market->relayed_at;
    const struct market_config *config = &market->config;
    for (int n = 0, peer;
         (peer = neighbour_of(config->rank, config->rank_count, n)) != COVEY_NO_RANK; n++)
        send_note(market, stance, peer, NOTE_NEWS, 0);
}

bool market_warn(struct market *market, const struct stance *stance, int peer)
{
    if (stance->load.seconds <= market->config.horizon)
        return false;
    /* Where ranks push their work, that one would not ask of its own accord. */
    send_note(market, stance, peer, market->config.balancer->ask ? NOTE_NEWS : NOTE_INVITATION, 0);
    return true;
}

static bool may_ask(const struct market *market, const struct stance *stance)
{
    return stance->may_take && market->asked == COVEY_NO_RANK;
}

static void request(struct market *market, const struct stance *stance, int peer)
{
    market->asked = peer;
    market->asked_at = stance->now;
    send_note(market, stance, peer, NOTE_REQUEST, market->round_trip);
}

/* A balancer may name any rank, but not one that has only just been approached. */
static int consult(struct market *market, const struct stance *stance,
                   int (*decide)(const covey_outlook *outlook))
{
    const struct market_config *config = &market->config;
    covey_load others[LEDGER_CAPACITY];
    int peer =
        decide(&(covey_outlook){.own = stance->load,
                                .others = others,
                                .other_count = ledger_list(&market->ledger, stance->now, others),
                                .rank_count = config->rank_count,
                                .horizon = config->horizon,
                                .lead = market->lead,
                                .random = ledger_random(&market->ledger),
                                .user = config->balancer->user});
    bool is_other = peer >= 0 && peer < config->rank_count && peer != config->rank;
    return is_other && !ledger_is_resting(&market->ledger, peer, stance->now) ? peer
                                                                              : COVEY_NO_RANK;
}

/* Things will not have changed much before this rank has done half of its work. */
static void rest(struct market *market, const struct stance *stance, int peer)
{
    ledger_rest(&market->ledger, peer, stance->now,
                fmax(stance->load.seconds / 2, market->round_trip));
}

/* When an even job runs out of work, a rank would otherwise try every rank that it has heard of. It
 * does not pause for a rank that is said to have more than it had itself. */
static bool is_pausing(const struct market *market, double now, double longest)
{
    double age = 0;
    double pause = fmin(ldexp(market->round_trip, market->refusals - FREE_REFUSALS), longest);
    return market->refusals > FREE_REFUSALS && now < market->asked_at + pause &&
           ledger_heaviest(&market->ledger, now, &age) < market->own_news;
}

void market_step(struct market *market, const struct stance *stance)
{
    const covey_balancer *balancer = market->config.balancer;
    spread_news(market, stance);
    double patience = fmax(PATIENCE * market->config.horizon, 2 * market->lead);
    if (market->asked != COVEY_NO_RANK && stance->now > market->asked_at + patience) {
        ledger_rest(&market->ledger, market->asked, stance->now, patience);
        market->asked = COVEY_NO_RANK;
    }
    int peer =
        balancer->ask && !is_pausing(market, stance->now, patience) && may_ask(market, stance)
            ? consult(market, stance, balancer->ask)
            : COVEY_NO_RANK;
    if (peer != COVEY_NO_RANK)
        request(market, stance, peer);
    peer = balancer->offer ? consult(market, stance, balancer->offer) : COVEY_NO_RANK;
    if (peer != COVEY_NO_RANK) {
        send_note(market, stance, peer, NOTE_INVITATION, 0);
        ledger_rest(&market->ledger, peer, stance->now, 0);
    }
}

static void take_answer(struct market *market, const struct stance *stance, const struct note *note)
{
    int peer = note->digest.own.rank;
    if (peer == market->asked) {
        market->asked = COVEY_NO_RANK;
        market->round_trip = fmax(stance->now - market->asked_at, market->round_trip / 2);
    }
    if (note->kind == NOTE_GRANT)
        market->refusals = 0;
    else if (note->digest.own.movable == 0 && market->refusals < MOST_REFUSALS)
        market->refusals++;
    if (note->kind == NOTE_REFUSAL) {
        rest(market, stance, peer);
        return;
    }
    /* The guests' inputs take a second round trip. */
    market->lead = fmax(2 * market->round_trip + note->delay, market->lead / 2);
    ledger_wake(&market->ledger, peer);
}

void market_hear(struct market *market, const struct stance *stance, const struct note *note)
{
    int peer = note->digest.own.rank;
    ledger_read_digest(&market->ledger, &note->digest, stance->now);
    if (note->kind == NOTE_NEWS && note->digest.own.movable > 0)
        market->refusals = 0;
    if (note->kind == NOTE_NEWS)
        ledger_wake(&market->ledger, peer);
    else if (note->kind == NOTE_INVITATION && may_ask(market, stance))
        request(market, stance, peer);
    else if (note->kind == NOTE_GRANT || note->kind == NOTE_REFUSAL)
        take_answer(market, stance, note);
}

size_t market_choose(struct market *market, const struct stance *stance, int peer,
                     const struct note *request, covey_candidate *candidates, size_t count)
{
    const struct market_config *config = &market->config;
    covey_deal deal = {.here = stance->load,
                       .there = ledger_load(&market->ledger, peer, stance->now),
                       .candidates = candidates,
                       .candidate_count = count,
                       .is_asked = request != NULL,
                       .rank_count = config->rank_count,
                       .latency = request ? request->delay : 0,
                       .backlog = fmax(market->sending_until - stance->now, 0),
                       .batch = config->batch,
                       .random = ledger_random(&market->ledger),
                       .user = config->balancer->user};
    (config->balancer->choose ? config->balancer->choose : covey_deal_choose)(&deal);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        const covey_candidate *task = &candidates[i];
        if (!task->moves)
            continue;
        chosen++;
        deal.there.seconds += fmax(task->seconds_there / task->workers_there, task->transfer_there);
        market->sending_until = fmax(market->sending_until, stance->now) + task->transfer_there;
    }
    if (chosen)
        ledger_learn(&market->ledger, estimate_of(deal.there, 0), stance->now);
    return chosen;
}

void market_answer(struct market *market, const struct stance *stance, int peer,
                   const covey_candidate *candidates, size_t count)
{
    enum note_kind kind = NOTE_REFUSAL;
    double delay = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].moves) {
            kind = NOTE_GRANT;
            delay += candidates[i].transfer_there;
        }
    }
    if (kind == NOTE_GRANT)
        ledger_wake(&market->ledger, peer);
    send_note(market, stance, peer, kind, delay);
}
