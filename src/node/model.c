/* A prediction comes from the first of: this shape's history; a larger shape's, or a long enough
 * smaller one's; nominal speeds. Nothing is ever run merely to calibrate, since one large task on a
 * CPU can outlast a whole job on a GPU. */
#include "node/model.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

enum { CPU, GPU };
enum { MOST_SHAPES = 4096, SHORT_TASK_SAMPLING = 64, EXCUSED_LAUNCHES = 8 };

/* On the slow side for a core and the fast side for a GPU: the cheaper mistake. */
static const struct {
    double overhead;
    double flops;
    double bytes;
    double always_timed; /* From this length, timing a task costs about 1% of it. */
} nominal[2] = {{1e-7, 2e10, 1e10, 1e-5}, {1e-5, 2e13, 1e12, 2e-4}};

static const double GPU_ADVANTAGE = 1000;      /* Over one core, at most. */
static const double SHORTEST_REFERENCE = 1e-4; /* Below this, fixed costs hide the rate. */
static const double SLOW_LAUNCH = 5e-4;

static int side_of(covey_kind kind)
{
    return kind == COVEY_KIND_GPU ? GPU : CPU;
}

static struct model *create(struct model_set *set, uint64_t shape)
{
    struct model *model = set->shapes.count < MOST_SHAPES ? calloc(1, sizeof *model) : NULL;
    if (model && map_add(&set->shapes, shape, model))
        return model;
    free(model);
    return NULL;
}

struct model *model_find(struct model_set *set, uint64_t shape, double bytes, double work)
{
    if (set->latest && set->latest->shape == shape)
        return set->latest;
    struct model *model = map_find(&set->shapes, shape);
    if (!model) {
        model = create(set, shape);
        model = model ? model : &set->overflow;
    }
    if (!model->set) {
        model->set = set;
        model->shape = shape;
        model->bytes = bytes;
        model->work = work;
    }
    set->latest = model;
    return model;
}

void model_set_free(struct model_set *set)
{
    map_free(&set->shapes, free);
}

static double from_history(const struct model *model, int side, double work)
{
    double rate = timing_estimate(&model->per_work[side]);
    if (rate > 0)
        return rate * work;
    const struct model *largest = atomic_load(&model->set->largest[side]);
    if (!largest)
        return UNKNOWN_SECONDS;
    rate = timing_estimate(&largest->per_work[side]);
    double seconds = rate * largest->work;
    if (work <= largest->work)
        return fmax(rate * work, fmin(seconds, nominal[side].overhead));
    return model->set->work_is_flops && seconds >= SHORTEST_REFERENCE ? rate * work
                                                                      : UNKNOWN_SECONDS;
}

static double from_nominal_speed(const struct model *model, int side, double work)
{
    double flops = model->set->work_is_flops ? work : 0;
    return nominal[side].overhead +
           fmax(flops / nominal[side].flops, model->bytes / nominal[side].bytes);
}

double model_predict(const struct model *model, covey_kind kind, double work)
{
    int side = side_of(kind);
    double seconds = from_history(model, side, work);
    if (seconds >= 0)
        return seconds;
    double on_gpu = side == CPU ? from_history(model, GPU, work) : UNKNOWN_SECONDS;
    if (on_gpu >= 0)
        return fmax(from_nominal_speed(model, CPU, work),
                    GPU_ADVANTAGE * (on_gpu - nominal[GPU].overhead));
    return model->set->work_is_flops ? from_nominal_speed(model, side, work) : UNKNOWN_SECONDS;
}

struct model_rate model_set_rate(const struct model_set *set, covey_kind kind)
{
    const struct model *largest = atomic_load(&set->largest[side_of(kind)]);
    if (!largest)
        return (struct model_rate){0};
    return (struct model_rate){largest->shape, timing_estimate(&largest->per_work[side_of(kind)])};
}

double model_apply_rate(const struct model *model, struct model_rate rate, double work)
{
    bool applies = rate.per_work > 0 && (model->set->work_is_flops || rate.shape == model->shape);
    return applies ? rate.per_work * work : UNKNOWN_SECONDS;
}

bool model_wants_sample(const struct model *model, covey_kind kind, double work, uint64_t serial)
{
    int side = side_of(kind);
    const struct timing *timing = &model->per_work[side];
    /* Hashed, or kernels that take turns would never all be sampled. */
    return !timing_is_mature(timing) ||
           timing_estimate(timing) * work >= nominal[side].always_timed ||
           hash_add(0, serial) % SHORT_TASK_SAMPLING == 0;
}

void model_record(struct model *model, covey_kind kind, double work, double seconds)
{
    int side = side_of(kind);
    timing_add(&model->per_work[side], seconds / work);
    const struct model *largest = atomic_load(&model->set->largest[side]);
    if ((!largest || largest->work < model->work) && timing_estimate(&model->per_work[side]) > 0)
        atomic_store(&model->set->largest[side], model);
}

bool model_excuses_launch(struct model *model, double host_seconds)
{
    if (host_seconds < SLOW_LAUNCH || atomic_load(&model->slow_launches) >= EXCUSED_LAUNCHES)
        return false;
    atomic_fetch_add(&model->slow_launches, 1);
    return true;
}
