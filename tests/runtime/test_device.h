/* A device with its own memory, whose streams run late and in any order that their marks allow.
 * Open a runtime on it with runtime_open. */
#ifndef TESTS_RUNTIME_TEST_DEVICE_H
#define TESTS_RUNTIME_TEST_DEVICE_H

#include "node/device.h"

extern const struct device_driver test_driver;

struct test_devices {
    int count;
    int identity; /* Ranks that give the same number share their devices. */
    size_t bytes; /* Of each. */
    uint64_t seed;
};

/* While no runtime is open on them. It also mends and resumes them. */
void test_devices_set(struct test_devices devices);

/* For a kernel's `cuda` function: runs `body` on a copy of the call when the stream gets there. */
int test_device_launch(const covey_call *call, covey_function *body);

/* For such a body: moves the device's clock on, as if it had taken this long. */
void test_device_spend(double seconds);

/* While paused, no kernel runs, and so nothing behind one does. */
void test_devices_pause(bool is_paused);

/* From now on every poll fails, as after a fault in a kernel. */
void test_devices_break(void);

/* The ordinal of the device whose memory this is, or -1. */
int test_device_of(const void *ptr);

/* Of all devices together: the bytes allocated now, and the most there have been. */
size_t test_devices_allocated(void);
size_t test_devices_peak(void);

#endif
