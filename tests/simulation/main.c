/* Simulates ranks of one core that trade tasks through the real market and balancers. All the tasks
 * start on a hundredth of the ranks. It fails if they end later than LIMIT times the ideal.
 * Usage: simulate-balancing steal|diffuse RANKS SEED LIMIT
 *
 * A message takes the network's latency, and is then seen at the rank's next look: within a tick if
 * that is running a task, and within a nap if not. A task's input and its result queue on their
 * home's link. Ranks know of one another only what the notes say. */
#include "base/hash.h"
#include "policies/policies.h"
#include "simulation/events.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TASKS_PER_RANK = 20, RANKS_PER_HOME = 100, MOST_CANDIDATES = 256, MOST_GUESTS = 256 };

/* In seconds and bytes. The last four are the runtime's. */
static const double TASK_TIME = 0.2;
static const double TASK_BYTES = 1 << 20;
static const double LATENCY = 1e-5;
static const double BANDWIDTH = 1.25e9;
static const double TICK = 8e-3;
static const double NAP = 5e-4;
static const double HORIZON = 1e-2;
static const double BATCH = 2e-2;

struct rank {
    struct market market;
    int own;                /* Its tasks that have not started or left. */
    int awaited;            /* Guests whose input is on its way. */
    int homes[MOST_GUESTS]; /* Of the guests that are ready. */
    int guests;
    double busy_until; /* 0 while it is idle. */
    double out_until;  /* Its link, each way. */
    double in_until;
    double last_delivery; /* Messages to it stay in order. */
};

static struct {
    struct rank *ranks;
    int rank_count;
    double now;
    uint64_t random;
    int tasks_left;
    uint64_t notes;
} world;

static double uniform(void)
{
    return (double)(hash_add(world.random++, 0) >> 11) * 0x1p-53;
}

static void send(struct event event, double departure)
{
    struct rank *to = &world.ranks[event.rank];
    double look = to->busy_until > world.now ? TICK : NAP;
    event.time = departure + LATENCY;
    /* One look sees all that has arrived by then. */
    if (event.time > to->last_delivery)
        event.time += look * uniform();
    else
        event.time = to->last_delivery;
    if (departure == world.now)
        to->last_delivery = event.time;
    events_post(event);
}

static void send_note(void *context, int peer, const struct note *note)
{
    (void)context;
    world.notes++;
    send((struct event){.kind = EVENT_NOTE, .rank = peer, .note = *note}, world.now);
}

/* Returns when the last byte has passed. */
static double occupy(double *link_until)
{
    *link_until = fmax(*link_until, world.now) + TASK_BYTES / BANDWIDTH;
    return *link_until;
}

static struct stance stance_of(int number)
{
    const struct rank *rank = &world.ranks[number];
    double seconds = TASK_TIME * (rank->own + rank->guests + rank->awaited) +
                     fmax(rank->busy_until - world.now, 0);
    return (struct stance){
        world.now, {.rank = number, .seconds = seconds, .movable = TASK_TIME * rank->own}, true};
}

static void start_next(int number)
{
    struct rank *rank = &world.ranks[number];
    if (rank->busy_until != 0 || rank->own + rank->guests == 0)
        return;
    int home = number;
    if (rank->own)
        rank->own--;
    else
        home = rank->homes[--rank->guests];
    rank->busy_until = world.now + TASK_TIME;
    events_post((struct event){
        .time = rank->busy_until, .kind = EVENT_TASK_END, .rank = number, .peer = home});
}

static void serve(int number, const struct note *request)
{
    static covey_candidate candidates[MOST_CANDIDATES];
    struct rank *rank = &world.ranks[number];
    int peer = request->digest.own.rank;
    size_t count = (size_t)(rank->own < MOST_CANDIDATES ? rank->own : MOST_CANDIDATES);
    for (size_t i = 0; i < count; i++)
        candidates[i] = (covey_candidate){.seconds_here = TASK_TIME,
                                          .seconds_there = TASK_TIME,
                                          .workers_here = 1,
                                          .workers_there = 1,
                                          .transfer_there = TASK_BYTES / BANDWIDTH,
                                          .transfer_back = TASK_BYTES / BANDWIDTH};
    struct stance stance = stance_of(number);
    size_t chosen = market_choose(&rank->market, &stance, peer, request, candidates, count);
    for (; chosen > 0; chosen--, rank->own--)
        send((struct event){.kind = EVENT_TASK, .rank = peer, .peer = number}, world.now);
    stance = stance_of(number);
    market_answer(&rank->market, &stance, peer, candidates, count);
}

static void end_task(int number, int home)
{
    world.ranks[number].busy_until = 0;
    if (home == number)
        world.tasks_left--;
    else
        send((struct event){.kind = EVENT_VERDICT, .rank = home},
             occupy(&world.ranks[home].in_until));
}

static void handle(const struct event *event)
{
    struct rank *rank = &world.ranks[event->rank];
    struct event reply = {.rank = event->peer, .peer = event->rank};
    struct stance stance = stance_of(event->rank);
    switch (event->kind) {
    case EVENT_TICK:
        events_post(
            (struct event){.time = world.now + TICK, .kind = EVENT_TICK, .rank = event->rank});
        break;
    case EVENT_TASK_END:
        end_task(event->rank, event->peer);
        break;
    case EVENT_NOTE:
        market_hear(&rank->market, &stance, &event->note);
        if (event->note.kind == NOTE_REQUEST)
            serve(event->rank, &event->note);
        break;
    case EVENT_TASK:
        rank->awaited++;
        reply.kind = EVENT_FETCH;
        send(reply, world.now);
        break;
    case EVENT_FETCH:
        reply.kind = EVENT_INPUT;
        send(reply, occupy(&rank->out_until));
        break;
    case EVENT_INPUT:
        if (rank->guests == MOST_GUESTS)
            abort();
        rank->awaited--;
        rank->homes[rank->guests++] = event->peer;
        break;
    case EVENT_VERDICT:
        world.tasks_left--;
    }
    start_next(event->rank);
    stance = stance_of(event->rank);
    market_step(&rank->market, &stance);
}

/* The homes are the first ranks with an even seed, and scattered with an odd one. */
static void create(const covey_balancer *balancer, uint64_t seed)
{
    int homes = (world.rank_count + RANKS_PER_HOME / 2) / RANKS_PER_HOME;
    world.random = hash_add(seed, 0);
    world.tasks_left = TASKS_PER_RANK * world.rank_count;
    for (int i = 0; i < homes; i++) {
        int home = i;
        while (seed % 2 && (home == i || world.ranks[home].own))
            home = (int)(uniform() * world.rank_count);
        world.ranks[home].own = (world.tasks_left + i) / homes;
    }
    for (int rank = 0; rank < world.rank_count; rank++) {
        market_open(&world.ranks[rank].market,
                    &(struct market_config){rank, world.rank_count, balancer, HORIZON, BATCH,
                                            send_note, NULL});
        events_post((struct event){.time = TICK * uniform(), .kind = EVENT_TICK, .rank = rank});
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;
    world.rank_count = (int)strtol(argv[2], NULL, 10);
    if (world.rank_count < RANKS_PER_HOME)
        return EXIT_FAILURE;
    world.ranks = calloc((size_t)world.rank_count, sizeof *world.ranks);
    if (!world.ranks)
        return EXIT_FAILURE;
    create(strcmp(argv[1], "diffuse") == 0 ? &balancer_diffuse : &balancer_steal,
           strtoull(argv[3], NULL, 10));
    double ideal = TASKS_PER_RANK * TASK_TIME;
    double limit = strtod(argv[4], NULL) * ideal;
    for (struct event event; world.tasks_left > 0 && world.now <= limit && events_take(&event);) {
        world.now = event.time;
        handle(&event);
    }
    printf(
        "simulated: %s on %d ranks: %.3f s, %.3f of the ideal, %.1f notes a task, %d tasks left\n",
        argv[1], world.rank_count, world.now, world.now / ideal,
        (double)world.notes / TASKS_PER_RANK / world.rank_count, world.tasks_left);
    events_free();
    free(world.ranks);
    return world.now <= limit ? EXIT_SUCCESS : EXIT_FAILURE;
}
