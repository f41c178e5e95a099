/* Moving a distributed matrix from and to a file. All calls are collective, and no rank ever holds
 * much more than its share. */
#ifndef APPS_MATRIX_FILES_H
#define APPS_MATRIX_FILES_H

#include "matrix/matrix.h"
#include "matrix/reader.h"

/* reader_open on every rank. Call reader_close even if it fails. */
outcome matrix_open(struct reader *reader, const char *name);

/* Each rank reads the file and keeps its own elements. The shapes must be the same. */
outcome matrix_load(const struct matrix *matrix, struct reader *reader);

/* The same for a square matrix, and gives its transpose to another of the same layout. */
outcome matrix_load_both_ways(const struct matrix *matrix, const struct matrix *transpose,
                              struct reader *reader);

/* Whether matrix_save could create the file. */
outcome matrix_can_save(const char *name);

/* Rank 0 writes a .npy file, which appears whole or not at all. */
outcome matrix_save(const struct matrix *matrix, const char *name);

#endif
