/* Reads --columns, and the names that programs and people give to columns. */
#include "graph/columns.h"
#include "common/arithmetic.h"

#include <ctype.h>

enum role { ROLE_FROM, ROLE_TO, ROLE_WEIGHT, ROLE_MEASURE, ROLE_OTHER, ROLE_UNKNOWN };

/* In lower case, without punctuation, and without the endings below. */
static const char *const names_by_role[] = {
    [ROLE_FROM] = "source src from u start origin node1 vertex1 id1",
    [ROLE_TO] = "target tgt dst dest destination to v end node2 vertex2 id2",
    [ROLE_WEIGHT] = "weight weights edgeweight w",
    [ROLE_MEASURE] = "cost length distance dist value",
    [ROLE_OTHER] = " id edge index unnamed0 key timestamp date datetime type label name"};

/* A longer name that begins with one of these is probably of that end, but may be its label. */
static const char *const beginnings[] = {
    [ROLE_FROM] = "source src from", [ROLE_TO] = "target dst dest to"};

static const char *const endings[] = {"id", "node", "vertex"};

struct header {
    size_t width;
    size_t count[ROLE_UNKNOWN + 1];
    size_t last[ROLE_UNKNOWN + 1]; /* The last column with each role. */
    size_t first;      /* 1 if the rows have names or numbers, as R and pandas give them. */
    bool moves_an_end; /* A name suggests one where it would not be by default. */
};

outcome columns_parse(const char *text, struct columns *columns)
{
    struct span fields[3];
    uint64_t numbers[] = {0, 0, NO_COLUMN + 1};
    struct cutter cutter = cutter_start(span_of(text), ',');
    size_t count = cutter_take(&cutter, fields, 3);
    bool is_valid = count == 2 || count == 3;
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = parse_whole(fields[i], &numbers[i]) && numbers[i] - 1 < MOST_COLUMNS;
    if (!is_valid || numbers[0] == numbers[1] || numbers[0] == numbers[2] ||
        numbers[1] == numbers[2])
        return FAILURE(OUTCOME_USAGE,
                       "--columns takes SRC,DST[,WEIGHT], all different and from 1 to %d, not '%s'",
                       MOST_COLUMNS, text);
    *columns = (struct columns){.from = numbers[0] - 1,
                                .to = numbers[1] - 1,
                                .weight = numbers[2] - 1,
                                .least = larger(numbers[0], numbers[1]),
                                .most = SIZE_MAX};
    return OUTCOME_OK;
}

static enum role role_of(struct span field)
{
    char name[32];
    size_t length = 0;
    /* A unit may follow in brackets. */
    for (const char *at = field.begin; at < field.end && !strchr("([", *at); at++)
        if ((isalnum((unsigned char)*at) || (unsigned char)*at > 127) && length < sizeof name)
            name[length++] = (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t size = strlen(endings[i]);
        if (length > size && strncmp(name + length - size, endings[i], size) == 0)
            length -= size;
    }
    enum role role = ROLE_FROM;
    while (role < ROLE_UNKNOWN && word_position(names_by_role[role], ' ', name, length) < 0)
        role++;
    return role;
}

/* Of from_stop or FromStop. */
static enum role role_of_first_word(struct span field)
{
    char word[8];
    size_t length = 0;
    const char *at = field.begin;
    for (; at < field.end && length < sizeof word && (!length || islower((unsigned char)*at)); at++)
        word[length++] = (char)tolower((unsigned char)*at);
    for (enum role role = ROLE_FROM; role <= ROLE_TO && at < field.end; role++)
        if (word_position(beginnings[role], ' ', word, length) >= 0)
            return role;
    return ROLE_UNKNOWN;
}

/* Between blanks, a bare "from" or "to" may be a word of a title. */
static void add_name(struct header *header, size_t column, struct span field, char separator)
{
    enum role role = role_of(field);
    enum role hint = role == ROLE_UNKNOWN || separator == ' ' ? role_of_first_word(field) : role;
    header->count[role]++;
    header->last[role] = column;
    header->moves_an_end |= hint <= ROLE_TO && column != header->first + hint;
}

/* Names may have spaces, so any other separator on the line comes first. */
static struct header read_header(struct span line, bool lacks_first)
{
    while (line.begin < line.end && strchr("#%/ ", *line.begin))
        line.begin++;
    const char *separator = "\t;|, ";
    while (*separator != ' ' && !memchr(line.begin, *separator, span_length(line)))
        separator++;
    struct span fields[MOST_COLUMNS];
    struct cutter cutter = cutter_start(line, *separator);
    size_t count = cutter_take(&cutter, fields, MOST_COLUMNS);
    bool has_empty_first = count > 0 && span_length(fields[0]) == 0;
    size_t shift = lacks_first && !has_empty_first;
    struct header header = {.width = count + shift, .first = lacks_first || has_empty_first};
    for (size_t column = header.first; column < smaller(header.width, MOST_COLUMNS); column++)
        add_name(&header, column, fields[column - shift], *separator);
    return header;
}

static bool names_ends(const struct header *header)
{
    return header->count[ROLE_FROM] == 1 && header->count[ROLE_TO] == 1;
}

bool columns_are_numbered(struct span header)
{
    struct span fields[3];
    struct cutter cutter = cutter_start(header, *header.begin);
    return span_length(header) > 0 && strchr(",;|\t", *header.begin) &&
           cutter_take(&cutter, fields, 3) >= 3 && span_is(fields[1], "0") &&
           span_is(fields[2], "1");
}

bool columns_are_named(struct span header)
{
    struct header names = read_header(header, false);
    return names_ends(&names) || columns_are_numbered(header);
}

static const char *choose_weight(const struct header *header, size_t *column)
{
    for (enum role role = ROLE_WEIGHT; role <= ROLE_MEASURE; role++) {
        if (header->count[role] > 1)
            return "the header names several columns that could be the weight";
        if (header->count[role] == 1) {
            *column = header->last[role];
            return NULL;
        }
    }
    bool is_third =
        header->width == header->first + 3 && header->last[ROLE_UNKNOWN] == header->first + 2;
    if (header->count[ROLE_UNKNOWN] > 0 && !is_third)
        return "the header does not name a column as the weight";
    if (header->count[ROLE_UNKNOWN] > 0)
        *column = header->last[ROLE_UNKNOWN];
    return NULL;
}

static size_t width_of(struct span line)
{
    struct cutter cutter = cutter_start(line, separator_of(line));
    return cutter_take(&cutter, NULL, 0);
}

/* R's write.table quotes the names of rows and of columns, and has none for the column of the
 * first. */
static bool lacks_first_name(struct span header, struct span data)
{
    return span_length(header) > 0 && *header.begin == '"' && *data.begin == '"' &&
           data.end[-1] != '"' && width_of(header) + 1 == width_of(data);
}

/* A sentence can have the words "from" and "to", but not the shape of the data as well. */
static bool fits(struct span header, size_t width, struct span data)
{
    char separator = separator_of(data);
    if (width_of(data) == width)
        return true;
    if (separator == ' ')
        return width <= 3 && !is_comment(header);
    return memchr(header.begin, separator, span_length(header)) && !is_comment(header);
}

/* For a header that does not name both ends. */
static const char *choose_by_place(const struct header *header, struct columns *columns)
{
    static const char objection[] =
        "the header suggests that the ends are not in the first two columns";
    size_t first = header->first;
    if (header->width < first + 2 || header->width > first + 3)
        return NULL;
    *columns = (struct columns){first, first + 1, first + 2, .least = first + 2, .most = first + 3};
    for (enum role role = ROLE_WEIGHT; role <= ROLE_OTHER; role++)
        if (header->count[role] == 1 && header->last[role] < first + 2 &&
            header->count[ROLE_UNKNOWN] == 2)
            return objection;
    if (header->count[ROLE_OTHER] == 1 && header->last[ROLE_OTHER] == first + 2)
        columns->weight = NO_COLUMN;
    return header->moves_an_end ? objection : NULL;
}

const char *columns_choose(struct span header, struct span data, bool wants_weights,
                           struct columns *columns)
{
    *columns = (struct columns){.from = 0, .to = 1, .weight = 2, .least = 2, .most = 3};
    struct header names = read_header(header, lacks_first_name(header, data));
    if (!fits(header, names.width, data))
        return NULL;
    if (names_ends(&names)) {
        *columns = (struct columns){.from = names.last[ROLE_FROM],
                                    .to = names.last[ROLE_TO],
                                    .weight = NO_COLUMN,
                                    .most = names.width};
        columns->least = larger(columns->from, columns->to) + 1;
        return wants_weights ? choose_weight(&names, &columns->weight) : NULL;
    }
    /* A title in a later cell of its row says nothing of the rows below. */
    return names.first && names.width != width_of(data) ? NULL : choose_by_place(&names, columns);
}
