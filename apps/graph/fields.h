/* Cutting a graph file's text into lines, fields and numbers, without changing it. */
#ifndef APPS_GRAPH_FIELDS_H
#define APPS_GRAPH_FIELDS_H

#include "graph/flags.h"

#include <string.h>

struct span {
    const char *begin;
    const char *end;
};

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.begin);
}

static inline struct span span_of(const char *text)
{
    return (struct span){text, text + strlen(text)};
}

/* In any case. */
static inline bool span_is(struct span span, const char *word)
{
    return span_length(span) == strlen(word) && strncasecmp(span.begin, word, strlen(word)) == 0;
}

/* The arguments of "%.*s", for a message. */
#define SHOWN(span) (int)(span_length(span) < 40 ? span_length(span) : 40), (span).begin

/* Takes the first line off `text`, which is not empty, and returns it without blanks at its end. */
struct span next_line(struct span *text);

/* Whether a line begins with #, % or //, after any blanks and a spreadsheet's quote. */
bool is_comment(struct span line);

/* Why a line is not text at all, or NULL. */
const char *text_objection(struct span line);

/* What follows a line's first field: a comma, semicolon, bar or tab, or else ' ' for any blanks. */
char separator_of(struct span line);

/* A line being cut. Fields lose their quotes and surrounding blanks; a comment ends the line. */
struct cutter {
    struct span rest;
    char separator;
    bool has_open_quote;
};

/* A line that lacks `separator` is cut at blanks. */
struct cutter cutter_start(struct span line, char separator);
bool cutter_next(struct cutter *cutter, struct span *field);

/* Keeps the first `capacity` fields. Returns their count, up to the last that is not empty. */
size_t cutter_take(struct cutter *cutter, struct span *fields, size_t capacity);

/* Takes networkx's dictionary, such as {'weight': 2}, off a line's end. `weight` may be empty. */
bool take_attributes(struct span *line, struct span *weight);

/* Digits, or a real number that is whole and has lost none: 7.0 or 1e+05, but not 1.2E+11. */
bool parse_whole(struct span field, uint64_t *value);

/* Returns why the field is not a number, or NULL. */
const char *parse_real(struct span field, enum decimal_mark mark, double *value);

#endif
