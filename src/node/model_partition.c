/* Sets and models are chained to their siblings, which are added at the front and never removed. */
#include "node/model_partition.h"

#include <stdlib.h>

struct model_set *model_set_of_partition(struct model_set *whole, int sms)
{
    struct model_set *set = whole->sibling;
    while (set && set->sms != sms)
        set = set->sibling;
    if (set)
        return set;
    set = malloc(sizeof *set);
    if (!set)
        return NULL;
    if (!model_set_open(set, whole->counts, whole->work_is_flops)) {
        model_set_free(set);
        free(set);
        return NULL;
    }
    set->sms = sms;
    set->sibling = whole->sibling;
    whole->sibling = set;
    return set;
}

void model_add_partitions(struct model *whole, const int *sizes, int count)
{
    for (; whole->sibling_count < count; whole->sibling_count++) {
        struct model_set *set = model_set_of_partition(whole->set, sizes[whole->sibling_count]);
        struct model *model = set ? model_find(set, whole->shape, whole->bytes, whole->work) : NULL;
        /* A model that stands for several shapes cannot be in several chains. */
        if (!model || model == set->fallback || model->shape != whole->shape || model->is_sibling)
            continue;
        model->is_sibling = true;
        atomic_store(&model->sibling, atomic_load(&whole->sibling));
        atomic_store(&whole->sibling, model);
    }
}

struct model *model_of_partition(const struct model *whole, int sms)
{
    struct model *model = atomic_load(&whole->sibling);
    while (model && model->set->sms != sms)
        model = atomic_load(&model->sibling);
    return model;
}

static bool is_timed(const struct model *model)
{
    return atomic_load(&model->set->largest[SIDE_GPU]) != NULL;
}

double model_predict_partition(const struct model *whole, int sms, int all_sms, double work)
{
    const struct model *nearest = whole;
    int nearest_sms = all_sms;
    for (const struct model *model = atomic_load(&whole->sibling); model;
         model = atomic_load(&model->sibling)) {
        if (is_timed(model) &&
            (!is_timed(nearest) || abs(model->set->sms - sms) <= abs(nearest_sms - sms))) {
            nearest = model;
            nearest_sms = model->set->sms;
        }
    }
    double seconds = model_predict(nearest, COVEY_KIND_GPU, work);
    return seconds < 0 ? seconds : seconds * nearest_sms / sms;
}
