/* The Matrix Market format, behind reader.h. */
#ifndef APPS_MATRIX_MARKET_H
#define APPS_MATRIX_MARKET_H

#include "matrix/reader.h"

outcome market_read_header(struct reader *reader);
outcome market_read_values(struct reader *reader, const struct sink *sink);

#endif
