/* What the tests of predictions and of choices share. */
#include "models/made_up.h"

enum { BYTES = 1000 };

struct model_set models;

int open_plain(void **state)
{
    (void)state;
    reopen(1, false);
    return 0;
}

int forget(void **state)
{
    (void)state;
    model_set_free(&models);
    models = (struct model_set){0};
    return 0;
}

void reopen(int implementations, bool work_is_flops)
{
    forget(NULL);
    assert_true(model_set_open(&models, (int[]){implementations, implementations}, work_is_flops));
}

struct model *model_of(double work)
{
    return model_find(&models, (uint64_t)work, BYTES, work);
}

void record(covey_kind kind, double work, double seconds)
{
    for (int i = 0; i < TIMING_SAMPLES; i++)
        model_record(model_of(work), kind, 0, work, seconds);
}

void restore(int implementation, double work, double seconds)
{
    model_set_restore(&models, COVEY_KIND_CPU, implementation,
                      (struct saved_timing){(uint64_t)work, BYTES, work, seconds});
}

double predict(covey_kind kind, double work)
{
    return model_predict(model_of(work), kind, work);
}
