/* One line on the terminal that says what the program is doing. */
#ifndef APPS_COMMON_PROGRESS_H
#define APPS_COMMON_PROGRESS_H

/* Until this is called, and wherever there is no terminal, progress_show does nothing. */
void progress_open(void);

__attribute__((format(printf, 1, 2))) void progress_show(const char *format, ...);

/* Erases the line for good. Call it before printing anything else. */
void progress_close(void);

#endif
