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

/* For a kernel's `cuda` function: runs `body` on a copy of the call when the stream gets there.
 * A body that returns TEST_DEVICE_BUSY is called again later, and may change its arguments. */
int test_device_launch(const covey_call *call, covey_function *body);
enum { TEST_DEVICE_BUSY = -1000 };

/* In groups of 8 with 4 to spare, or else of 2. */
enum { TEST_DEVICE_SMS = 36 };

/* While so many streams wait at closed gates, no other runs. */
enum { TEST_DEVICE_CONNECTIONS = 8 };

/* A bit for each SM that the stream may use. */
uint64_t test_device_sms(const void *stream);

/* A stream of the program's own, on device 0. It is destroyed after the runtime has closed. */
void *test_device_create_stream(void);
void test_device_destroy_stream(void *handle);

/* Waits until no stream has a gate ahead of it, as a first cuBLAS call does. Freeing does too, and
 * meanwhile keeps marks from being created. */
void test_device_pass_gates(void);

/* For such a body: moves the device's clock on, as if it had taken this long. */
void test_device_spend(double seconds);

/* Until they are set again, they offer only level 1. */
void test_devices_remove_gates(void);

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
