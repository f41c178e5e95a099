/* Status texts, the per-thread error message, and option structs of any size. */
#include "base/status.h"
#include "base/reserve.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* No option struct will grow this far, so a larger size is an uninitialised field. */
enum { LARGEST_OPTIONS = 4096 };

static _Thread_local char message[MESSAGE_CAPACITY];

const char *covey_status_text(covey_status status)
{
    static const char *const texts[] = {[COVEY_OK] = "success",
                                        [COVEY_ERROR_ARGUMENT] = "invalid argument",
                                        [COVEY_ERROR_STATE] = "call not allowed now",
                                        [COVEY_ERROR_SETTING] = "invalid setting",
                                        [COVEY_ERROR_MEMORY] = "out of memory",
                                        [COVEY_ERROR_SYSTEM] = "system error",
                                        [COVEY_ERROR_DEVICE] = "device error",
                                        [COVEY_ERROR_TASK] = "a task failed",
                                        [COVEY_ERROR_DISAGREEMENT] = "ranks disagree"};
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

const char *covey_error(void)
{
    return message;
}

void set_error(const char *format, ...)
{
    /* After a failed allocation, MPI's next one would fail too. */
    if (errno == ENOMEM)
        reserve_check();
    char text[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void warn(const char *format, ...)
{
    char text[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "covey: warning: %s\n", text);
}

covey_status read_options(void *copy, size_t size, const void *given, const char *type)
{
    memset(copy, 0, size);
    if (!given)
        return COVEY_OK;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t) || given_size > LARGEST_OPTIONS)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s.size is %zu: set it to sizeof(%s)", type, given_size,
                    type);
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return FAIL(COVEY_ERROR_ARGUMENT, "%s sets a field that this release of Covey lacks",
                        type);
    memcpy(copy, given, given_size < size ? given_size : size);
    return COVEY_OK;
}

covey_status write_result(void *given, const void *result, size_t size, const char *type)
{
    size_t room;
    memcpy(&room, given, sizeof room);
    if (room < sizeof room || room > LARGEST_OPTIONS)
        return FAIL(COVEY_ERROR_ARGUMENT, "%s.size is %zu: set it to sizeof(%s)", type, room, type);
    memcpy((char *)given + sizeof room, (const char *)result + sizeof room,
           (room < size ? room : size) - sizeof room);
    return COVEY_OK;
}
