/* A rank's clock never falls behind a time that it has seen, so a turn that enters later always
 * sorts after those that have been issued. */
#include "cluster/turns.h"

void turns_init(struct turns *turns)
{
    turns->clock = 0;
    list_init(&turns->waiting);
}

static bool precedes(const struct turn *one, const struct turn *other)
{
    return one->time != other->time ? one->time < other->time : one->receiver < other->receiver;
}

static uint64_t line_up(struct turns *turns, struct turn *turn)
{
    struct list *place = turns->waiting.previous;
    while (place != &turns->waiting && precedes(turn, CONTAINER(place, struct turn, link)))
        place = place->previous;
    list_insert_after(place, &turn->link);
    if (turns->clock < turn->time)
        turns->clock = turn->time;
    return turn->time;
}

uint64_t turns_propose(struct turns *turns, struct turn *turn, int receiver)
{
    *turn = (struct turn){.time = turns->clock + 1, .receiver = receiver};
    return line_up(turns, turn);
}

uint64_t turns_agree(struct turns *turns, struct turn *turn, int receiver, uint64_t proposed)
{
    uint64_t latest = proposed > turns->clock ? proposed : turns->clock;
    *turn = (struct turn){.time = latest + 1, .receiver = receiver, .is_agreed = true};
    return line_up(turns, turn);
}

void turns_adopt(struct turns *turns, struct turn *turn, uint64_t agreed)
{
    list_remove(&turn->link);
    turn->time = agreed;
    turn->is_agreed = true;
    line_up(turns, turn);
}

struct turn *turns_next(struct turns *turns)
{
    if (list_is_empty(&turns->waiting))
        return NULL;
    struct turn *turn = CONTAINER(turns->waiting.next, struct turn, link);
    if (!turn->is_agreed)
        return NULL;
    list_remove(&turn->link);
    return turn;
}
