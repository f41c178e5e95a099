/* Runs another home's task as one of this rank's own, on values in the cache. */
#include "cluster/migration/cache.h"
#include "cluster/tracing.h"
#include "node/sharing/membership.h"
#include "node/task.h"

#include <string.h>

struct loan {
    struct entry *entry; /* NULL if it reads this rank's own copy, or repeats an earlier use. */
    struct data *data;
    unsigned mode;
};

struct guest {
    struct watcher watcher;
    struct chain link;
    struct migration *migration;
    int home;
    uint64_t number;
    bool is_returned;
    /* This rank may have told the others that nothing failed here, so the home reports it. */
    struct failure_log failures;
    size_t count;
    struct loan loans[];
};

static size_t guest_size(size_t count)
{
    return sizeof(struct guest) + count * sizeof(struct loan);
}

static struct guest *guest_of(const struct job *job)
{
    return CONTAINER(job->watcher, struct guest, watcher);
}

static void post_end(struct watcher *watcher)
{
    struct guest *guest = CONTAINER(watcher, struct guest, watcher);
    cluster_post(guest->migration->cluster, &guest->migration->ended_guests, &guest->link);
}

/* With the submission lock held. The rank's own data is never written for another home. */
static struct data *own_copy(const struct guest *guest, const struct task_use *use)
{
    return use->mode == COVEY_MODE_READ && use->stamp ? registry_find(guest->migration, use->stamp)
                                                      : NULL;
}

/* With the submission lock held. Returns the bytes that the cache needs for the rest. */
static size_t borrow_what_is_here(struct guest *guest, const struct task_message *message)
{
    size_t lacking = 0;
    for (size_t i = 0; i < guest->count; i++) {
        const struct task_use *use = &message->uses[i];
        struct loan *loan = &guest->loans[i];
        if (use->serial && !loan->entry)
            loan->entry = cache_use(&guest->migration->cache, use->serial);
        loan->data = loan->entry ? loan->entry->data : own_copy(guest, use);
        if (use->mode && !loan->data)
            lacking += cache_footprint(shape_bytes(use->shape));
    }
    return lacking;
}

/* Returns with the submission lock held, which keeps the rank's own copies as they were found. */
static bool find_room(struct guest *guest, const struct task_message *message)
{
    struct migration *migration = guest->migration;
    size_t per_use = data_footprint(migration->node) + transfer_footprint();
    for (size_t room = 0;;) {
        migration_lock_node(migration, POOL_LARGEST + pool_footprint(sizeof(struct membership)) +
                                           guest->count * per_use);
        size_t lacking = borrow_what_is_here(guest, message);
        if (lacking <= room)
            return true;
        spin_unlock(&migration->node->submission);
        if (!cache_make_room(migration, lacking))
            return false;
        room = lacking;
    }
}

static void provide(struct guest *guest, const struct task_message *message, struct job *job)
{
    for (size_t i = 0; i < guest->count; i++) {
        const struct task_use *use = &message->uses[i];
        struct loan *loan = &guest->loans[i];
        if (!use->mode) {
            loan->data = guest->loans[use->first].data;
        } else if (!loan->data) {
            loan->entry = cache_create(guest->migration, guest->home, use->shape);
            loan->data = loan->entry->data;
            if (use->serial)
                cache_fetch(
                    loan->entry,
                    (struct value_message){.serial = use->serial, .task = guest->number, .use = i},
                    job_favours_gpu(job));
        }
        job->uses[i] = (struct use){.data = loan->data, .mode = use->mode};
    }
}

/* With the submission lock held. The home has this rank's menu, so the kernel is here. */
static bool submit(struct guest *guest, const struct task_message *message)
{
    struct node *node = guest->migration->node;
    covey_task task = {.kernel = map_find(&node->kernels, message->kernel),
                       .use_count = message->use_count,
                       .args = &message->uses[message->use_count],
                       .args_size = message->args_size,
                       .priority = message->priority,
                       .kind = (covey_kind)message->restriction};
    if (message->has_queue)
        task.queue = queue_for_guests(node, message->queue_priority);
    if (!task.queue)
        task.priority = queue_add_priorities(task.priority, message->queue_priority);
    struct job *job = task_create(node, &task, task_memories(node, &task));
    if (!job)
        return false;
    job->is_guest = true;
    job->may_move = false;
    job->watcher = &guest->watcher;
    if (job->span)
        tracing_accept_guest(job, guest->number, guest->home);
    provide(guest, message, job);
    task_submit(job);
    return true;
}

/* A home that has been asked expects this rank to have about a batch. */
static void note_arrival(struct migration *migration, int home)
{
    struct partner *partner = &migration->partners[home];
    if (partner->guests++ > 0)
        return;
    list_append(&migration->homes, &partner->home);
    partner->warned_of = migration->market.asked == home ? migration->market.config.batch : 0;
    migration->has_news = true;
}

void guest_warn_homes(struct migration *migration, const struct stance *stance)
{
    LIST_EACH (link, &migration->homes) {
        struct partner *partner = CONTAINER(link, struct partner, home);
        if (stance->load.seconds > 2 * partner->warned_of &&
            market_warn(&migration->market, stance, (int)(partner - migration->partners)))
            partner->warned_of = stance->load.seconds;
    }
}

void guest_accept(struct migration *migration, int home, const struct task_message *message)
{
    struct guest *guest = cluster_take(migration->cluster, guest_size(message->use_count));
    *guest = (struct guest){.watcher = {post_end, &guest->failures},
                            .migration = migration,
                            .home = home,
                            .number = message->number,
                            .count = message->use_count};
    for (size_t i = 0; i < guest->count; i++)
        guest->loans[i] = (struct loan){.mode = message->uses[i].mode};
    atomic_fetch_add(&migration->cluster->errands, 1);
    note_arrival(migration, home);
    bool is_accepted = find_room(guest, message);
    if (is_accepted) {
        is_accepted = submit(guest, message);
        spin_unlock(&migration->node->submission);
    }
    if (!is_accepted) {
        guest->is_returned = true;
        guest_report(migration, &guest->link);
    }
}

static void release_loans(const struct guest *guest, enum verdict verdict)
{
    for (size_t i = 0; i < guest->count; i++) {
        const struct loan *loan = &guest->loans[i];
        if (!loan->entry)
            continue;
        if (verdict == VERDICT_RETURNED || !(loan->mode & COVEY_MODE_WRITE))
            cache_release(loan->entry);
        else if (verdict == VERDICT_DONE)
            cache_release_result(loan->entry, serial_after(guest->migration, guest->number, i + 1));
        else
            cache_release_ruined(loan->entry);
    }
}

static void send_verdict(const struct guest *guest, enum verdict verdict,
                         const struct failure *failure)
{
    union {
        struct verdict_message message;
        char room[sizeof(struct verdict_message) + MESSAGE_CAPACITY];
    } buffer;
    size_t length = verdict == VERDICT_FAILED ? message_padded(strlen(failure->message) + 1) : 0;
    buffer.message = (struct verdict_message){
        .header = {MESSAGE_VERDICT, (uint16_t)verdict, (uint32_t)(sizeof buffer.message + length)},
        .number = guest->number,
        .load = estimate_of(migration_stance(guest->migration).load, 0),
        .status = failure->status};
    memcpy(buffer.room + sizeof buffer.message, failure->message, length);
    migration_send(guest->migration, guest->home, &buffer.message.header);
}

/* An input may have failed on its way into the cache, which its home knows nothing of. */
static const struct failure *cause_of(struct guest *guest)
{
    struct failure *own = &guest->failures.first;
    if (!own->is_consequence)
        return own;
    struct failure arrival = failure_take(&guest->migration->cache.failures);
    *own = arrival.status ? arrival : *own;
    return own;
}

void guest_report(struct migration *migration, struct chain *ended)
{
    struct guest *guest = CONTAINER(ended, struct guest, link);
    const struct failure *failure = cause_of(guest);
    enum verdict verdict = guest->is_returned        ? VERDICT_RETURNED
                           : !failure->status        ? VERDICT_DONE
                           : failure->is_consequence ? VERDICT_SKIPPED
                                                     : VERDICT_FAILED;
    release_loans(guest, verdict);
    struct partner *partner = &migration->partners[guest->home];
    if (--partner->guests == 0)
        list_remove(&partner->home);
    if (verdict == VERDICT_DONE || verdict == VERDICT_FAILED)
        counter_add(&migration->cluster->guests_run, 1);
    send_verdict(guest, verdict, failure);
    atomic_fetch_sub(&migration->cluster->errands, 1);
    pool_give(&migration->cluster->pool, guest, guest_size(guest->count));
}

int guest_home(const struct job *job)
{
    return guest_of(job)->home;
}

size_t guest_sole_bytes(const struct job *job)
{
    const struct guest *guest = guest_of(job);
    size_t bytes = 0;
    for (size_t i = 0; i < guest->count; i++)
        if (guest->loans[i].entry && guest->loans[i].entry->is_sole)
            bytes += guest->loans[i].data->bytes;
    return bytes;
}

void guest_return(struct job *job)
{
    guest_of(job)->is_returned = true;
    job_finish(job);
}
