/* The test device's functions from files. Any readable file holds those of `test_loader`. */
#ifndef TESTS_RUNTIME_TEST_LOADER_H
#define TESTS_RUNTIME_TEST_LOADER_H

#include "node/device.h"

#include <stdatomic.h>

struct test_function {
    const char *name;
    covey_function *body; /* Its arguments are the parameters, laid out as a struct. */
    size_t sizes[8];      /* Of its parameters, and then 0. */
};

extern struct test_loader {
    const struct test_function *functions; /* The last has no name. */
    atomic_int loaded;
    covey_geometry geometry; /* Of the latest launch. */
} test_loader;

/* For the driver's table. */
covey_status test_loader_load(const char *file, const char *name, struct device_function *function);
void test_loader_unload(struct device_function *function);
covey_status test_loader_launch(void *stream, const struct device_function *function,
                                const covey_geometry *geometry, void **values);

#endif
