/* Quantities and names as short pieces of a sentence. A result's `text` lasts until the end of the
 * expression, so it can be an argument of printf. */
#ifndef TOOLS_REPORT_WORDS_H
#define TOOLS_REPORT_WORDS_H

struct words {
    char text[80];
};

struct words time_words(double microseconds);
struct words byte_words(double bytes);
struct words share_words(double share);

/* "1 task", "12,000 tasks". */
struct words count_words(double count, const char *noun);

/* A user's UTF-8, quoted, shortened, and with "?" for each control character. */
struct words name_words(const char *name);

#endif
