/* Hashes each remote use into its pair's chain, and remembers the latest ones. */
#include "cluster/journal.h"
#include "base/hash.h"
#include "cluster/handle.h"

#include <stdlib.h>

bool journal_open(struct journal *journal, int rank_count)
{
    journal->sequences = calloc(ROLES * (size_t)rank_count, sizeof *journal->sequences);
    journal->entries = calloc(JOURNAL_ENTRIES, sizeof *journal->entries);
    return journal->sequences && journal->entries;
}

static size_t kept(const struct journal *journal)
{
    return journal->count < JOURNAL_ENTRIES ? journal->count : JOURNAL_ENTRIES;
}

void journal_close(struct journal *journal)
{
    for (size_t i = 0; i < kept(journal); i++)
        label_release(journal->entries[i].label);
    free(journal->entries);
    free(journal->sequences);
}

static uint64_t hash_use(const covey_handle *handle, unsigned mode, uint64_t kernel)
{
    struct shape shape = handle->shape;
    return hash_add(
        hash_add(hash_add(kernel, handle->id), hash_add(handle->version, mode)),
        hash_add(hash_add(shape.rows, shape.columns), hash_add(shape.element_size, shape.form)));
}

void journal_note(const covey_handle *handle, unsigned mode, struct signature signature, int home)
{
    struct cluster *cluster = handle->cluster;
    if ((cluster->rank == home) == (cluster->rank == handle->owner))
        return;
    struct journal *journal = &cluster->journal;
    enum role role = cluster->rank == home ? AS_HOME : AS_OWNER;
    int peer = role == AS_HOME ? handle->owner : home;
    struct sequence *sequence = journal_sequence(journal, peer, role);
    uint64_t chain = hash_add(sequence->chain, hash_use(handle, mode, signature.hash));
    journal->balance += role == AS_HOME ? chain - sequence->chain : sequence->chain - chain;
    *sequence = (struct sequence){sequence->count + 1, chain};
    struct journal_entry *entry = &journal->entries[journal->count++ % JOURNAL_ENTRIES];
    label_release(entry->label);
    *entry = (struct journal_entry){*sequence,       signature.name, label_share(handle->label),
                                    handle->version, handle->shape,  peer,
                                    (uint8_t)role,   (uint8_t)mode};
}

const struct journal_entry *journal_find(const struct journal *journal, int peer, enum role role,
                                         uint64_t number)
{
    for (size_t age = 1; age <= kept(journal); age++) {
        const struct journal_entry *entry =
            &journal->entries[(journal->count - age) % JOURNAL_ENTRIES];
        if (entry->peer == peer && entry->role == role && entry->sequence.count <= number)
            return entry->sequence.count == number ? entry : NULL;
    }
    return NULL;
}
