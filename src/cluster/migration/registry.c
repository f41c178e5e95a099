/* The directory of this rank's values on other ranks. To a data, a guest rank is one more memory:
 * what a guest writes stays there until a job here reads it. */
#include "cluster/migration/state.h"
#include "node/access.h"

#include <stdlib.h>

struct holder {
    int rank;
    bool is_guest; /* It has the value in its cache. Otherwise it has it as its own data. */
};

struct record {
    struct passport passport;
    struct migration *migration;
    uint64_t serial; /* Names this data's value, for the caches of guest ranks. */
    uint64_t stamp;  /* The serial that it had on the rank that first sent it. */
    /* Hints, since a rank drops copies without a word. */
    struct holder *holders;
    size_t holder_count;
    struct watcher recall; /* It has a function while the recall is under way. */
    struct fifo waiters;
};

static struct record *record_of(const struct data *data)
{
    return (struct record *)data_passport(data);
}

static struct record *create(struct migration *migration, struct data *data, uint64_t serial,
                             uint64_t stamp)
{
    struct record *record = cluster_take(migration->cluster, sizeof *record);
    *record =
        (struct record){.passport = {.data = data, .keeper = COVEY_NO_RANK, .maker = COVEY_NO_RANK},
                        .migration = migration,
                        .serial = serial,
                        .stamp = stamp};
    /* Two data may have one value. The later is the likelier to last. */
    map_remove(&migration->records, stamp);
    post_map(&migration->cluster->post, &migration->records, stamp, record);
    return record;
}

static struct record *find_or_issue(struct migration *migration, struct data *data)
{
    if (record_of(data))
        return record_of(data);
    uint64_t serial = migration_take_serials(migration, 1);
    struct record *record = create(migration, data, serial, serial);
    atomic_store_explicit(&data->passport, &record->passport, memory_order_release);
    return record;
}

/* For the data's writer: replaces the record by one for what it is leaving there. */
static void succeed(struct data *data, struct record *record)
{
    passport_expire(data);
    record->passport.is_fresh = true;
    atomic_store_explicit(&data->passport, &record->passport, memory_order_release);
}

static struct holder *find_holder(const struct record *record, int rank, bool is_guest)
{
    for (size_t i = 0; record && i < record->holder_count; i++)
        if (record->holders[i].rank == rank && record->holders[i].is_guest == is_guest)
            return &record->holders[i];
    return NULL;
}

static void add_holder(struct record *record, int rank, bool is_guest)
{
    size_t count = record->holder_count;
    if (find_holder(record, rank, is_guest))
        return;
    bool is_full = (count & (count - 1)) == 0;
    if (is_full)
        record->holders = migration_resize(record->migration, record->holders,
                                           (2 * count + 1) * sizeof(struct holder));
    record->holders[record->holder_count++] = (struct holder){rank, is_guest};
}

uint64_t migration_stamp(struct migration *migration, struct data *data, int peer)
{
    struct record *record = find_or_issue(migration, data);
    add_holder(record, peer, false);
    return record->stamp;
}

void migration_adopt_stamp(struct migration *migration, struct data *data, uint64_t stamp, int peer)
{
    struct record *record = create(migration, data, migration_take_serials(migration, 1), stamp);
    add_holder(record, peer, false);
    succeed(data, record);
}

void registry_describe(struct migration *migration, struct data *data, int guest,
                       struct task_use *use)
{
    struct record *record = find_or_issue(migration, data);
    add_holder(record, guest, true);
    use->serial = record->serial;
    use->stamp = record->stamp;
}

bool registry_is_at(const struct use *use, int peer)
{
    const struct record *record = record_of(use->data);
    return find_holder(record, peer, true) ||
           (use->mode == COVEY_MODE_READ && find_holder(record, peer, false));
}

int registry_suitor(const struct job *job)
{
    const struct data *output = job_first_output(job);
    const struct passport *passport = output ? data_passport(output) : NULL;
    int maker = passport ? atomic_load(&passport->maker) : COVEY_NO_RANK;
    if (maker != COVEY_NO_RANK)
        return maker;
    /* Else the keeper of most of what it reads. Any less, and a stencil's tasks would all drift
     * after their neighbours. */
    int keeper = COVEY_NO_RANK;
    size_t kept = 0;
    size_t read = 0;
    for (size_t i = 0; i < job->use_count; i++) {
        const struct data *data = job->uses[i].data;
        if (!(job->uses[i].mode & COVEY_MODE_READ))
            continue;
        keeper = keeper == COVEY_NO_RANK ? data_keeper(data) : keeper;
        kept += keeper != COVEY_NO_RANK && data_keeper(data) == keeper ? data->bytes : 0;
        read += data->bytes;
    }
    return kept > read / 2 ? keeper : COVEY_NO_RANK;
}

void registry_note_result(struct migration *migration, const struct use *use, uint64_t serial,
                          int guest)
{
    struct data *data = use->data;
    /* An update has turned the guest's copy into the result, which leaves it nothing to forget. */
    struct holder *holder = find_holder(record_of(data), guest, true);
    if (holder && use->mode == COVEY_MODE_UPDATE)
        holder->is_guest = false;
    struct record *record = create(migration, data, serial, serial);
    atomic_init(&record->passport.maker, guest);
    atomic_init(&record->passport.keeper, guest);
    add_holder(record, guest, true);
    succeed(data, record);
    spin_lock(&data->lock);
    data->valid = 0;
    spin_unlock(&data->lock);
}

static void forget_holders(struct record *record)
{
    for (size_t i = 0; i < record->holder_count; i++)
        if (record->holders[i].is_guest)
            migration_send_value(record->migration, record->holders[i].rank, MESSAGE_FORGET,
                                 (struct value_message){.serial = record->serial});
    free(record->holders);
    record->holders = NULL;
    record->holder_count = 0;
    atomic_store(&record->passport.maker, COVEY_NO_RANK);
}

/* The wait would have the guest rank forget it anyway. Sooner lets the next guests reuse the
 * buffer, where new pages would cost more than their transfer. */
static bool is_home_for_good(const struct record *record)
{
    const struct job *job = job_of_link(record->waiters.first);
    return job && !job->link.next && job->kind == JOB_ACCESS && job->is_homecoming;
}

/* The guest rank has the cause, but may already have told the wait that nothing failed there. */
static void record_loss(const struct record *record)
{
    struct node *node = record->migration->node;
    set_error("%s was computed on rank %d, and a failure there kept it from returning to rank %d",
              label_describe(record->passport.data->label).text,
              atomic_load(&record->passport.keeper), node->config.rank);
    failure_record(&node->failures, COVEY_ERROR_TASK, true, 0);
}

static void end_recall(struct watcher *watcher)
{
    struct record *record = CONTAINER(watcher, struct record, recall);
    struct migration *migration = record->migration;
    struct fifo waiters = record->waiters;
    if (data_has_failed(record->passport.data))
        record_loss(record);
    if (is_home_for_good(record))
        forget_holders(record);
    record->waiters = (struct fifo){0};
    record->recall.notify = NULL;
    atomic_store(&record->passport.keeper, COVEY_NO_RANK);
    while (waiters.first)
        registry_gather(migration, job_of_link(fifo_pop(&waiters)));
}

static void start_recall(struct migration *migration, struct record *record, bool wants_gpu)
{
    struct shipment shipment = {.direction = RECEIVE,
                                .peer = atomic_load(&record->passport.keeper),
                                .data = record->passport.data,
                                .value = record->serial,
                                .number = transfer_number(migration->cluster),
                                .wants_gpu = wants_gpu,
                                .rides = true,
                                .watcher = &record->recall};
    record->recall.notify = end_recall;
    migration_send_value(
        migration, shipment.peer, MESSAGE_RECALL,
        (struct value_message){.serial = record->serial, .transfer = shipment.number});
    migration_lock_node(migration, transfer_footprint());
    transfer_submit(migration->cluster, &shipment);
    spin_unlock(&migration->node->submission);
}

void registry_gather(struct migration *migration, struct job *job)
{
    struct record *awaited = NULL;
    for (size_t i = 0; i < job->use_count; i++) {
        const struct use *use = &job->uses[i];
        if (!(use->mode & COVEY_MODE_READ) || data_keeper(use->data) == COVEY_NO_RANK)
            continue;
        awaited = record_of(use->data);
        if (!awaited->recall.notify)
            start_recall(migration, awaited, job_favours_gpu(job));
    }
    if (awaited)
        fifo_push(&awaited->waiters, &job->link);
    else
        job_wake(job);
}

/* With the submission lock held. Data that has not been dropped lasts until that is opened. */
static struct data *find_data(struct migration *migration, uint64_t stamp, bool must_be_free)
{
    struct passport *passport = map_find(&migration->records, stamp);
    if (!passport)
        return NULL;
    spin_lock(&passport->lock);
    struct data *data = passport->data;
    bool is_fit = data && !data->is_dropped;
    if (is_fit && must_be_free) {
        spin_lock(&data->lock);
        is_fit = !data->has_writer && !data->queue.first &&
                 atomic_load(&passport->keeper) == COVEY_NO_RANK;
        spin_unlock(&data->lock);
    }
    spin_unlock(&passport->lock);
    return is_fit ? data : NULL;
}

struct data *registry_find(struct migration *migration, uint64_t stamp)
{
    return find_data(migration, stamp, true);
}

void registry_take_back(struct migration *migration, uint64_t serial)
{
    struct node *node = migration->node;
    migration_lock_node(migration, pool_footprint(job_size(1, 0)));
    struct data *data = find_data(migration, serial, false);
    if (data)
        access_submit(access_create(node, NO_MEMORY, access_finish, 0), data, COVEY_MODE_READ);
    spin_unlock(&node->submission);
}

static void post_hint(struct job *job)
{
    struct migration *migration = *(struct migration **)job_payload(job);
    atomic_fetch_add(&migration->cluster->errands, 1);
    cluster_post(migration->cluster, &migration->hints, &job->link);
}

void migration_drop_copies(struct migration *migration, struct data *data)
{
    struct job *job = access_create(migration->node, NO_MEMORY, post_hint, sizeof(void *));
    *(struct migration **)job_payload(job) = migration;
    access_submit(job, data, COVEY_MODE_READ);
}

void registry_sweep(struct migration *migration)
{
    struct fifo hints = inbox_take(&migration->hints);
    while (hints.first) {
        struct job *job = job_of_link(fifo_pop(&hints));
        if (record_of(job->uses[0].data))
            forget_holders(record_of(job->uses[0].data));
        atomic_fetch_sub(&migration->cluster->errands, 1);
        access_finish(job);
    }
    struct fifo expired = inbox_take(&migration->node->expired);
    while (expired.first) {
        struct record *record = CONTAINER(fifo_pop(&expired), struct record, passport.link);
        forget_holders(record);
        if (map_find(&migration->records, record->stamp) == record)
            map_remove(&migration->records, record->stamp);
        pool_give(&migration->cluster->pool, record, sizeof *record);
    }
}
