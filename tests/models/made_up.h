/* One kernel's models, fed with made-up times. Each amount of work has a shape of its own. */
#ifndef TESTS_MODELS_MADE_UP_H
#define TESTS_MODELS_MADE_UP_H

#include "base/check.h"
#include "node/model.h"

/* It starts with one implementation of each kind, and no work function. */
#define MODEL_TEST(function) cmocka_unit_test_setup_teardown(function, open_plain, forget)
int open_plain(void **state);
int forget(void **state);

extern struct model_set models;

void reopen(int implementations, bool work_is_flops);
struct model *model_of(double work);

/* Gives the first implementation all the samples that it keeps. */
void record(covey_kind kind, double work, double seconds);

/* As if an earlier run had saved this for a CPU. */
void restore(int implementation, double work, double seconds);

double predict(covey_kind kind, double work);

#endif
