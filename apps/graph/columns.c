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

static const char *const endings[] = {"id", "node", "vertex"};

struct header {
    size_t width;
    size_t count[ROLE_UNKNOWN + 1];
    size_t last[ROLE_UNKNOWN + 1]; /* The last column with each role. */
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

/* Names may have spaces, so any other separator on the line comes first. */
static struct header read_header(struct span line)
{
    while (line.begin < line.end && strchr("#%/ ", *line.begin))
        line.begin++;
    const char *separator = "\t;|, ";
    while (*separator != ' ' && !memchr(line.begin, *separator, span_length(line)))
        separator++;
    struct span fields[MOST_COLUMNS];
    struct cutter cutter = cutter_start(line, *separator);
    struct header header = {.width = cutter_take(&cutter, fields, MOST_COLUMNS)};
    for (size_t i = 0; i < smaller(header.width, MOST_COLUMNS); i++) {
        enum role role = role_of(fields[i]);
        header.count[role]++;
        header.last[role] = i;
    }
    return header;
}

static bool names_ends(const struct header *header)
{
    return header->count[ROLE_FROM] == 1 && header->count[ROLE_TO] == 1;
}

bool columns_are_named(struct span header)
{
    struct header names = read_header(header);
    return names_ends(&names);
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
    if (header->count[ROLE_UNKNOWN] > 0 && header->width > 3)
        return "the header does not name a column as the weight";
    if (header->count[ROLE_UNKNOWN] > 0)
        *column = header->last[ROLE_UNKNOWN];
    return NULL;
}

/* A sentence can have the words "from" and "to", but not the shape of the data as well. */
static bool fits(struct span header, size_t width, struct span data)
{
    char separator = separator_of(data);
    struct cutter cutter = cutter_start(data, separator);
    if (cutter_take(&cutter, NULL, 0) == width)
        return true;
    if (separator == ' ')
        return width <= 3 && !is_comment(header);
    return memchr(header.begin, separator, span_length(header)) && !is_comment(header);
}

const char *columns_choose(struct span header, struct span data, bool wants_weights,
                           struct columns *columns)
{
    *columns = (struct columns){.from = 0, .to = 1, .weight = 2, .least = 2, .most = 3};
    struct header names = read_header(header);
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
    if (names.width != 3)
        return NULL;
    for (enum role role = ROLE_WEIGHT; role <= ROLE_OTHER; role++)
        if (names.count[role] == 1 && names.last[role] < 2 && names.count[ROLE_UNKNOWN] == 2)
            return "the header suggests that the ends are not in the first two columns";
    if (names.count[ROLE_OTHER] == 1 && names.last[ROLE_OTHER] == 2)
        columns->weight = NO_COLUMN;
    return NULL;
}
