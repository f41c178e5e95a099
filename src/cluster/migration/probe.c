/* A task cannot be called back from a link that turns out to be slow, so a link is timed before
 * much is sent over it. The receiver does the timing, and reports it in its menu. */
#include "base/clock.h"
#include "cluster/migration/state.h"

#include <stdlib.h>
#include <string.h>

/* The first is past the size that MPI libraries send without a handshake. */
enum { FIRST_PROBE = 128 << 10, PROBE_GROWTH = 8, LARGEST_PROBE = 8 << 20 };

/* A larger probe may take this share of the rank's load and of the time since the last. The load
 * alone counts only ready tasks, which may be few of those to come. */
static const double PROBE_SHARE = 0.05;

struct probe {
    struct completion completion;
    struct migration *migration;
    int peer;
    size_t size;
    double started; /* 0 on the sender. */
    char bytes[];
};

static void end_probe(struct completion *completion)
{
    struct probe *probe = CONTAINER(completion, struct probe, completion);
    struct migration *migration = probe->migration;
    migration->cluster->run_bytes -= probe->size;
    if (probe->started != 0) {
        wire_record(&migration->cluster->peers[probe->peer].wire, probe->size, probe->started,
                    clock_now(), false);
        menu_refresh(migration, probe->peer);
        /* It was turned down for want of this. */
        ledger_wake(&migration->market.ledger, probe->peer);
        migration->has_news = true;
    }
    free(probe);
}

static struct probe *create(struct migration *migration, int peer, size_t size)
{
    struct probe *probe = migration_resize(migration, NULL, sizeof *probe + size);
    /* Mapping its pages must not be part of the time. */
    memset(probe->bytes, 1, size);
    *probe = (struct probe){
        .completion.done = end_probe, .migration = migration, .peer = peer, .size = size};
    migration->cluster->run_bytes += size;
    return probe;
}

static size_t next_size(const struct partner *partner)
{
    return partner->probed == 0 ? FIRST_PROBE : PROBE_GROWTH * (size_t)partner->probed;
}

void probe_send(struct migration *migration, int peer)
{
    struct partner *partner = &migration->partners[peer];
    double measured = menu_wire(migration, peer)->largest;
    size_t size = next_size(partner);
    if (partner->probed > measured || size > LARGEST_PROBE)
        return;
    partner->probed = (double)size;
    partner->probed_at = clock_now();
    struct probe *probe = create(migration, peer, size);
    migration_send_value(migration, peer, MESSAGE_PROBE, (struct value_message){.serial = size});
    post_send_run(&migration->cluster->post, peer, probe->bytes, size, &probe->completion);
}

/* A small probe mostly times a handshake, and can make a link look too slow for larger values. */
void probe_if_useful(struct migration *migration, int peer, const struct stance *stance,
                     double bytes)
{
    const struct partner *partner = &migration->partners[peer];
    const struct wire *wire = menu_wire(migration, peer);
    double since = partner->probed == 0 ? 0 : stance->now - partner->probed_at;
    if (bytes > fmax(wire->largest, UNTIMED_BYTES) &&
        (double)next_size(partner) * wire_seconds_per_byte(wire) <=
            PROBE_SHARE * (stance->load.seconds + since))
        probe_send(migration, peer);
}

void probe_receive(struct migration *migration, int peer, size_t size)
{
    struct probe *probe = create(migration, peer, size);
    probe->started = clock_now();
    post_receive_run(&migration->cluster->post, peer, probe->bytes, size, &probe->completion);
}
