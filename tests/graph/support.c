/* Files, flags and whole copies of graphs, for the tests. */
#include "support.h"
#include "common/files.h"

#include <getopt.h>
#include <inttypes.h>
#include <zlib.h>

struct graph_flags last_flags;

void write_file(const char *name, const char *text)
{
    job_agree(OUTCOME_OK);
    if (job_rank() == 0) {
        gzFile file = gzopen(name, has_extension(name, ".gz") ? "w1" : "wT");
        assert_non_null(file);
        gzputs(file, text);
        assert_int_equal(gzclose(file), Z_OK);
    }
    job_agree(OUTCOME_OK);
}

char *read_file(const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(name, "r");
    assert_non_null(file);
    assert_true(getdelim(&text, &size, '\0', file) > 0);
    fclose(file);
    return text;
}

outcome load(const char *arguments, bool wants_weights, struct edge_list *list)
{
    static char text[1024];
    char *words[32] = {text};
    int count = 1;
    char *rest = NULL;
    snprintf(text, sizeof text, "%s", arguments);
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    struct flag table[GRAPH_FLAG_COUNT + 1] = {0};
    last_flags = (struct graph_flags){0};
    graph_flags_declare(&last_flags, table);
    failure_forget();
    optind = 1;
    assert_int_equal(options_parse((const struct flag *[]){table, NULL}, count, words), OUTCOME_OK);
    return graph_load(&last_flags, (struct graph_needs){.weights = wants_weights}, list);
}

void must_load(const char *arguments, bool wants_weights, struct edge_list *list)
{
    if (load(arguments, wants_weights, list))
        fail_msg("%s: %s", arguments, failure_message());
}

void must_load_text(const char *text, const char *arguments, struct edge_list *list)
{
    char all[200];
    snprintf(all, sizeof all, "--graph g %s", arguments);
    write_file("g", text);
    if (load(all, true, list))
        fail_msg("%s\n%.200s", failure_message(), text);
}

void expect_failure(outcome result, outcome expected, const char *part)
{
    if (result != expected || !strstr(failure_message(), part))
        fail_msg("expected '%s', but got %d: '%s'", part, result, failure_message());
    failure_forget();
}

struct edge_list gather(const struct edge_list *list)
{
    struct edge_list whole = *list;
    whole.edges = calloc(list->total + 1, sizeof *whole.edges);
    whole.weights = calloc(list->total + 1, sizeof *whole.weights);
    whole.count = 0;
    for (int rank = 0; rank < job_rank_count(); rank++) {
        int count = (int)list->count;
        MPI_Bcast(&count, 1, MPI_INT, rank, MPI_COMM_WORLD);
        assert_true(whole.count + (size_t)count <= list->total);
        for (size_t i = 0; rank == job_rank() && i < list->count; i++) {
            whole.edges[whole.count + i] = list->edges[i];
            whole.weights[whole.count + i] = edge_list_weight(list, i);
        }
        MPI_Bcast(whole.edges + whole.count, count, MPI_UINT64_T, rank, MPI_COMM_WORLD);
        MPI_Bcast(whole.weights + whole.count, count, MPI_DOUBLE, rank, MPI_COMM_WORLD);
        whole.count += (size_t)count;
    }
    assert_int_equal(whole.count, list->total);
    return whole;
}

void free_gathered(struct edge_list *whole)
{
    whole->ids = NULL;
    edge_list_free(whole);
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(first, second);
}

char *spell(const struct edge_list *list)
{
    struct edge_list whole = gather(list);
    char(*words)[72] = calloc(whole.count + 1, sizeof *words);
    for (size_t i = 0; i < whole.count; i++) {
        struct edge edge = whole.edges[i];
        if (list->is_undirected && edge.from > edge.to)
            edge = (struct edge){edge.to, edge.from};
        int length = sprintf(words[i], "%" PRIu64 "%c%" PRIu64, edge_list_id(list, edge.from),
                             list->is_undirected ? '-' : '>', edge_list_id(list, edge.to));
        if (whole.weights[i] != 1)
            sprintf(words[i] + length, ":%.17g", whole.weights[i]);
    }
    qsort(words, whole.count, sizeof *words, compare_words);
    char *text = calloc(whole.count + 1, sizeof *words);
    char *end = text;
    for (size_t i = 0; i < whole.count; i++)
        end += sprintf(end, "%s%s", i ? " " : "", words[i]);
    free(words);
    free_gathered(&whole);
    return text;
}
