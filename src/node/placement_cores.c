/* Sharing out a host's cores, within each rank's binding and its control group's quota. */
#include "base/settings.h"
#include "node/placement_host.h"

#include <limits.h>
#include <stdio.h>

/* Each stage is dealt out in full before the next begins. */
enum stage { STAGE_BOUND_WORKERS, STAGE_ALL_WORKERS, STAGE_REMAINDER, STAGE_COUNT };

/* Rounded down, because a group that overdraws its quota has all its threads stopped. */
static int quota_cores(const struct claim *claim)
{
    if (claim->quota <= 0 || claim->quota >= PLACEMENT_MAX_CPUS)
        return PLACEMENT_MAX_CPUS;
    return claim->quota < 1 ? 1 : (int)claim->quota;
}

/* The first rank that draws on the same quota. */
static int purse_of(const struct host *host, int rank)
{
    const struct claim *claims = host->claims;
    for (int other = 0; other < rank && claims[rank].quota > 0; other++)
        if (claims[other].quota > 0 && claims[other].quota_id == claims[rank].quota_id)
            return other;
    return rank;
}

static bool is_near_its_gpus(const struct host *host, int rank, int core)
{
    for (int gpu = 0; gpu < host->gpu_count; gpu++)
        if (deal_uses(&host->gpu_deal, rank, gpu) &&
            hwloc_bitmap_intersects(host->gpus[gpu].near, host->cores[core]))
            return true;
    return false;
}

static void prepare_hand(struct host *host, int rank)
{
    struct deal *deal = &host->core_deal;
    deal->hands[rank].purse = purse_of(host, rank);
    deal->hands[rank].funds = quota_cores(&host->claims[rank]);
    for (int core = 0; core < host->core_count; core++)
        if (hwloc_bitmap_intersects(host->cores[core], host->ranks[rank].binding))
            deal_set_fit(deal, rank, core, is_near_its_gpus(host, rank, core) ? FIT_NEAR : FIT_FAR);
}

static int goal_of(const struct host *host, int rank, enum stage stage)
{
    const struct claim *claim = &host->claims[rank];
    if (claim->workers == SETTING_AUTO)
        return stage == STAGE_REMAINDER ? INT_MAX : 1;
    if (stage == STAGE_BOUND_WORKERS && !claim->bind)
        return 1;
    const struct hand *gpus = &host->gpu_deal.hands[rank];
    int gpu_count = gpus->held + (gpus->borrowed != DEAL_NONE);
    return claim->workers + (stage == STAGE_REMAINDER ? gpu_count : 0);
}

static int cores_in(const struct host *host, hwloc_const_cpuset_t threads)
{
    int count = 0;
    for (int core = 0; core < host->core_count; core++)
        count += hwloc_bitmap_intersects(host->cores[core], threads) != 0;
    return count;
}

static bool is_held_by_quota(const struct host *host, int rank)
{
    const struct hand *hands = host->core_deal.hands;
    return hands[hands[rank].purse].funds == 0;
}

/* A single core can always be shared. */
static int share_of(const struct host *host, int rank)
{
    int held = host->core_deal.hands[rank].held;
    return held > 1 ? held : 1;
}

static enum core_limit limit_of(const struct host *host, int rank)
{
    if (is_held_by_quota(host, rank))
        return LIMIT_QUOTA;
    if (share_of(host, rank) == host->core_count)
        return LIMIT_HOST;
    bool has_all = share_of(host, rank) == cores_in(host, host->ranks[rank].binding);
    return has_all ? LIMIT_BINDING : LIMIT_OTHER_RANKS;
}

static covey_status check_request(const struct host *host, int rank)
{
    static const char *const limits[] = {[LIMIT_OTHER_RANKS] = "the host's other ranks leave",
                                         [LIMIT_QUOTA] = "the CPU quota leaves",
                                         [LIMIT_HOST] = "the host gives",
                                         [LIMIT_BINDING] = "its binding leaves"};
    const struct claim *claim = &host->claims[rank];
    int share = share_of(host, rank);
    if (!claim->bind || claim->workers <= share)
        return COVEY_OK;
    enum core_limit limit = host->ranks[rank].limit;
    return FAIL(COVEY_ERROR_SETTING,
                "cpu.workers is %d on rank %d, but %s it %d core%s: %slower it, or set "
                "cpu.bind=false to let workers share cores",
                claim->workers, claim->rank, limits[limit], share, share == 1 ? "" : "s",
                limit == LIMIT_BINDING ? "launch with --bind-to none, " : "");
}

/* A quota limits time, not place. Were each container pinned to the first few cores, all those of
 * a machine would compete for them, so ranks under a quota also get the cores that remain. */
static void deal_spare_cores(struct host *host)
{
    struct hand *hands = host->core_deal.hands;
    for (int rank = 0; rank < host->rank_count; rank++) {
        host->ranks[rank].seats = hands[rank].held;
        hands[rank].goal = is_held_by_quota(host, rank) ? INT_MAX : 1;
    }
    for (int rank = 0; rank < host->rank_count; rank++)
        hands[rank].funds = INT_MAX;
    deal_rounds(&host->core_deal);
}

covey_status host_share_cores(struct host *host)
{
    struct deal *deal = &host->core_deal;
    covey_status status = deal_open(deal, host->rank_count, host->core_count);
    if (status)
        return status;
    for (int rank = 0; rank < host->rank_count; rank++)
        prepare_hand(host, rank);
    for (enum stage stage = STAGE_BOUND_WORKERS; stage < STAGE_COUNT; stage++) {
        for (int rank = 0; rank < host->rank_count; rank++)
            deal->hands[rank].goal = goal_of(host, rank, stage);
        deal_rounds(deal);
    }
    for (int rank = 0; rank < host->rank_count && !status; rank++) {
        host->ranks[rank].limit = limit_of(host, rank);
        status = check_request(host, rank);
    }
    deal_spare_cores(host);
    deal_finish(deal);
    return status;
}

static bool are_rivals(const struct host *host, int first, int second)
{
    const struct deal *deal = &host->core_deal;
    for (int core = 0; core < host->core_count; core++)
        if (deal_fit(deal, first, core) != FIT_BARRED && deal_fit(deal, second, core) != FIT_BARRED)
            return true;
    return deal->hands[first].purse == deal->hands[second].purse;
}

/* The threads of a rank that is short of cores are not pinned, so they roam its whole binding. */
bool host_is_crowded(const struct host *host, int rank)
{
    for (int other = 0; other < host->rank_count; other++) {
        int seats = host->ranks[other].seats;
        if ((seats == 0 || seats < host->claims[other].workers) && are_rivals(host, rank, other))
            return true;
    }
    return false;
}

/* How many cores the ranks could keep busy without their bindings. */
static int cores_on_offer(const struct host *host)
{
    int allowed = cores_in(host, hwloc_topology_get_allowed_cpuset(host->topology));
    int paid_for = 0;
    for (int rank = 0; rank < host->rank_count && paid_for < allowed; rank++)
        if (host->core_deal.hands[rank].purse == rank)
            paid_for += quota_cores(&host->claims[rank]);
    return paid_for < allowed ? paid_for : allowed;
}

static bool is_in_a_binding(const struct host *host, int core)
{
    for (int rank = 0; rank < host->rank_count; rank++)
        if (deal_fit(&host->core_deal, rank, core) != FIT_BARRED)
            return true;
    return false;
}

void host_judge_binding(const struct host *host, char warning[MESSAGE_CAPACITY])
{
    bool wants_more = false;
    for (int rank = 0; rank < host->rank_count; rank++)
        wants_more |= host->claims[rank].workers == SETTING_AUTO;
    int bound = 0;
    for (int core = 0; core < host->core_count; core++)
        bound += is_in_a_binding(host, core);
    int offered = cores_on_offer(host);
    if (!wants_more || 2 * bound >= offered)
        return;
    snprintf(warning, MESSAGE_CAPACITY,
             "the launcher's binding leaves the job %d of this host's %d cores; give mpirun "
             "--bind-to none, or %d cores a rank",
             bound, offered, offered > host->rank_count ? offered / host->rank_count : 1);
}
