/* The process between the tuner and one run of the command, which leaves none of it behind. */
#ifndef TOOLS_TUNE_KEEPER_H
#define TOOLS_TUNE_KEEPER_H

#include <sys/types.h>

/* As in a shell. */
enum { EXIT_NOT_STARTED = 127 };

/* Ends the calling process, without a core dump. */
_Noreturn void end_by_signal(int number);

/* For a process that `tuner` has just forked, with SIGTERM and SIGCHLD blocked. It runs the command
 * and ends as that did. SIGTERM, or the tuner's death, stops the run within `grace` seconds. */
_Noreturn void keeper_run(char *const *command, pid_t tuner, double grace);

#endif
