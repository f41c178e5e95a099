/* Warns of a threaded BLAS, whose threads would take the workers' cores and halve their speed. */
#ifndef COVEY_BLAS_H
#define COVEY_BLAS_H

#include "base/settings.h"

/* At most once for each process. */
void blas_warn_if_threaded(const struct settings *settings);

#endif
