/* Parses Matrix Market files: coordinate or array, with real, integer or no values. */
#include "matrix/market.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_WORDS = 5 };

/* A line cut at blanks. `count` goes on beyond the words that are kept, and is 0 at the end. */
struct words {
    char *at[MOST_WORDS];
    size_t count;
};

/* An entry, counted from 0. */
struct entry {
    size_t row;
    size_t column;
    double value;
};

static outcome next_words(struct input *input, struct words *words)
{
    static const char blanks[] = " \t\f\v";
    *words = (struct words){0};
    while (words->count == 0) {
        char *line = NULL;
        outcome result = input_line(input, &line);
        if (result || !line)
            return result;
        char *rest = NULL;
        for (char *word = strtok_r(line, blanks, &rest); word; word = strtok_r(NULL, blanks, &rest))
            if (words->count++ < MOST_WORDS)
                words->at[words->count - 1] = word;
    }
    return OUTCOME_OK;
}

static outcome next_data(struct input *input, struct words *words)
{
    outcome result = next_words(input, words);
    while (!result && words->count > 0 && words->at[0][0] == '%')
        result = next_words(input, words);
    return result;
}

static bool is(const char *word, const char *keyword)
{
    return strcasecmp(word, keyword) == 0;
}

static outcome parse_field(struct reader *reader, const char *field)
{
    reader->market.is_pattern = is(field, "pattern");
    if (is(field, "complex"))
        return BAD_INPUT(&reader->input, "complex matrices are not supported");
    if (reader->market.is_pattern && !reader->market.is_coordinate)
        return BAD_INPUT(&reader->input, "a pattern matrix must be in coordinate format");
    if (!reader->market.is_pattern && !is(field, "real") && !is(field, "double") &&
        !is(field, "integer") && !is(field, "unsigned-integer"))
        return BAD_INPUT(&reader->input, "expected real, integer or pattern, not '%.40s'", field);
    return OUTCOME_OK;
}

static outcome parse_symmetry(struct reader *reader, const char *symmetry)
{
    if (is(symmetry, "symmetric"))
        reader->market.symmetry = SYMMETRY_SYMMETRIC;
    else if (is(symmetry, "skew-symmetric"))
        reader->market.symmetry = SYMMETRY_SKEW;
    else if (!is(symmetry, "general"))
        return BAD_INPUT(&reader->input,
                         "expected general, symmetric or skew-symmetric, not '%.40s'", symmetry);
    return OUTCOME_OK;
}

static outcome read_banner(struct reader *reader)
{
    struct input *input = &reader->input;
    struct words words;
    outcome result = next_words(input, &words);
    if (result)
        return result;
    if (words.count == 0)
        return BAD_INPUT(input, "the file is empty");
    /* Writers that pass the banner through printf lose one percent sign. */
    bool is_banner = is(words.at[0], "%%MatrixMarket") || is(words.at[0], "%MatrixMarket");
    if (!is_banner && !strcasestr(words.at[0], "MatrixMarket"))
        return BAD_INPUT(input, "neither a .npy file nor Matrix Market, whose first line "
                                "begins with %%%%MatrixMarket");
    if (!is_banner || words.count != 5 || !is(words.at[1], "matrix"))
        return BAD_INPUT(
            input, "expected '%%%%MatrixMarket matrix FORMAT FIELD SYMMETRY', with plain spaces");
    reader->market.is_coordinate = is(words.at[2], "coordinate");
    if (!reader->market.is_coordinate && !is(words.at[2], "array"))
        return BAD_INPUT(input, "expected coordinate or array, not '%.40s'", words.at[2]);
    result = parse_field(reader, words.at[3]);
    return result ? result : parse_symmetry(reader, words.at[4]);
}

static bool parse_whole(const char *word, size_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(word, &end, 10);
    return word[0] != '-' && !*end && errno == 0;
}

/* The row at which an array file starts a column: what symmetry implies is not stored. */
static size_t first_row(enum symmetry symmetry, size_t column)
{
    return symmetry == SYMMETRY_GENERAL ? 0 : column + (symmetry == SYMMETRY_SKEW);
}

static size_t array_entries(const struct reader *reader)
{
    if (reader->market.symmetry == SYMMETRY_GENERAL)
        return reader->rows * reader->columns;
    size_t longest = reader->rows - first_row(reader->market.symmetry, 0);
    return longest * (longest + 1) / 2;
}

static outcome read_sizes(struct reader *reader)
{
    struct market_header *header = &reader->market;
    struct words words;
    outcome result = next_data(&reader->input, &words);
    if (result)
        return result;
    if (words.count == 0)
        return BAD_INPUT(&reader->input, "truncated: the file ends before the line of sizes");
    size_t rows = 0;
    size_t columns = 0;
    if (words.count != (header->is_coordinate ? 3U : 2U) || !parse_whole(words.at[0], &rows) ||
        !parse_whole(words.at[1], &columns) ||
        (header->is_coordinate && !parse_whole(words.at[2], &header->entries)))
        return BAD_INPUT(&reader->input, "expected the sizes: ROWS COLUMNS%s",
                         header->is_coordinate ? " ENTRIES" : "");
    if (header->symmetry != SYMMETRY_GENERAL && rows != columns)
        return BAD_INPUT(&reader->input, "a matrix with symmetry must be square, not %zu x %zu",
                         rows, columns);
    result = reader_set_shape(reader, rows, columns);
    if (!result && !header->is_coordinate)
        header->entries = array_entries(reader);
    return result;
}

outcome market_read_header(struct reader *reader)
{
    outcome result = read_banner(reader);
    return result ? result : read_sizes(reader);
}

/* As strtod, but also with Fortran's exponent letter, as in 1.5D+03. */
static bool parse_real(char *word, double *value)
{
    char *end = NULL;
    *value = strtod(word, &end);
    char *stop = end;
    char letter = *stop;
    if (stop != word && toupper((unsigned char)letter) == 'D') {
        *stop = 'e';
        *value = strtod(word, &end);
        *stop = letter;
    }
    return !*end;
}

static outcome parse_value(const struct input *input, const struct sink *sink, char *word,
                           double *value)
{
    if (!parse_real(word, value))
        return BAD_INPUT(input, "'%.40s' is not a number%s", word,
                         strchr(word, ',') ? ": use a decimal point, and no commas" : "");
    const char *objection = sink_objection(sink, *value);
    return objection ? BAD_INPUT(input, "'%.40s' %s", word, objection) : OUTCOME_OK;
}

static outcome parse_index(const struct input *input, const char *word, const char *what,
                           size_t limit, size_t *index)
{
    size_t number = 0;
    if (!parse_whole(word, &number) || number < 1 || number > limit)
        return BAD_INPUT(input, "%s '%.40s' is not a whole number from 1 to %zu", what, word,
                         limit);
    *index = number - 1;
    return OUTCOME_OK;
}

static outcome parse_coordinate(const struct reader *reader, const struct sink *sink,
                                const struct words *words, struct entry *entry)
{
    const struct input *input = &reader->input;
    bool is_pattern = reader->market.is_pattern;
    if (words->count != (is_pattern ? 2U : 3U))
        return BAD_INPUT(input, "expected ROW COLUMN%s between blanks, but found %zu field%s",
                         is_pattern ? "" : " VALUE", words->count, words->count > 1 ? "s" : "");
    entry->value = 1;
    outcome result = parse_index(input, words->at[0], "row", reader->rows, &entry->row);
    if (!result)
        result = parse_index(input, words->at[1], "column", reader->columns, &entry->column);
    if (!result && !is_pattern)
        result = parse_value(input, sink, words->at[2], &entry->value);
    return result;
}

static outcome parse_array(const struct reader *reader, const struct sink *sink,
                           const struct words *words, struct entry *entry)
{
    /* Several values on a line are probably a row, which reading on would silently transpose. */
    if (words->count != 1)
        return BAD_INPUT(&reader->input,
                         "expected one value a line, column by column, but found %zu",
                         words->count);
    return parse_value(&reader->input, sink, words->at[0], &entry->value);
}

/* Either triangle may be stored, but not both: mirroring would then double the values. `side` is
 * the sign of row - column so far. */
static outcome check_triangle(const struct reader *reader, const struct entry *entry, int *side)
{
    int own = (entry->row > entry->column) - (entry->row < entry->column);
    if (own == 0 && reader->market.symmetry == SYMMETRY_SKEW && entry->value != 0)
        return BAD_INPUT(&reader->input, "a skew-symmetric matrix has zeros on its diagonal");
    if (own * *side < 0)
        return BAD_INPUT(&reader->input, "entries on both sides of the diagonal: store one "
                                         "triangle, or declare the matrix general");
    if (own != 0)
        *side = own;
    return OUTCOME_OK;
}

static void emit(const struct sink *sink, size_t row, size_t column, double value)
{
    struct panel panel = {.row = row, .column = column, .rows = 1, .columns = 1, .values = &value};
    sink->add(&panel, sink->context);
}

static outcome read_entry(struct reader *reader, const struct sink *sink, size_t index,
                          struct entry *entry)
{
    struct words words;
    outcome result = next_data(&reader->input, &words);
    if (result)
        return result;
    /* A cut mostly falls inside a line, whose remains would draw a misleading complaint. */
    bool is_cut = reader->input.line_is_open && index + 1 < reader->market.entries;
    if (words.count == 0 || is_cut)
        return BAD_INPUT(&reader->input, "truncated: the file ends after %zu of %zu entries", index,
                         reader->market.entries);
    return reader->market.is_coordinate ? parse_coordinate(reader, sink, &words, entry)
                                        : parse_array(reader, sink, &words, entry);
}

static outcome expect_end(struct reader *reader)
{
    struct words words;
    outcome result = next_data(&reader->input, &words);
    if (!result && words.count > 0)
        return BAD_INPUT(&reader->input, "more entries than the %zu that the header promises",
                         reader->market.entries);
    return result;
}

outcome market_read_values(struct reader *reader, const struct sink *sink)
{
    enum symmetry symmetry = reader->market.symmetry;
    struct entry entry = {.row = first_row(symmetry, 0)};
    int side = 0;
    for (size_t i = 0; i < reader->market.entries; i++) {
        outcome result = read_entry(reader, sink, i, &entry);
        if (!result && symmetry != SYMMETRY_GENERAL)
            result = check_triangle(reader, &entry, &side);
        if (result)
            return result;
        reader->may_be_cut = reader->input.line_is_open && gzdirect(reader->input.file);
        emit(sink, entry.row, entry.column, entry.value);
        if (symmetry != SYMMETRY_GENERAL && entry.row != entry.column)
            emit(sink, entry.column, entry.row,
                 symmetry == SYMMETRY_SKEW ? -entry.value : entry.value);
        /* The next position of an array; a coordinate file gives its own. */
        if (++entry.row == reader->rows)
            entry.row = first_row(symmetry, ++entry.column);
    }
    return expect_end(reader);
}
