/* One file with a part from each rank, which appears whole or not at all. */
#ifndef COVEY_SRC_TRACE_FILE_H
#define COVEY_SRC_TRACE_FILE_H

#include <covey/status.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

struct trace_format {
    const char *setting;
    const char *noun;
    const char *mark; /* How such a file begins. */
    /* The first and the last are called on rank 0. The second returns false if memory ran out. */
    void (*write_head)(FILE *out, const void *context);
    bool (*write_part)(FILE *out, const void *context);
    void (*write_tail)(FILE *out);
};

/* Makes the path absolute. Fails unless the file can be written, and would replace only one of its
 * kind or an empty one. */
covey_status trace_file_choose(const struct trace_format *format, const char *path,
                               char chosen[PATH_MAX]);

/* Whether two chosen paths lead to one file, which need not exist yet. */
bool trace_file_is_same(const char *first, const char *second);

/* Collective, and returns the same on every rank. Only rank 0's `path` counts. */
covey_status trace_file_write(const struct trace_format *format, const char *path, MPI_Comm comm,
                              const void *context);

#endif
