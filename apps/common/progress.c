/* Shows progress on the controlling terminal: under mpirun, standard error is a pipe. */
#include "common/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

static const char erase_line[] = "\r\033[K";

static FILE *terminal;

void progress_open(void)
{
    FILE *file = isatty(STDOUT_FILENO) ? fopen("/dev/tty", "we") : NULL;
    if (!file)
        return;
    /* A rank is a background process, which writing would stop under `stty tostop`. */
    struct termios modes;
    if (tcgetattr(fileno(file), &modes) == 0 && !(modes.c_lflag & TOSTOP))
        terminal = file;
    else
        fclose(file);
}

void progress_show(const char *format, ...)
{
    if (!terminal)
        return;
    /* A line that wraps could not be erased. */
    char text[72];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(terminal, "%s%s...\r", erase_line, text);
    fflush(terminal);
}

void progress_close(void)
{
    if (!terminal)
        return;
    fputs(erase_line, terminal);
    fclose(terminal);
    terminal = NULL;
}
