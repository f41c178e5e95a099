/* Printing what a rank's pending tasks wait for, on a signal. */
#ifndef COVEY_SRC_DUMP_H
#define COVEY_SRC_DUMP_H

#include "runtime.h"

/* Takes the signal that node.dump_signal names, unless the program has a use for it. */
void dump_open(covey_runtime *runtime);
void dump_close(covey_runtime *runtime);

/* For one thread at a time. */
void dump_if_signalled(covey_runtime *runtime);

#endif
