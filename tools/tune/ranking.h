/* What a search has found, for a person or as JSON. */
#ifndef TOOLS_TUNE_RANKING_H
#define TOOLS_TUNE_RANKING_H

#include "tune/search.h"

enum { VERDICT_CAPACITY = TRIAL_CAPACITY + 256 };

/* The leader's choice after a gain, and otherwise the baseline's. */
const struct choice *ranking_winner(const struct search *search);

/* In a line or two, each with its newline. */
void ranking_verdict(const struct search *search, char text[VERDICT_CAPACITY]);

void ranking_print(const struct search *search);

/* NULL without memory. */
json_t *ranking_json(const struct search *search);

#endif
