/* Each implementation gets a few of a shape's tasks. After that the fastest gets them, but for a
 * rare retrial of the others. */
#include "node/model_choice.h"

#include <covey/kernel.h>

#include <math.h>

enum { EXCUSED_LAUNCHES = 8, TRIALS = 3, LONG_TASK_TRIALS = 2, NONE = -1 };

/* In seconds. */
static const double LONG_TASK = 1e-2;
static const double SLOW_LAUNCH = 5e-4;

/* The most that retrials take: of the time, and of the tasks. */
static const double RETRIAL_COST = 0.01;
static const double RETRIAL_SHARE = 1.0 / 32;

/* One task's choices. */
struct field {
    struct model *model;
    int first_slot;
    int count;
    double seconds[COVEY_MAX_IMPLEMENTATIONS];
};

static int fastest(const struct field *field)
{
    int best = 0;
    for (int i = 1; i < field->count; i++)
        if (field->seconds[i] >= 0 &&
            (field->seconds[best] < 0 || field->seconds[i] < field->seconds[best]))
            best = i;
    return best;
}

/* By lot, so that workers need share no counter. */
static int draw_retrial(const struct field *field, int best, uint64_t serial)
{
    if (field->seconds[best] < 0)
        return NONE;
    double lot = (double)(hash_add(1, serial) >> 11) * 0x1p-53 * (field->count - 1);
    for (int i = 0; i < field->count; i++) {
        if (i == best)
            continue;
        double loss = field->seconds[i] - field->seconds[best];
        lot -= loss > 0 ? fmin(RETRIAL_SHARE, RETRIAL_COST * field->seconds[best] / loss)
                        : RETRIAL_SHARE;
        if (lot < 0)
            return i;
    }
    return NONE;
}

/* The least tried goes first, and of those an unknown one or else the most promising: a shape may
 * never come again. Trials count as they start, since many tasks may start before one ends. */
static int claim_trial(const struct field *field)
{
    struct history *histories = &field->model->histories[field->first_slot];
    int chosen = NONE;
    unsigned fewest = 0;
    for (int i = 0; i < field->count; i++) {
        unsigned trials = atomic_load_explicit(&histories[i].trials, memory_order_relaxed);
        if (trials >= (field->seconds[i] < LONG_TASK ? TRIALS : LONG_TASK_TRIALS) ||
            model_relies_on_saved(field->model, field->first_slot + i))
            continue;
        if (chosen == NONE || trials < fewest ||
            (trials == fewest && field->seconds[i] < field->seconds[chosen])) {
            chosen = i;
            fewest = trials;
        }
    }
    if (chosen != NONE)
        atomic_fetch_add_explicit(&histories[chosen].trials, 1, memory_order_relaxed);
    return chosen;
}

struct choice model_choose_among_several(struct model *model, covey_kind kind, int wish,
                                         double work, uint64_t serial)
{
    int count = model->set->counts[side_of(kind)];
    if (wish > 0)
        return model_settle_on(model, kind, (wish < count ? wish : count) - 1, work, serial);
    struct field field = {model, model_slot(model->set, kind, 0), count, {0}};
    for (int i = 0; i < count; i++)
        field.seconds[i] = model_recall(model, kind, i, work);
    int best = fastest(&field);
    int tried = draw_retrial(&field, best, serial);
    if (tried == NONE)
        tried = claim_trial(&field);
    return tried == NONE ? model_settle_on(model, kind, best, work, serial)
                         : (struct choice){tried, true, INFINITY};
}

bool model_excuses_launch(struct model *model, int implementation, double host_seconds)
{
    struct history *history =
        &model->histories[model_slot(model->set, COVEY_KIND_GPU, implementation)];
    if (host_seconds < SLOW_LAUNCH || atomic_load(&history->slow_launches) >= EXCUSED_LAUNCHES)
        return false;
    atomic_fetch_add(&history->slow_launches, 1);
    /* If it was a trial, it has shown nothing. */
    unsigned trials = atomic_load(&history->trials);
    if (trials > 0)
        atomic_compare_exchange_strong(&history->trials, &trials, trials - 1);
    return true;
}
