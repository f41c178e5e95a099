/* The gathered facts, for a person. */
#ifndef TOOLS_INFO_PRINT_H
#define TOOLS_INFO_PRINT_H

#include <jansson.h>

void print_facts(json_t *facts);

#endif
