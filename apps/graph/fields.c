/* The syntax that all graph formats share. */
#include "graph/fields.h"
#include "common/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400 };

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static const char *skip_blanks(const char *at, const char *end, char separator)
{
    while (at < end && is_blank(*at) && (separator != '\t' || *at == ' '))
        at++;
    return at;
}

static struct span trimmed(struct span span)
{
    while (span.end > span.begin && (is_blank(span.end[-1]) || span.end[-1] == '\r'))
        span.end--;
    return span;
}

struct span next_line(struct span *text)
{
    const char *feed = memchr(text->begin, '\n', span_length(*text));
    struct span line = {text->begin, feed ? feed : text->end};
    text->begin = feed ? feed + 1 : text->end;
    return trimmed(line);
}

/* Taken for a comment, a spreadsheet's failed cell would drop an edge or its weight in silence. */
static bool starts_failed_cell(const char *at, const char *end)
{
    static const char *const errors[] = {"#N/A",  "#REF!",  "#VALUE!", "#DIV/0!", "#NAME?",
                                         "#NUM!", "#NULL!", "#SPILL!", "#CALC!",  "#ERROR!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if ((size_t)(end - at) >= strlen(errors[i]) &&
            memcmp(at, errors[i], strlen(errors[i])) == 0)
            return true;
    return false;
}

static bool starts_comment(const char *at, const char *end)
{
    if (at < end && *at == '#')
        return !starts_failed_cell(at, end);
    return at < end && (*at == '%' || (*at == '/' && at + 1 < end && at[1] == '/'));
}

bool is_comment(struct span line)
{
    const char *at = skip_blanks(line.begin, line.end, ' ');
    return starts_comment(at + (at < line.end && *at == '"'), line.end);
}

const char *text_objection(struct span line)
{
    if (memchr(line.begin, '\0', span_length(line)))
        return "binary data where ASCII or UTF-8 text was expected";
    if (memchr(line.begin, '\r', span_length(line)))
        return "lines end in a bare carriage return; save with LF or CRLF";
    return NULL;
}

char separator_of(struct span line)
{
    const char *at = skip_blanks(line.begin, line.end, ' ');
    bool is_quoted = false;
    for (; at < line.end && (is_quoted || !strchr(",;| \t", *at)); at++)
        is_quoted ^= *at == '"';
    const char *next = skip_blanks(at, line.end, ' ');
    if (next < line.end && strchr(",;|", *next))
        return *next;
    /* Tabs that only align columns, or alternate with spaces, are blanks. Single ones mark cells,
     * which may be empty or hold several words. */
    if (at == line.end || *at != '\t' || next != at + 1)
        return ' ';
    while (next < line.end && is_digit(*next))
        next++;
    return next + 1 < line.end && *next == ' ' && is_digit(next[1]) ? ' ' : '\t';
}

struct cutter cutter_start(struct span line, char separator)
{
    if (separator != ' ' && !memchr(line.begin, separator, span_length(line)))
        separator = ' ';
    return (struct cutter){.rest = line, .separator = separator};
}

/* A doubled quote stands for itself. */
static const char *closing_quote(const char *open, const char *end)
{
    for (const char *at = open + 1; at < end; at++)
        if (*at == *open && (++at == end || *at != *open))
            return at - 1;
    return NULL;
}

static const char *field_end(const char *at, const char *end, char separator)
{
    if (separator == ' ')
        while (at < end && !is_blank(*at))
            at++;
    else
        while (at < end && *at != separator)
            at++;
    return at;
}

/* In a cell, only a comment that follows a number is one: other text may be a label. */
static const char *comment_in(struct span cell)
{
    const char *blank = field_end(cell.begin, cell.end, ' ');
    bool has_comment = is_digit(*cell.begin) && blank < cell.end &&
                       starts_comment(skip_blanks(blank, cell.end, ' '), cell.end);
    return has_comment ? blank : NULL;
}

bool cutter_next(struct cutter *cutter, struct span *field)
{
    const char *end = cutter->rest.end;
    const char *at = skip_blanks(cutter->rest.begin, end, cutter->separator);
    if (at == end || (cutter->separator == ' ' && starts_comment(at, end)))
        return false;
    const char *quote = *at == '"' || *at == '\'' ? closing_quote(at, end) : NULL;
    cutter->has_open_quote |= *at == '"' && !quote;
    const char *stop = field_end(quote ? quote : at, end, cutter->separator);
    cutter->rest.begin = stop < end ? stop + 1 : end;
    *field = trimmed((struct span){at, stop});
    if (quote && quote + 1 == field->end) {
        *field = trimmed((struct span){skip_blanks(at + 1, quote, ' '), quote});
    } else if (cutter->separator != ' ') {
        const char *comment = comment_in(*field);
        field->end = comment ? comment : field->end;
        cutter->rest.begin = comment ? end : cutter->rest.begin;
    }
    return true;
}

size_t cutter_take(struct cutter *cutter, struct span *fields, size_t capacity)
{
    size_t count = 0;
    struct span field;
    for (size_t index = 0; cutter_next(cutter, &field); index++) {
        if (index < capacity)
            fields[index] = field;
        if (field.begin < field.end)
            count = index + 1;
    }
    return count;
}

bool take_attributes(struct span *line, struct span *weight)
{
    static const char key[] = "'weight':";
    bool is_closed = line->begin < line->end && line->end[-1] == '}';
    const char *open = is_closed ? memchr(line->begin, '{', span_length(*line)) : NULL;
    if (!open || (open[1] != '\'' && open[1] != '}'))
        return false;
    const char *close = line->end - 1;
    const char *found = memmem(open, (size_t)(close - open), key, strlen(key));
    const char *value = found ? skip_blanks(found + strlen(key), close, ' ') : close;
    *weight = (struct span){value, field_end(value, close, ',')};
    line->end = open;
    return true;
}

static bool parse_digits(struct span field, uint64_t *value)
{
    uint64_t number = 0;
    for (const char *at = field.begin; at < field.end; at++)
        if (!is_digit(*at) || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, (unsigned)(*at - '0'), &number))
            return false;
    *value = number;
    return field.begin < field.end;
}

static bool terminate(struct span field, char *text)
{
    size_t length = span_length(field);
    if (length == 0 || length >= LONGEST_NUMBER || memchr(field.begin, '\0', length))
        return false;
    memcpy(text, field.begin, length);
    text[length] = '\0';
    return true;
}

bool parse_whole(struct span field, uint64_t *value)
{
    char text[LONGEST_NUMBER];
    if (parse_digits(field, value))
        return true;
    if (!terminate(field, text) || text[strspn(text, "0123456789+.eE")])
        return false;
    char *end = NULL;
    double real = strtod(text, &end);
    const char *point = strchr(text, '.');
    const char *letter = strpbrk(text, "eE");
    long decimals = point ? (long)strspn(point + 1, "0123456789") : 0;
    bool is_rounded = point && letter && decimals < strtol(letter + 1, NULL, 10);
    /* 1.000 may be a thousand. */
    if (*end || real >= 0x1p53 || real != floor(real) || is_rounded || (!letter && decimals == 3))
        return false;
    *value = (uint64_t)real;
    return true;
}

/* Whether `mark`, in `text`, could separate thousands: after 1 to 3 digits, and before 3. */
static bool could_group(const char *text, const char *mark)
{
    const char *first = text + strspn(text, "+-");
    bool leads = *first != '0' && mark > first && mark - first <= 3;
    return (leads || (mark - first > 3 && mark[-4] == *mark)) &&
           strspn(mark + 1, "0123456789") == 3;
}

/* Rewrites a number for strtod. Fortran's exponent letter is D. */
static bool normalise(const char *text, char decimal, char *plain)
{
    for (const char *at = text; *at; at++) {
        if (*at == decimal)
            *plain++ = '.';
        else if (*at == 'D' || *at == 'd')
            *plain++ = 'e';
        else if (*at != '.' && *at != ',')
            *plain++ = *at;
        else if (!could_group(text, at))
            return false;
    }
    *plain = '\0';
    return true;
}

const char *parse_real(struct span field, enum decimal_mark mark, double *value)
{
    static const char not_a_number[] = "is not a number";
    uint64_t whole = 0;
    if (parse_digits(field, &whole)) {
        *value = (double)whole;
        return NULL;
    }
    char text[LONGEST_NUMBER];
    char plain[LONGEST_NUMBER];
    if (!terminate(field, text))
        return not_a_number;
    const char *comma = mark == DECIMAL_AUTO ? strchr(text, ',') : NULL;
    if (comma && (could_group(text, comma) || strchr(text, '.')))
        return "may have a decimal comma or separate thousands: give --decimal comma or point";
    if (!normalise(text, comma || mark == DECIMAL_COMMA ? ',' : '.', plain))
        return mark == DECIMAL_AUTO ? not_a_number : "is not a number with that --decimal";
    char *end = NULL;
    *value = strtod(plain, &end);
    return *end || end == plain ? not_a_number : NULL;
}
