/* Reads and writes .npy files of two dimensions that hold float32 or float64. */
#include "matrix/npy.h"
#include "common/arithmetic.h"

#include <ctype.h>
#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_SIZE = sizeof NPY_MAGIC - 1,
    LONGEST_HEADER = 1 << 16,
    PANEL_VALUES = 1 << 19,
};

static outcome header_bytes(struct input *input, size_t wanted, const unsigned char **bytes)
{
    const char *found = NULL;
    size_t count = 0;
    outcome result = input_bytes(input, wanted, &found, &count);
    if (!result && count < wanted)
        return BAD_INPUT(input, "truncated: the file ends inside its .npy header");
    *bytes = (const unsigned char *)found;
    return result;
}

/* Reads up to the header's dictionary. Gives its length, and where the values begin. */
static outcome read_preamble(struct input *input, size_t *length, size_t *offset)
{
    const unsigned char *bytes = NULL;
    outcome result = header_bytes(input, MAGIC_SIZE + 2, &bytes);
    if (result)
        return result;
    int version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return BAD_INPUT(input, ".npy version %d is not supported, only 1 to 3", version);
    size_t width = version == 1 ? 2 : 4;
    result = header_bytes(input, width, &bytes);
    if (result)
        return result;
    *length = 0;
    for (size_t i = 0; i < width; i++)
        *length |= (size_t)bytes[i] << (8 * i);
    *offset = MAGIC_SIZE + 2 + width + *length;
    if (*length > LONGEST_HEADER)
        return BAD_INPUT(input, "the .npy header claims to be %zu bytes long", *length);
    return OUTCOME_OK;
}

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_quote(char character)
{
    return character == '\'' || character == '"';
}

/* Where the value of a key begins in a Python dictionary; an empty string if it is missing. */
static const char *find_value(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    if (!found || !is_quote(found[strlen(key)]))
        return "";
    const char *colon = skip_blanks(found + strlen(key) + 1);
    return *colon == ':' ? skip_blanks(colon + 1) : "";
}

static outcome malformed(const struct reader *reader, const char *key)
{
    return BAD_INPUT(&reader->input, "the .npy header has no valid '%s'", key);
}

static outcome parse_type(struct reader *reader, const char *value)
{
    if (*value == '[')
        return BAD_INPUT(&reader->input, "structured arrays are not supported; save the matrix as "
                                         "float32 or float64");
    if (!is_quote(*value))
        return malformed(reader, "descr");
    const char *type = value + 1;
    size_t length = strcspn(type, "'\"");
    if (length != 3 || !strchr("<>", type[0]) || type[1] != 'f' || !strchr("48", type[2]))
        return BAD_INPUT(&reader->input,
                         "dtype '%.*s' is not supported; save the matrix as float32 or float64",
                         (int)smaller(length, 16), type);
    reader->npy.is_big_endian = type[0] == '>';
    reader->npy.element_size = type[2] == '4' ? sizeof(float) : sizeof(double);
    return OUTCOME_OK;
}

static outcome parse_order(struct reader *reader, const char *value)
{
    reader->npy.is_fortran_order = strncmp(value, "True", strlen("True")) == 0;
    if (!reader->npy.is_fortran_order && strncmp(value, "False", strlen("False")) != 0)
        return malformed(reader, "fortran_order");
    return OUTCOME_OK;
}

static outcome parse_shape(struct reader *reader, const char *value)
{
    if (*value != '(')
        return malformed(reader, "shape");
    size_t sides[2] = {0};
    size_t count = 0;
    for (value = skip_blanks(value + 1); isdigit((unsigned char)*value); count++) {
        char *end = NULL;
        sides[smaller(count, 1)] = strtoull(value, &end, 10);
        /* Python 2 wrote long integers with an L. */
        value = skip_blanks(end + (*end == 'L'));
        value = skip_blanks(value + (*value == ','));
    }
    if (*value != ')')
        return malformed(reader, "shape");
    if (count != 2)
        return BAD_INPUT(&reader->input, "the array has %zu dimension%s, but a matrix needs 2",
                         count, count == 1 ? "" : "s");
    return reader_set_shape(reader, sides[0], sides[1]);
}

static outcome truncated(const struct reader *reader, size_t values)
{
    return BAD_INPUT(&reader->input, "truncated: the file ends after %zu of %zu x %zu values",
                     values, reader->rows, reader->columns);
}

outcome npy_read_header(struct reader *reader)
{
    size_t length = 0;
    size_t offset = 0;
    const unsigned char *bytes = NULL;
    outcome result = read_preamble(&reader->input, &length, &offset);
    if (!result)
        result = header_bytes(&reader->input, length, &bytes);
    if (result)
        return result;
    char *dictionary = strndup((const char *)bytes, length);
    if (!dictionary)
        return OUT_OF_MEMORY();
    result = parse_type(reader, find_value(dictionary, "descr"));
    if (!result)
        result = parse_order(reader, find_value(dictionary, "fortran_order"));
    if (!result)
        result = parse_shape(reader, find_value(dictionary, "shape"));
    free(dictionary);
    if (result || reader->input.known_size == 0)
        return result;

    /* Found now, a short file costs neither memory nor time. */
    size_t values = (reader->input.known_size - offset) / reader->npy.element_size;
    return values < reader->rows * reader->columns ? truncated(reader, values) : OUTCOME_OK;
}

static double decode(const struct npy_header *header, const char *bytes)
{
    if (header->element_size == sizeof(float)) {
        union {
            uint32_t bits;
            float value;
        } narrow;
        memcpy(&narrow, bytes, sizeof narrow);
        narrow.bits = header->is_big_endian ? be32toh(narrow.bits) : le32toh(narrow.bits);
        return narrow.value;
    }
    union {
        uint64_t bits;
        double value;
    } wide;
    memcpy(&wide, bytes, sizeof wide);
    wide.bits = header->is_big_endian ? be64toh(wide.bits) : le64toh(wide.bits);
    return wide.value;
}

/* The panel that starts at the file's value number `position`: several whole lines, or part of a
 * long one. A line is a row in C order and a column in Fortran order. */
static struct panel panel_at(const struct reader *reader, size_t position)
{
    bool by_columns = reader->npy.is_fortran_order;
    size_t line_count = by_columns ? reader->columns : reader->rows;
    size_t line_length = by_columns ? reader->rows : reader->columns;
    size_t line = position / line_length;
    size_t start = position % line_length;
    size_t length = smaller(line_length - start, PANEL_VALUES);
    size_t lines = smaller(line_count - line, larger(PANEL_VALUES / line_length, 1));
    if (by_columns)
        return (struct panel){start, line, length, lines, 1, length, NULL};
    return (struct panel){line, start, lines, length, length, 1, NULL};
}

static outcome read_panel(struct reader *reader, const struct sink *sink, size_t position,
                          size_t count, double *values)
{
    size_t element_size = reader->npy.element_size;
    const char *bytes = NULL;
    size_t found = 0;
    outcome result = input_bytes(&reader->input, count * element_size, &bytes, &found);
    if (result)
        return result;
    if (found < count * element_size)
        return truncated(reader, position + found / element_size);
    for (size_t i = 0; i < count; i++) {
        values[i] = decode(&reader->npy, bytes + i * element_size);
        const char *objection = sink_objection(sink, values[i]);
        if (objection) {
            struct panel place = panel_at(reader, position + i);
            return BAD_INPUT(&reader->input, "element [%zu, %zu], %g, %s", place.row, place.column,
                             values[i], objection);
        }
    }
    return OUTCOME_OK;
}

static outcome expect_end(struct reader *reader)
{
    const char *bytes = NULL;
    size_t found = 0;
    outcome result = input_bytes(&reader->input, 1, &bytes, &found);
    if (!result && found > 0)
        return BAD_INPUT(&reader->input, "more data than the %zu x %zu values of the header",
                         reader->rows, reader->columns);
    return result;
}

outcome npy_read_values(struct reader *reader, const struct sink *sink)
{
    double *values = malloc(PANEL_VALUES * sizeof *values);
    if (!values)
        return OUT_OF_MEMORY();
    outcome result = OUTCOME_OK;
    for (size_t position = 0; position < reader->rows * reader->columns && !result;) {
        struct panel panel = panel_at(reader, position);
        panel.values = values;
        result = read_panel(reader, sink, position, panel.rows * panel.columns, values);
        if (!result)
            sink->add(&panel, sink->context);
        position += panel.rows * panel.columns;
    }
    free(values);
    return result ? result : expect_end(reader);
}

void npy_write_header(struct output *output, size_t rows, size_t columns, size_t element_size)
{
    /* Version 1.0, padded so that the values start at a multiple of 64 bytes. */
    enum { HEADER_SIZE = 128, LENGTH = HEADER_SIZE - MAGIC_SIZE - 4 };
    const unsigned char version_and_length[] = {1, 0, LENGTH, 0};
    char dictionary[LENGTH];
    int used = snprintf(dictionary, sizeof dictionary,
                        "{'descr': '%cf%zu', 'fortran_order': True, 'shape': (%zu, %zu), }",
                        BYTE_ORDER == BIG_ENDIAN ? '>' : '<', element_size, rows, columns);
    memset(dictionary + used, ' ', (size_t)(LENGTH - used));
    dictionary[LENGTH - 1] = '\n';
    output_write(output, NPY_MAGIC, MAGIC_SIZE);
    output_write(output, version_and_length, sizeof version_and_length);
    output_write(output, dictionary, sizeof dictionary);
}
