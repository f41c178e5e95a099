/* Joins the market to the node and to MPI: when a rank may trade, and who gets each message. */
#include "base/clock.h"
#include "cluster/migration/cache.h"

#include <stdlib.h>
#include <unistd.h>

/* In seconds. Between short tasks, looking for messages more often would slow them down. */
static const double STEP_INTERVAL = 1e-4;

struct note_message {
    struct header header;
    struct note note;
};

_Static_assert(sizeof(struct note_message) % 8 == 0, "messages must stay aligned");

void migration_send(struct migration *migration, int peer, const struct header *message)
{
    /* What is left to say at close is what ends a transfer that a RECLAIM has begun. */
    if (migration->is_silent && message->kind != MESSAGE_RECALL)
        return;
    counter_add(&migration->cluster->control_messages, 1);
    message_send(migration->cluster, peer, message);
}

void migration_send_value(struct migration *migration, int peer, enum message_kind kind,
                          struct value_message message)
{
    message.header = (struct header){.kind = (uint16_t)kind, .size = sizeof message};
    migration_send(migration, peer, &message.header);
}

void migration_lock_node(struct migration *migration, size_t bytes)
{
    spin_lock(&migration->node->submission);
    while (!pool_reserve(&migration->node->pool, bytes))
        post_free_memory(&migration->cluster->post);
}

static void send_note(void *context, int peer, const struct note *note)
{
    struct migration *migration = context;
    if (note->kind == NOTE_REQUEST)
        menu_refresh(migration, peer);
    struct note_message message = {{.kind = MESSAGE_NOTE, .size = sizeof message}, *note};
    migration_send(migration, peer, &message.header);
}

static size_t cache_limit(const struct migration_config *config)
{
    struct amount amount = config->settings->cluster.cache;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return amount.bytes ? (size_t)amount.bytes
                        : (size_t)(amount.fraction * memory / config->host_ranks);
}

covey_status migration_open(struct cluster *cluster, const struct migration_config *config)
{
    struct migration *migration = calloc(1, sizeof *migration);
    struct partner *partners = calloc((size_t)cluster->rank_count, sizeof *partners);
    if (!migration || !partners) {
        free(migration);
        free(partners);
        return FAIL(COVEY_ERROR_MEMORY, "no memory to balance %d ranks", cluster->rank_count);
    }
    *migration = (struct migration){.cluster = cluster,
                                    .node = cluster->node,
                                    .config = *config,
                                    .balancer = *config->balancer,
                                    .gpu_peer = COVEY_NO_RANK,
                                    .partners = partners};
    list_init(&migration->homes);
    cache_open(&migration->cache, cache_limit(config));
    market_open(&migration->market,
                &(struct market_config){.rank = cluster->rank,
                                        .rank_count = cluster->rank_count,
                                        .balancer = &migration->balancer,
                                        .horizon = 1e-9 * (double)config->settings->cluster.horizon,
                                        .batch = 1e-9 * (double)config->settings->cluster.batch,
                                        .send = send_note,
                                        .context = migration});
    cluster->migration = migration;
    return COVEY_OK;
}

void migration_fall_silent(struct migration *migration)
{
    if (!migration)
        return;
    spin_lock(&migration->cluster->lock);
    migration->is_silent = true;
    atomic_store(&migration->node->listens, false);
    cluster_unlock(migration->cluster);
}

void migration_drop_cache(struct migration *migration)
{
    if (!migration)
        return;
    spin_lock(&migration->cluster->lock);
    cache_drop_all(migration);
    cluster_unlock(migration->cluster);
}

void migration_close(struct migration *migration)
{
    if (!migration)
        return;
    migration->is_silent = true;
    registry_sweep(migration);
    for (int rank = 0; rank < migration->cluster->rank_count; rank++)
        free(migration->partners[rank].menu);
    free(migration->partners);
    free(migration->table);
    map_free(&migration->records, NULL);
    map_free(&migration->exports, NULL);
    map_free(&migration->cache.entries, NULL);
    migration->cluster->migration = NULL;
    free(migration);
}

void migration_add_kernel(struct migration *migration, covey_kernel *kernel)
{
    if (!migration || !kernel->spec.is_movable)
        return;
    kernel->older = atomic_load(&migration->kernels);
    while (!atomic_compare_exchange_weak(&migration->kernels, &kernel->older, kernel)) {
    }
    atomic_store(&migration->node->listens, true);
    seat_notice_work(migration->node);
}

void migration_note_wait(struct migration *migration, enum wait_phase phase)
{
    if (!migration)
        return;
    if (phase == PHASE_DRAINING)
        atomic_store(&migration->wait_wave, migration->cluster->waves + 1);
    atomic_store(&migration->phase, phase);
    atomic_store(&migration->next_step, 0);
}

static bool trades(const struct migration *migration)
{
    return (migration->balancer.ask || migration->balancer.offer) &&
           atomic_load(&migration->kernels) && !atomic_load(&migration->cluster->stall.is_broken);
}

/* Below MPI_THREAD_MULTIPLE a task that is away comes back only while the opening thread is in
 * Covey. That thread stays for it while it drains. At other times giving is safe only if there is
 * no other thread, which could be left waiting. */
bool migration_may_give(const struct migration *migration)
{
    const struct seat *seat = &migration->node->seat;
    return trades(migration) &&
           (migration->config.is_all_multiple || atomic_load(&migration->phase) == PHASE_DRAINING ||
            (migration->config.thread_level == MPI_THREAD_SINGLE && atomic_load(&seat->callers) &&
             !migration_is_waiting(migration) && !atomic_load(&seat->has_other_threads)));
}

/* A rank's only core belongs to the program while that is outside Covey. */
static bool may_take(const struct migration *migration)
{
    const struct node *node = migration->node;
    bool has_a_worker = atomic_load(&node->seat.callers) || node->cpu_count + node->gpu_count > 1;
    return trades(migration) && migration->cache.limit &&
           (migration->config.is_all_multiple ? has_a_worker : migration_is_waiting(migration));
}

struct stance migration_stance(const struct migration *migration)
{
    double now = clock_now();
    struct stance stance = {now, load_read(migration->node, now), may_take(migration)};
    stance.load.seconds += migration->cache.arriving_seconds;
    if (!migration_may_give(migration))
        stance.load.movable = 0;
    return stance;
}

/* Guests can go nowhere but home, so only their home counts them as movable. `running` of them are
 * taken to have started. */
static struct estimate with_exports(const struct migration *migration, struct estimate load,
                                    size_t running)
{
    if (migration->partners[load.rank].exports > running)
        load.movable = load.seconds;
    return load;
}

void migration_learn(struct migration *migration, int peer, struct estimate load)
{
    load.rank = peer;
    ledger_learn(&migration->market.ledger, with_exports(migration, load, 1), clock_now());
    migration->has_news = true;
}

void migration_note_export(struct migration *migration, int peer)
{
    covey_load load = ledger_load(&migration->market.ledger, peer, clock_now());
    migration_learn(migration, peer, estimate_of(load, 0));
}

bool migration_is_at_rest(const struct migration *migration)
{
    return !migration ||
           (inbox_is_empty(&migration->diverted) && inbox_is_empty(&migration->ended_guests) &&
            inbox_is_empty(&migration->hints));
}

bool migration_is_due(const struct migration *migration)
{
    return migration && atomic_load_explicit(&migration->node->listens, memory_order_relaxed) &&
           clock_now() >= atomic_load_explicit(&migration->next_step, memory_order_relaxed);
}

bool migration_is_attentive(const struct migration *migration)
{
    return migration && atomic_load_explicit(&migration->node->listens, memory_order_relaxed) &&
           (migration_is_waiting(migration) || atomic_load(&migration->awaits_answer));
}

/* Ranks without a GPU start their tasks at once if they have the cores, and then there would be
 * none left to ask for. So they are told beforehand. */
static void announce_gpus(struct migration *migration)
{
    const covey_kernel *newest = atomic_load(&migration->kernels);
    const struct cluster *cluster = migration->cluster;
    if (!migration->node->gpu_count || !migration->config.is_all_multiple ||
        migration->announced == newest)
        return;
    migration->announced = newest;
    for (int n = 0, peer;
         (peer = neighbour_of(cluster->rank, cluster->rank_count, n)) != COVEY_NO_RANK; n++)
        menu_refresh(migration, peer);
}

/* It holds the workers up, so it may take only a small share of the time. */
static void recount_load(struct migration *migration)
{
    const double share = 0.02;
    atomic_bool *is_outdated = &migration->node->load.is_outdated;
    if (!atomic_load(is_outdated) || clock_now() < migration->next_recount)
        return;
    double start = clock_now();
    atomic_store(is_outdated, false);
    scheduler_recount(migration->node);
    migration->next_recount = start + fmin((clock_now() - start) / share, 1);
}

void migration_step(struct migration *migration)
{
    if (migration->is_silent || !(migration->has_news || migration_is_due(migration)))
        return;
    recount_load(migration);
    struct stance stance = migration_stance(migration);
    migration->has_news = false;
    atomic_store_explicit(&migration->next_step, stance.now + STEP_INTERVAL, memory_order_relaxed);
    if (stance.may_take)
        announce_gpus(migration);
    guest_warn_homes(migration, &stance);
    market_step(&migration->market, &stance);
    atomic_store(&migration->awaits_answer, migration->market.asked != COVEY_NO_RANK);
}

static void take_note(struct migration *migration, int peer, struct note note)
{
    recount_load(migration);
    struct stance stance = migration_stance(migration);
    note.digest.own = with_exports(migration, note.digest.own, 0);
    market_hear(&migration->market, &stance, &note);
    migration->has_news = true;
    if (note.kind == NOTE_REQUEST)
        deal_serve(migration, &stance, peer, &note);
}

void migration_deliver(struct migration *migration, int peer, const struct header *message)
{
    const void *body = message;
    const struct value_message *about = body;
    /* A probe's bytes are on their way whatever becomes of its message. */
    if (migration->is_silent && message->kind != MESSAGE_PROBE && message->kind != MESSAGE_RECALL)
        return;
    switch (message->kind) {
    case MESSAGE_NOTE:
        take_note(migration, peer, ((const struct note_message *)body)->note);
        break;
    case MESSAGE_MENU:
        menu_take(migration, peer, message);
        break;
    case MESSAGE_PROBE:
        probe_receive(migration, peer, about->serial);
        break;
    case MESSAGE_TASK:
        guest_accept(migration, peer, body);
        break;
    case MESSAGE_FETCH:
        export_serve_fetch(migration, peer, about);
        break;
    case MESSAGE_VERDICT:
        export_take_verdict(migration, peer, body);
        break;
    case MESSAGE_RECALL:
        cache_serve_recall(migration, about);
        break;
    case MESSAGE_RECLAIM:
        registry_take_back(migration, about->serial);
        break;
    default:
        cache_forget(migration, about->serial);
    }
}
