/* Setting the calling thread's error message, and reading and filling users' sized structs. */
#ifndef COVEY_BASE_STATUS_H
#define COVEY_BASE_STATUS_H

#include <covey/status.h>

enum { MESSAGE_CAPACITY = 512 };

/* Sets what covey_error returns. The arguments may include covey_error() itself. */
void set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields `status`. A macro, so that analysers see which status comes back. */
#define FAIL(status, ...) (set_error(__VA_ARGS__), (status))

/* One line on standard error. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Copies an option struct from a program built against any release into this release's, `size`
 * bytes at `copy`. NULL gives all defaults. `type` names the struct in errors. */
covey_status read_options(void *copy, size_t size, const void *given, const char *type);

/* The reverse: fills in as much of a program's struct as its size has room for. */
covey_status write_result(void *given, const void *result, size_t size, const char *type);

#endif
