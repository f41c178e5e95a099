/* Hands inputs to readers that want a file, and checks their refusals. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_fail(const char *condition, const char *file, int line)
{
    printf("%s:%d: failed: %s\n", file, line, condition);
    fflush(stdout);
    abort();
}

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static int file;
    static char name[32];
    if (!name[0]) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(name, sizeof name, "/proc/self/fd/%d", file);
    }
    REQUIRE(ftruncate(file, (off_t)size) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
    return name;
}

void require_blame(const char *message, const char *name)
{
    if (strncmp(message, name, strlen(name)) != 0)
        fuzz_fail(message, name, 0);
}

void require_answer(outcome result, const char *name)
{
    REQUIRE(result == OUTCOME_OK || result == OUTCOME_USAGE);
    if (result)
        require_blame(failure_message(), name);
    failure_forget();
}
