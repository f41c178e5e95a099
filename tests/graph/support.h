/* What the graph tests share. Every call is collective, and the current folder is a scratch one. */
#ifndef TESTS_GRAPH_SUPPORT_H
#define TESTS_GRAPH_SUPPORT_H

#include "common/arithmetic.h"
#include "common/job.h"
#include "graph/load.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Each file's tests. They return how many failed. */
int test_formats(void);
int test_kronecker(void);
int test_refusals(void);
int test_saving(void);
int test_verify(void);

/* Gzipped if the name ends in .gz. */
void write_file(const char *name, const char *text);

/* The caller frees it. */
char *read_file(const char *name);

/* As a program would, with `arguments` cut at spaces. The flags stay in last_flags. */
outcome load(const char *arguments, bool wants_weights, struct edge_list *list);
extern struct graph_flags last_flags;

void must_load(const char *arguments, bool wants_weights, struct edge_list *list);

/* Writes the text to a file, and loads that with weights. */
void must_load_text(const char *text, const char *arguments, struct edge_list *list);

/* Fails the test unless `result` is `expected`, with a message that has `part`. */
void expect_failure(outcome result, outcome expected, const char *part);

/* All ranks' entries in the order of the ranks, with weights. It shares `ids` with the list. */
struct edge_list gather(const struct edge_list *list);
void free_gathered(struct edge_list *whole);

/* The sorted edges by their ids, as "1>2:0.5 2>3", or "1-2" if undirected. The caller frees it. */
char *spell(const struct edge_list *list);

#endif
