/* A prediction comes from the first of: this shape's samples; its saved timing; other sizes;
 * nominal speeds. Nothing is ever run merely to calibrate, since one large task on a CPU can
 * outlast a whole job on a GPU. */
#include "node/model.h"
#include "base/hash.h"
#include "node/model_curve.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SHAPES = 4096, SETTLED_SAMPLES = 3 };

/* On the slow side for a core and the fast side for a GPU: the cheaper mistake. */
static const struct {
    double overhead;
    double flops;
    double bytes;
    double shortest_fitted;
} nominal[SIDES] = {{1e-7, 2e10, 1e10, 1e-5}, {1e-5, 2e13, 1e12, 1e-4}};

static const double GPU_ADVANTAGE = 1000; /* Over one core, at most. */

/* A saved timing is refuted by samples that are off by this factor, and by this many seconds. */
static const double REFUTING_FACTOR = 3;
static const double REFUTING_SECONDS = 2e-5;

static size_t slot_count(const struct model_set *set)
{
    return (size_t)set->counts[SIDE_CPU] + (size_t)set->counts[SIDE_GPU];
}

static struct model *allocate(struct model_set *set)
{
    struct model *model = calloc(1, sizeof *model + slot_count(set) * sizeof *model->histories);
    if (model)
        model->set = set;
    return model;
}

bool model_set_open(struct model_set *set, const int counts[SIDES], bool work_is_flops)
{
    *set = (struct model_set){.work_is_flops = work_is_flops,
                              .counts = {counts[SIDE_CPU], counts[SIDE_GPU]}};
    set->sizes = calloc(slot_count(set), sizeof *set->sizes);
    set->fallback = allocate(set);
    return set->sizes && set->fallback;
}

static void free_models(struct model_set *set)
{
    map_free(&set->shapes, free);
    free(set->fallback);
    free(set->sizes);
}

void model_set_free(struct model_set *set)
{
    while (set->sibling) {
        struct model_set *sibling = set->sibling;
        set->sibling = sibling->sibling;
        free_models(sibling);
        free(sibling);
    }
    free_models(set);
}

static int octave_of(double work)
{
    return (int)fmin(logb(work), WORK_OCTAVES - 1);
}

static struct model *find_or_create(struct model_set *set, uint64_t shape, double bytes,
                                    double work)
{
    struct model *model = map_find(&set->shapes, shape);
    if (!model && set->shapes.count >= MOST_SHAPES) {
        /* From here on, shapes of like size share a model. */
        shape = hash_add(MOST_SHAPES, (uint64_t)octave_of(work));
        model = map_find(&set->shapes, shape);
    }
    if (model)
        return model;
    model = allocate(set);
    if (!model || !map_add(&set->shapes, shape, model)) {
        free(model);
        return set->fallback;
    }
    model->shape = shape;
    model->bytes = bytes;
    model->work = work;
    return model;
}

struct model *model_find_other(struct model_set *set, uint64_t shape, double bytes, double work)
{
    struct model *model = find_or_create(set, shape, bytes, work);
    if (!model->has_tasks) {
        model->has_tasks = true;
        model->work = work;
    }
    set->latest = model;
    return model;
}

static bool trusts_saved(const struct model *model, const struct history *history)
{
    return history->saved_per_work > 0 &&
           !atomic_load_explicit(&model->set->is_refuted, memory_order_relaxed);
}

bool model_relies_on_saved(const struct model *model, int slot)
{
    const struct history *history = &model->histories[slot];
    return timing_count(&history->per_work) <= 1 && trusts_saved(model, history);
}

/* 0 for an untimed shape. A first sample is often cold, so it can only shorten a saved one. */
static double per_work(const struct model *model, int slot)
{
    const struct history *history = &model->histories[slot];
    double seen = timing_estimate(&history->per_work);
    if (timing_count(&history->per_work) > 1 || !trusts_saved(model, history))
        return seen;
    return seen > 0 ? fmin(seen, history->saved_per_work) : history->saved_per_work;
}

static double from_other_sizes(const struct model_set *set, enum side side, int slot, double work)
{
    const struct sizes *sizes = &set->sizes[slot];
    struct curve_point points[WORK_OCTAVES];
    struct curve curve = {.points = points,
                          .work_is_flops = set->work_is_flops,
                          .overhead = nominal[side].overhead,
                          .shortest_fitted = nominal[side].shortest_fitted};
    for (uint64_t bits = atomic_load(&sizes->present); bits; bits &= bits - 1) {
        const struct model *model = atomic_load(&sizes->models[__builtin_ctzll(bits)]);
        double size = model->work;
        double rate = per_work(model, slot);
        /* A loaded shape's work may have changed with its first task. */
        if (rate > 0 && (curve.count == 0 || size > points[curve.count - 1].work))
            points[curve.count++] = (struct curve_point){size, rate * size};
    }
    return curve.count ? curve_predict(&curve, work) : UNKNOWN_SECONDS;
}

double model_recall(const struct model *model, covey_kind kind, int implementation, double work)
{
    int slot = model_slot(model->set, kind, implementation);
    double rate = per_work(model, slot);
    return rate > 0 ? rate * work : from_other_sizes(model->set, side_of(kind), slot, work);
}

/* Of the fastest implementation that has a timing for this shape, or 0. */
static double least_per_work(const struct model *model, covey_kind kind)
{
    double least = 0;
    for (int i = 0; i < model->set->counts[side_of(kind)]; i++) {
        double rate = per_work(model, model_slot(model->set, kind, i));
        if (rate > 0 && (least == 0 || rate < least))
            least = rate;
    }
    return least;
}

static double from_timings(const struct model *model, covey_kind kind, double work)
{
    double rate = least_per_work(model, kind);
    if (rate > 0)
        return rate * work;
    double least = UNKNOWN_SECONDS;
    for (int i = 0; i < model->set->counts[side_of(kind)]; i++) {
        double seconds = model_recall(model, kind, i, work);
        if (seconds >= 0 && (least < 0 || seconds < least))
            least = seconds;
    }
    return least;
}

static double from_nominal_speed(const struct model *model, enum side side, double work)
{
    double flops = model->set->work_is_flops ? work : 0;
    return nominal[side].overhead +
           fmax(flops / nominal[side].flops, model->bytes / nominal[side].bytes);
}

double model_predict(const struct model *model, covey_kind kind, double work)
{
    double seconds = from_timings(model, kind, work);
    if (seconds >= 0)
        return seconds;
    enum side side = side_of(kind);
    double on_gpu = side == SIDE_CPU ? from_timings(model, COVEY_KIND_GPU, work) : UNKNOWN_SECONDS;
    if (on_gpu >= 0)
        return fmax(from_nominal_speed(model, SIDE_CPU, work),
                    GPU_ADVANTAGE * (on_gpu - nominal[SIDE_GPU].overhead));
    return model->set->work_is_flops ? from_nominal_speed(model, side, work) : UNKNOWN_SECONDS;
}

static bool has_samples(const struct model *model, covey_kind kind)
{
    for (int i = 0; i < model->set->counts[side_of(kind)]; i++)
        if (timing_count(&model->histories[model_slot(model->set, kind, i)].per_work))
            return true;
    return false;
}

struct model_rate model_set_rate(const struct model_set *set, covey_kind kind)
{
    const struct model *largest = atomic_load(&set->largest[side_of(kind)]);
    if (!largest)
        return (struct model_rate){0};
    return (struct model_rate){largest->shape, least_per_work(largest, kind),
                               !has_samples(largest, kind)};
}

double model_apply_rate(const struct model *model, struct model_rate rate, double work)
{
    bool applies = rate.per_work > 0 && (model->set->work_is_flops || rate.shape == model->shape);
    return applies ? rate.per_work * work : UNKNOWN_SECONDS;
}

/* A size is stood for by its latest shape, unless that has too few samples to displace another. */
static void note_size(const struct model *model, int slot)
{
    struct sizes *sizes = &model->set->sizes[slot];
    int octave = octave_of(model->work);
    const struct model *holder = atomic_load(&sizes->models[octave]);
    unsigned count = timing_count(&model->histories[slot].per_work);
    if (holder == model || (holder && count < SETTLED_SAMPLES &&
                            count < timing_count(&holder->histories[slot].per_work)))
        return;
    atomic_store(&sizes->models[octave], model);
    if (!holder)
        atomic_fetch_or(&sizes->present, (uint64_t)1 << octave);
}

/* A shape with samples comes before any that has only saved timings. */
static void note_largest(const struct model *model, covey_kind kind)
{
    _Atomic(const struct model *) *place = &model->set->largest[side_of(kind)];
    const struct model *largest = atomic_load(place);
    if (largest == model)
        return;
    if (!largest || largest->work < model->work ||
        (has_samples(model, kind) && !has_samples(largest, kind)))
        atomic_store(place, model);
}

void model_set_restore(struct model_set *set, covey_kind kind, int implementation,
                       struct saved_timing saved)
{
    struct model *model = find_or_create(set, saved.shape, saved.bytes, saved.work);
    if (model == set->fallback)
        return;
    int slot = model_slot(set, kind, implementation);
    model->histories[slot].saved_per_work = saved.seconds / saved.work;
    note_size(model, slot);
    note_largest(model, kind);
}

/* Interference only lengthens a sample: one short sample is proof, but it takes two long ones. */
static bool refutes_saved(const struct history *history, double work)
{
    unsigned count = timing_count(&history->per_work);
    if (history->saved_per_work == 0 || count == 0)
        return false;
    double saved = history->saved_per_work * work;
    double seen = timing_estimate(&history->per_work) * work;
    return fabs(seen - saved) >= REFUTING_SECONDS &&
           (saved > REFUTING_FACTOR * seen || (count > 1 && seen > REFUTING_FACTOR * saved));
}

/* A slower implementation runs so seldom that its median would take very long to follow. */
static bool has_overtaken(const struct model *model, covey_kind kind, int slot, double rate)
{
    double own = timing_estimate(&model->histories[slot].per_work);
    if (rate >= own / 2)
        return false;
    double least = least_per_work(model, kind);
    return least < own && rate < least;
}

bool model_record(struct model *model, covey_kind kind, int implementation, double work,
                  double seconds)
{
    int slot = model_slot(model->set, kind, implementation);
    struct history *history = &model->histories[slot];
    if (has_overtaken(model, kind, slot, seconds / work))
        timing_restart(&history->per_work, seconds / work);
    else
        timing_add(&history->per_work, seconds / work);
    note_size(model, slot);
    note_largest(model, kind);
    return refutes_saved(history, work) && !atomic_load(&model->set->is_refuted) &&
           !atomic_exchange(&model->set->is_refuted, true);
}
