/* The verifiers accept right results, and each of their rules rejects a wrong one. */
#include "common/random.h"
#include "graph/tally.h"
#include "graph/verify.h"
#include "reference.h"
#include "support.h"

#include <math.h>

#define X UINT32_MAX

/* Vertex 5 only has an edge into the rest, and 6 only a self-loop. */
static const char diamond[] = "0 1\n0 2\n1 3\n2 3\n3 4\n4 3\n1 2\n5 0\n6 6\n0 1\n3 3\n";

struct tree {
    uint32_t parents[7];
    uint32_t depths[7];
    const char *message; /* NULL if it is right. */
};

static void expect_verdict(outcome result, const char *message)
{
    if (message)
        expect_failure(result, OUTCOME_FAILED, message);
    else if (result)
        fail_msg("%s", failure_message());
}

static void check_trees(const char *arguments, const struct tree *trees, size_t count)
{
    struct edge_list list;
    must_load_text(diamond, arguments, &list);
    for (const struct tree *tree = trees; tree < trees + count; tree++)
        expect_verdict(verify_bfs(&list, 0, tree->parents, tree->depths), tree->message);
    edge_list_free(&list);
}

TEST(each_rule_of_bfs)
{
    const struct tree directed[] = {
        {{0, 0, 0, 1, 3, X, X}, {0, 1, 1, 2, 3, X, X}, NULL},
        {{0, 0, 0, 2, 3, X, X}, {0, 1, 1, 2, 3, X, X}, NULL},
        {{X, X, X, X, X, X, X}, {X, X, X, X, X, X, X}, "vertex 0 is the source"},
        {{5, 0, 0, 1, 3, X, X}, {0, 1, 1, 2, 3, X, X}, "vertex 0 is the source"},
        {{0, 0, 0, 1, 3, X, X}, {1, 2, 2, 3, 4, X, X}, "vertex 0 is the source"},
        {{0, 0, 0, 4, 3, X, X}, {0, 1, 1, 2, 3, X, X}, "vertex 3 is not one level deeper"},
        {{0, 0, 0, 1, 3, X, 6}, {0, 1, 1, 2, 3, X, 0}, "vertex 6 is not one level deeper"},
        {{0, 0, 0, 1, 3, X, 5}, {0, 1, 1, 2, 3, X, 0}, "vertex 6 is not one level deeper"},
        {{0, 0, 0, 1, 3, X, X}, {0, 1, 1, 2, 2, X, X}, "vertex 4 is not one level deeper"},
        {{0, 0, 1, 1, 3, X, X}, {0, 1, 2, 2, 3, X, X}, "from 0 to 2 skips a level"},
        {{0, 0, 0, 1, X, X, X}, {0, 1, 1, 2, X, X, X}, "vertex 4 was not reached"},
        {{0, 0, 0, 1, 1, X, X}, {0, 1, 1, 2, 2, X, X}, "vertex 4 has no edge from its parent"},
        {{0, 0, 0, 1, 3, 0, X}, {0, 1, 1, 2, 3, 1, X}, "vertex 5 has no edge from its parent"},
        {{0, 0, 0, 1, X, X, X}, {0, 1, 1, 2, 3, X, X}, "vertex 4 has only one of"},
        {{0, 0, 0, 1, 7, X, X}, {0, 1, 1, 2, 3, X, X}, "vertex 4 has a parent that is not"}};
    check_trees("", directed, COUNT_OF(directed));
    const struct tree undirected[] = {
        {{0, 0, 0, 1, 3, 0, X}, {0, 1, 1, 2, 3, 1, X}, NULL},
        {{0, 0, 0, 1, 3, X, X}, {0, 1, 1, 2, 3, X, X}, "vertex 5 was not reached"},
        {{0, 0, 0, 1, 3, 1, X}, {0, 1, 1, 2, 3, 2, X}, "from 0 to 5 skips a level"}};
    check_trees("--undirected", undirected, COUNT_OF(undirected));
}

/* Vertices 2 and 3 are a cycle of zeros; so are 4 and 5, which nothing leads to. */
TEST(each_rule_of_sssp)
{
    const double far = INFINITY;
    const struct {
        double distances[7];
        const char *message;
    } cases[] = {{{0, 1, 3, 3, far, far, 0}, NULL},
                 {{1, 2, 4, 4, far, far, 1}, "the source is at 1"},
                 {{0, 1, 4, 4, far, far, 0}, "vertex 2 is at 4, but the edge from 1 gives 3"},
                 {{0, 1, 3, far, far, far, 0}, "vertex 3 is at inf, but the edge from 2"},
                 {{0, 0.5, 2.5, 2.5, far, far, 0}, "vertex 1 is at 0.5, but no path"},
                 {{0, 1, 2, 2, far, far, 0}, "vertex 2 is at 2, but no path"},
                 {{0, 1, 3, 3, 9, 9, 0}, "vertex 4 is at 9, but no path"},
                 {{0, 1, 3, 3, far, far, -1}, "vertex 6 is at -1, but no path"},
                 {{0, 1, NAN, NAN, far, far, 0}, "vertex 2 is at nan"}};
    struct edge_list list;
    must_load_text("0 1 1\n0 1 5\n1 2 2\n0 2 4\n2 3 0\n3 2 0\n4 5 0\n5 4 0\n5 0 1\n0 6 0\n", "",
                   &list);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_verdict(verify_sssp(&list, 0, cases[i].distances), cases[i].message);
    edge_list_free(&list);
}

TEST(copies_that_differ)
{
    struct edge_list list;
    must_load_text(diamond, "", &list);
    struct result result = reference_search(&list, 0);
    /* Either parent is right. */
    result.parents[3] = job_rank() == 1 ? 1 : 2;
    expect_verdict(verify_bfs(&list, 0, result.parents, result.depths),
                   job_rank_count() > 1 ? "ranks 0 and 1 have different parents" : NULL);
    result_free(&result);
    edge_list_free(&list);
}

/* A path of zeros whose edges are dealt over the ranks, one by one and backwards. Its vertices
 * could all be nearer, were it not for the first edge. */
static void check_level_path(uint32_t length, size_t copies, bool is_undirected)
{
    struct edge_list list = {.vertices = length + 1,
                             .edges = calloc(length * copies, sizeof *list.edges),
                             .weights = calloc(length * copies, sizeof *list.weights),
                             .is_undirected = is_undirected};
    for (uint32_t to = length; to > 0; to--) {
        for (size_t i = 0; (int)to % job_rank_count() == job_rank() && i < copies; i++) {
            bool turns = is_undirected && to % 5 == 0;
            list.weights[list.count] = to == 1;
            list.edges[list.count++] =
                turns ? (struct edge){to, to - 1} : (struct edge){to - 1, to};
        }
    }
    double *distances = calloc(list.vertices, sizeof *distances);
    for (size_t vertex = 1; vertex <= length; vertex++)
        distances[vertex] = 1;
    expect_verdict(verify_sssp(&list, 0, distances), NULL);
    for (size_t vertex = 1; vertex <= length; vertex++)
        distances[vertex] = 0.5;
    expect_verdict(verify_sssp(&list, 0, distances), "vertex 1 is at 0.5, but no path");
    free(distances);
    edge_list_free(&list);
}

TEST(long_paths_of_zeros)
{
    check_level_path(100000, 1, false);
    check_level_path(100000, 1, true);
    check_level_path(200, 9, false);
    check_level_path(200, 9, true);
}

/* Whatever the graph, its distances are unique, so any change to one must be rejected. */
static void check_random_graph(uint64_t seed)
{
    const char *const weights[] = {"0", "0", "0", "1e-30", "0.1", "1"};
    uint64_t vertices = 5 + seed % 20;
    char text[8000];
    char *end = text;
    for (uint64_t i = 0; i < vertices * (seed % 3 ? 2 : 14); i++)
        end += sprintf(end, "%d %d %s\n", (int)(random_bits(seed, 3 * i) % vertices),
                       (int)(random_bits(seed, 3 * i + 1) % vertices),
                       weights[random_bits(seed, 3 * i + 2) % COUNT_OF(weights)]);
    struct edge_list list;
    must_load_text(text, seed % 2 ? "--skip-lines 0" : "--skip-lines 0 --undirected", &list);
    struct result result = reference_search(&list, 0);
    expect_verdict(verify_sssp(&list, 0, result.distances), NULL);
    double *changed = &result.distances[random_bits(seed, 1000) % list.vertices];
    double right = *changed;
    *changed = nextafter(right, -1);
    expect_verdict(verify_sssp(&list, 0, result.distances), "wrong result");
    *changed = right == INFINITY ? 0 : nextafter(right, INFINITY);
    expect_verdict(verify_sssp(&list, 0, result.distances), "wrong result");
    result_free(&result);
    edge_list_free(&list);
}

TEST(random_graphs)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        check_random_graph(seed);
}

static void expect_tally(const char *arguments, struct tally expected)
{
    struct edge_list list;
    must_load_text(diamond, arguments, &list);
    struct result result = reference_search(&list, 0);
    struct tally tallies[2];
    assert_int_equal(tally_depths(&list, result.depths, &tallies[0]), OUTCOME_OK);
    assert_int_equal(tally_distances(&list, result.distances, &tallies[1]), OUTCOME_OK);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(tallies[i].reached, expected.reached);
        assert_true(tallies[i].max_distance == expected.max_distance);
        assert_true(tallies[i].distance_sum == expected.distance_sum);
        assert_int_equal(tallies[i].traversed_edges, expected.traversed_edges);
    }
    result_free(&result);
    edge_list_free(&list);
}

TEST(tallies)
{
    expect_tally("", (struct tally){5, 3, 7, 9});
    expect_tally("--undirected", (struct tally){6, 3, 8, 10});
}

int test_verify(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_of_bfs),   cmocka_unit_test(each_rule_of_sssp),
        cmocka_unit_test(copies_that_differ), cmocka_unit_test(long_paths_of_zeros),
        cmocka_unit_test(random_graphs),      cmocka_unit_test(tallies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
