/* Ranks whose transfers block get through any traffic, however their messages are delayed. */
#include "base/check.h"
#include "cluster/turns.h"

#include <string.h>

enum { RANKS = 5, TRANSFERS = 40, SEEDS = 300, SENDER = 0, RECEIVER = 1 };

enum stage { READY, PROPOSED, AGREED, ADOPTED };

struct end {
    struct turn turn;
    struct crossing *crossing;
    int rank;
};

struct crossing {
    struct end ends[2];
    enum stage stage;
    uint64_t time; /* In the message that is on its way. */
};

struct world {
    bool is_ordered; /* Otherwise each end issues a transfer once the handshake has reached it. */
    struct crossing crossings[TRANSFERS];
    struct turns turns[RANKS];
    struct end *issued[RANKS][TRANSFERS];
    int issued_count[RANKS];
};

static void issue(struct world *world, struct end *end)
{
    world->issued[end->rank][world->issued_count[end->rank]++] = end;
}

static void advance(struct world *world, struct crossing *crossing)
{
    struct end *end = &crossing->ends[crossing->stage == PROPOSED ? RECEIVER : SENDER];
    struct turns *turns = &world->turns[end->rank];
    int receiver = crossing->ends[RECEIVER].rank;
    if (crossing->stage == READY)
        crossing->time = turns_propose(turns, &end->turn, receiver);
    else if (crossing->stage == PROPOSED)
        crossing->time = turns_agree(turns, &end->turn, receiver, crossing->time);
    else
        turns_adopt(turns, &end->turn, crossing->time);
    if (crossing->stage++ != READY && !world->is_ordered)
        issue(world, end);
    for (struct turn *turn; world->is_ordered && (turn = turns_next(turns));)
        issue(world, CONTAINER(turn, struct end, turn));
}

/* A transfer ends when it is the oldest unfinished one at both ends. */
static int count_finished(const struct world *world)
{
    int next[RANKS] = {0};
    int finished = 0;
    for (int sweep = 0; sweep < TRANSFERS * RANKS; sweep++) {
        int rank = sweep % RANKS;
        if (next[rank] == world->issued_count[rank])
            continue;
        const struct crossing *crossing = world->issued[rank][next[rank]]->crossing;
        int peer = crossing->ends[SENDER].rank + crossing->ends[RECEIVER].rank - rank;
        if (next[peer] < world->issued_count[peer] &&
            world->issued[peer][next[peer]]->crossing == crossing) {
            next[rank]++;
            next[peer]++;
            finished++;
        }
    }
    return finished;
}

/* Even seeds make a ring, and odd ones traffic between all. */
static bool gets_through(uint64_t seed, bool is_ordered)
{
    static struct world world;
    memset(&world, 0, sizeof world);
    world.is_ordered = is_ordered;
    uint64_t draws = 0;
    for (int rank = 0; rank < RANKS; rank++)
        turns_init(&world.turns[rank]);
    for (int i = 0; i < TRANSFERS; i++) {
        struct crossing *crossing = &world.crossings[i];
        int hop = seed % 2 ? 1 + i / RANKS % (RANKS - 1) : 1;
        crossing->ends[SENDER] = (struct end){.crossing = crossing, .rank = i % RANKS};
        crossing->ends[RECEIVER] = (struct end){.crossing = crossing, .rank = (i + hop) % RANKS};
    }
    for (int steps = 0; steps < TRANSFERS * ADOPTED;) {
        struct crossing *crossing =
            &world.crossings[hash_add(hash_add(seed, draws++), 0) % TRANSFERS];
        if (crossing->stage != ADOPTED) {
            advance(&world, crossing);
            steps++;
        }
    }
    return count_finished(&world) == TRANSFERS;
}

TEST(agreed_turns_never_deadlock_where_handshakes_do)
{
    int deadlocks = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        assert_true(gets_through(seed, true));
        deadlocks += !gets_through(seed, false);
    }
    assert_true(deadlocks > SEEDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agreed_turns_never_deadlock_where_handshakes_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
