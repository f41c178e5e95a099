/* Chooses a file's format, and applies the limits that the formats share. */
#include "matrix/reader.h"
#include "matrix/market.h"
#include "matrix/npy.h"

#include <limits.h>
#include <math.h>

/* Found now, a short file with the header of a large array costs neither memory nor time. */
static outcome check_room(const struct reader *reader)
{
    size_t bytes = reader->input.known_size;
    if (!reader->market.is_coordinate && bytes && reader->market.entries > bytes)
        return BAD_INPUT(&reader->input, "truncated: %zu bytes cannot hold %zu entries", bytes,
                         reader->market.entries);
    return OUTCOME_OK;
}

outcome reader_open(struct reader *reader, const char *name)
{
    *reader = (struct reader){0};
    outcome result = input_open(&reader->input, name);
    if (!result)
        result = input_starts_with(&reader->input, NPY_MAGIC, &reader->is_npy);
    if (result)
        return result;
    if (reader->is_npy)
        return npy_read_header(reader);
    result = market_read_header(reader);
    return result ? result : check_room(reader);
}

outcome reader_read(struct reader *reader, const struct sink *sink)
{
    return reader->is_npy ? npy_read_values(reader, sink) : market_read_values(reader, sink);
}

void reader_close(struct reader *reader)
{
    input_close(&reader->input);
}

const char *sink_objection(const struct sink *sink, double value)
{
    if (!isfinite(value))
        return "is not a finite number";
    return fabs(value) > sink->largest ? "is too large for this precision" : NULL;
}

outcome reader_set_shape(struct reader *reader, size_t rows, size_t columns)
{
    if (rows < 1 || columns < 1 || rows > INT_MAX || columns > INT_MAX)
        return BAD_INPUT(&reader->input, "the matrix is %zu x %zu, but each side must be 1 to %d",
                         rows, columns, INT_MAX);
    reader->rows = rows;
    reader->columns = columns;
    return OUTCOME_OK;
}
