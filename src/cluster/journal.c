/* Hashes each remote use and each shared task into a chain, and remembers the latest ones. */
#include "cluster/journal.h"
#include "base/hash.h"
#include "cluster/handle.h"
#include "node/kernel.h"

#include <stdlib.h>

struct signature signature_of_task(const covey_task *task)
{
    return (struct signature){task->kernel->name, task->kernel->hash};
}

struct signature signature_of_call(const char *name)
{
    return (struct signature){name, hash_text(name)};
}

bool journal_open(struct journal *journal, int rank_count)
{
    journal->sequences = calloc(ROLES * (size_t)rank_count, sizeof *journal->sequences);
    journal->uses.entries = calloc(JOURNAL_ENTRIES, sizeof(struct journal_entry));
    journal->tasks.entries = calloc(JOURNAL_ENTRIES, sizeof(struct journal_entry));
    return journal->sequences && journal->uses.entries && journal->tasks.entries;
}

static size_t kept(const struct ring *ring)
{
    return ring->count < JOURNAL_ENTRIES ? ring->count : JOURNAL_ENTRIES;
}

static void close_ring(struct ring *ring)
{
    for (size_t i = 0; i < kept(ring); i++)
        label_release(ring->entries[i].label);
    free(ring->entries);
}

void journal_close(struct journal *journal)
{
    close_ring(&journal->uses);
    close_ring(&journal->tasks);
    free(journal->sequences);
}

/* Adds the hash to the entry's sequence, and returns by how much that chain has changed. */
static inline uint64_t append(struct journal *journal, struct journal_entry entry, uint64_t hash)
{
    struct sequence *sequence = journal_sequence(journal, entry.peer, entry.role);
    uint64_t before = sequence->chain;
    entry.sequence = *sequence = (struct sequence){sequence->count + 1, hash_add(before, hash)};
    struct ring *ring = entry.role == AS_WITNESS ? &journal->tasks : &journal->uses;
    struct journal_entry *oldest = &ring->entries[ring->count++ % JOURNAL_ENTRIES];
    /* A loop tends to bring the same name again, and counting it is atomic. */
    if (oldest->label.name != entry.label.name) {
        label_release(oldest->label);
        label_share(entry.label);
    }
    *oldest = entry;
    return sequence->chain - before;
}

static uint64_t hash_reducer(const struct reducer *reducer)
{
    return hash_add(reducer->combine->hash, reducer->identity ? reducer->identity->hash : 0);
}

static uint64_t hash_use(const covey_handle *handle, const struct journal_entry *entry,
                         uint64_t kernel)
{
    struct shape shape = handle->shape;
    if (entry->mode == COVEY_MODE_REDUCE)
        kernel = hash_add(kernel, hash_reducer(&handle->reducer));
    return hash_add(
        hash_add(hash_add(kernel, handle->id),
                 hash_add(handle->history, 2U * entry->mode + entry->has_copy)),
        hash_add(hash_add(shape.rows, shape.columns), hash_add(shape.element_size, shape.form)));
}

void journal_note(const covey_handle *handle, unsigned mode, struct signature signature, int home)
{
    struct cluster *cluster = handle->cluster;
    bool is_home = cluster->rank == home;
    if (is_home == (cluster->rank == handle->owner))
        return;
    struct journal_entry entry = {
        .kernel = signature.name,
        .maker = mode == COVEY_MODE_REDUCE ? handle->reducer.combine->name : handle->maker,
        .label = handle->label,
        .version = handle->version,
        .shape = handle->shape,
        .peer = is_home ? handle->owner : home,
        .role = is_home ? AS_HOME : AS_OWNER,
        .mode = (uint8_t)mode,
        .has_copy = is_home ? handle->data != NULL : handle_has_holder(handle, home)};
    uint64_t change = append(&cluster->journal, entry, hash_use(handle, &entry, signature.hash));
    cluster->journal.balance += is_home ? change : 0 - change;
}

/* The entry names the first shared handle that the task changes, or else the first. */
void journal_witness(struct journal *journal, const covey_task *task, int home)
{
    struct journal_entry entry = {
        .kernel = task->kernel->name, .label = label_of_event(), .peer = home, .role = AS_WITNESS};
    uint64_t hash = task->kernel->hash;
    for (size_t i = 0; i < task->use_count; i++) {
        covey_use use = task->uses[i];
        if (use.handle->scope != SCOPE_SHARED || use.mode == COVEY_MODE_SCRATCH)
            continue;
        hash = hash_add(hash, use.handle->id + use.mode);
        if (!entry.mode || (entry.mode == COVEY_MODE_READ && use.mode != COVEY_MODE_READ)) {
            entry.label = use.handle->label;
            entry.mode = (uint8_t)use.mode;
        }
    }
    entry.mode = entry.mode ? entry.mode : COVEY_MODE_READ;
    journal->witnessed.count++;
    journal->witnessed.chain += append(journal, entry, hash_add(hash, (uint64_t)home));
}

void journal_forget_witnessed(struct journal *journal, int rank_count)
{
    for (int home = 0; journal->witnessed.count && home < rank_count; home++)
        *journal_sequence(journal, home, AS_WITNESS) = (struct sequence){0};
    journal->witnessed = (struct sequence){0};
}

const struct journal_entry *journal_find(const struct journal *journal, int peer, enum role role,
                                         uint64_t number)
{
    const struct ring *ring = role == AS_WITNESS ? &journal->tasks : &journal->uses;
    if (number > journal_sequence(journal, peer, role)->count)
        return NULL;
    for (size_t age = 1; age <= kept(ring); age++) {
        const struct journal_entry *entry = &ring->entries[(ring->count - age) % JOURNAL_ENTRIES];
        if (entry->peer == peer && entry->role == role && entry->sequence.count <= number)
            return entry->sequence.count == number ? entry : NULL;
    }
    return NULL;
}

struct audit journal_audit(const struct journal *journal, int rank)
{
    return (struct audit){.balance = journal->balance,
                          .homed = *journal_sequence(journal, rank, AS_WITNESS),
                          .most_witnessed = journal->witnessed.count,
                          .lowest_chain = journal->witnessed.chain,
                          .highest_chain = journal->witnessed.chain};
}

void audit_combine(struct audit *kept, const struct audit *other)
{
    kept->balance += other->balance;
    kept->homed.count += other->homed.count;
    kept->homed.chain += other->homed.chain;
    if (other->most_witnessed < kept->most_witnessed)
        return;
    bool has_more = other->most_witnessed > kept->most_witnessed;
    kept->most_witnessed = other->most_witnessed;
    if (has_more || other->lowest_chain < kept->lowest_chain)
        kept->lowest_chain = other->lowest_chain;
    if (has_more || other->highest_chain > kept->highest_chain)
        kept->highest_chain = other->highest_chain;
}

bool audit_passes(const struct audit *audit)
{
    bool is_same =
        audit->lowest_chain == audit->homed.chain && audit->highest_chain == audit->homed.chain;
    return audit->balance == 0 && (audit->most_witnessed < audit->homed.count ||
                                   (audit->most_witnessed == audit->homed.count && is_same));
}
