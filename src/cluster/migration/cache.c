/* Copies are dropped when room is needed. Results leave only when their homes take them back. */
#include "cluster/migration/cache.h"

/* About what an entry and its data take, so that the limit also bounds tiny values. */
enum { BOOKKEEPING = 512 };

/* Shares of the limit. Results start to go home at the first, down to the second. */
static const double HIGH_WATER = 0.875;
static const double LOW_WATER = 0.75;

void cache_open(struct cache *cache, size_t limit)
{
    *cache = (struct cache){.limit = limit};
    list_init(&cache->spare);
    list_init(&cache->sole);
}

size_t cache_footprint(size_t bytes)
{
    return bytes + BOOKKEEPING;
}

static size_t footprint_of(const struct entry *entry)
{
    return cache_footprint(entry->data->bytes);
}

/* Takes it out of the lists and their sums, before its state changes. */
static void unfile(struct entry *entry)
{
    struct cache *cache = &entry->migration->cache;
    if (entry->users == 0 && !entry->is_sole)
        cache->spare_bytes -= footprint_of(entry);
    if (entry->is_leaving)
        cache->leaving_bytes -= footprint_of(entry);
    list_remove(&entry->age);
}

static void file(struct entry *entry)
{
    struct cache *cache = &entry->migration->cache;
    if (entry->users == 0 && !entry->is_sole)
        cache->spare_bytes += footprint_of(entry);
    if (entry->is_leaving)
        cache->leaving_bytes += footprint_of(entry);
    else if (entry->users == 0)
        list_append(entry->is_sole ? &cache->sole : &cache->spare, &entry->age);
}

static void name(struct entry *entry, uint64_t serial)
{
    struct map *entries = &entry->migration->cache.entries;
    if (entry->serial)
        map_remove(entries, entry->serial);
    entry->serial = serial;
    if (serial)
        post_map(&entry->migration->cluster->post, entries, serial, entry);
}

static void drop(struct entry *entry)
{
    struct migration *migration = entry->migration;
    unfile(entry);
    name(entry, 0);
    migration->cache.bytes -= footprint_of(entry);
    migration_lock_node(migration, data_footprint(migration->node));
    data_drop(entry->data);
    spin_unlock(&migration->node->submission);
    pool_give(&migration->cluster->pool, entry, sizeof *entry);
}

struct entry *cache_create(struct migration *migration, int home, struct shape shape)
{
    struct entry *entry = cluster_take(migration->cluster, sizeof *entry);
    *entry = (struct entry){.migration = migration,
                            .data = data_create_empty(migration->node, shape, (struct label){0}),
                            .home = home,
                            .users = 1};
    migration->cache.bytes += footprint_of(entry);
    return entry;
}

static void note_arrival(struct watcher *watcher)
{
    const struct entry *entry = CONTAINER(watcher, struct entry, arrival);
    struct cache *cache = &entry->migration->cache;
    cache->arrivals--;
    cache->arriving_seconds =
        cache->arrivals ? cache->arriving_seconds - entry->arrival_seconds : 0;
}

void cache_fetch(struct entry *entry, struct value_message fetch, bool wants_gpu)
{
    struct migration *migration = entry->migration;
    struct cluster *cluster = migration->cluster;
    name(entry, fetch.serial);
    entry->arrival = (struct watcher){note_arrival, &migration->cache.failures};
    entry->arrival_seconds =
        (double)entry->data->bytes * wire_seconds_per_byte(&cluster->peers[entry->home].wire);
    migration->cache.arrivals++;
    migration->cache.arriving_seconds += entry->arrival_seconds;
    fetch.transfer = transfer_number(cluster);
    migration_send_value(migration, entry->home, MESSAGE_FETCH, fetch);
    transfer_submit(cluster, &(struct shipment){.direction = RECEIVE,
                                                .peer = entry->home,
                                                .data = entry->data,
                                                .value = fetch.serial,
                                                .number = fetch.transfer,
                                                .wants_gpu = wants_gpu,
                                                .watcher = &entry->arrival});
}

struct entry *cache_use(struct cache *cache, uint64_t serial)
{
    struct entry *entry = map_find(&cache->entries, serial);
    if (entry) {
        unfile(entry);
        entry->users++;
        file(entry);
    }
    return entry;
}

static double share_staying(const struct cache *cache, size_t more)
{
    return (double)(cache->bytes - cache->spare_bytes - cache->leaving_bytes + more) /
           (double)cache->limit;
}

static void send_results_home(struct migration *migration, size_t more)
{
    struct cache *cache = &migration->cache;
    while (share_staying(cache, more) > LOW_WATER && !list_is_empty(&cache->sole)) {
        struct entry *entry = CONTAINER(cache->sole.next, struct entry, age);
        unfile(entry);
        entry->is_leaving = true;
        file(entry);
        migration_send_value(migration, entry->home, MESSAGE_RECLAIM,
                             (struct value_message){.serial = entry->serial});
    }
}

bool cache_make_room(struct migration *migration, size_t bytes)
{
    struct cache *cache = &migration->cache;
    if (bytes && share_staying(cache, bytes) > HIGH_WATER)
        send_results_home(migration, bytes);
    if (cache->bytes - cache->spare_bytes + bytes > cache->limit)
        return false;
    while (cache->bytes + bytes > cache->limit)
        drop(CONTAINER(cache->spare.next, struct entry, age));
    return true;
}

void cache_release(struct entry *entry)
{
    /* It may only have failed to arrive, so the next guest asks for it again. */
    if (!entry->is_sole && data_has_failed(entry->data))
        name(entry, 0);
    if (!entry->serial && entry->users == 1) {
        drop(entry);
        return;
    }
    unfile(entry);
    entry->users--;
    file(entry);
}

void cache_release_result(struct entry *entry, uint64_t serial)
{
    unfile(entry);
    name(entry, entry->data->bytes ? serial : 0);
    entry->is_sole = true;
    entry->is_leaving = false;
    file(entry);
    cache_release(entry);
}

void cache_release_ruined(struct entry *entry)
{
    drop(entry);
}

void cache_serve_recall(struct migration *migration, const struct value_message *recall)
{
    struct entry *entry = map_find(&migration->cache.entries, recall->serial);
    migration_lock_node(migration, transfer_footprint());
    transfer_submit(migration->cluster, &(struct shipment){.direction = SEND,
                                                           .peer = entry->home,
                                                           .data = entry->data,
                                                           .value = recall->serial,
                                                           .number = recall->transfer});
    spin_unlock(&migration->node->submission);
    /* A drop would take its turn after the transfer. */
    unfile(entry);
    entry->is_sole = false;
    entry->is_leaving = false;
    file(entry);
}

void cache_forget(struct migration *migration, uint64_t serial)
{
    struct entry *entry = map_find(&migration->cache.entries, serial);
    /* Its home will not say so again. Without a name, a copy in use goes with its last user. */
    if (entry && entry->users == 0)
        drop(entry);
    else if (entry)
        name(entry, 0);
}

void cache_drop_all(struct migration *migration)
{
    const struct map *entries = &migration->cache.entries;
    /* A removal may move another entry into the slot. */
    for (size_t i = 0; entries->count; i = (i + 1) % entries->capacity)
        while (entries->slots[i].value)
            drop(entries->slots[i].value);
}
