/* Keeps the first failure's message until the program prints it. */
#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>

static char message[FAILURE_CAPACITY];

void failure_note(const char *format, ...)
{
    if (message[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

const char *failure_message(void)
{
    return message;
}

void failure_forget(void)
{
    message[0] = '\0';
}
