/* NumPy's .npy format. Read it through reader.h. */
#ifndef APPS_MATRIX_NPY_H
#define APPS_MATRIX_NPY_H

#include "common/output.h"
#include "matrix/reader.h"

#define NPY_MAGIC "\x93NUMPY"

outcome npy_read_header(struct reader *reader);
outcome npy_read_values(struct reader *reader, const struct sink *sink);

/* Follow it with this machine's floats or doubles, column by column. */
void npy_write_header(struct output *output, size_t rows, size_t columns, size_t element_size);

#endif
