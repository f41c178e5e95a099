/* Saved graphs read back the same, and results have the file's own ids. */
#include "common/random.h"
#include "graph/save.h"
#include "reference.h"
#include "support.h"

static void expect_file(const char *name, const char *expected)
{
    char *text = read_file(name);
    assert_string_equal(text, expected);
    free(text);
}

static void expect_saved(const char *arguments, bool wants_weights, const char *expected)
{
    struct edge_list list;
    must_load(arguments, wants_weights, &list);
    assert_int_equal(list.weights != NULL, wants_weights);
    expect_file(last_flags.save_graph, expected);
    edge_list_free(&list);
}

TEST(graph_files)
{
    write_file("g", "7 90 3\n");
    expect_saved("--graph g --save-graph s.el", false, "7 90\n");
    expect_saved("--graph g --save-graph s.wel", false, "7 90 3\n");
    expect_saved("--graph g --save-graph s.csv --undirected", true, "7,90,3\n90,7,3\n");
    expect_saved("--graph g --save-graph s.mtx", false,
                 "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n");
    expect_saved("--graph g --save-graph s.mtx --undirected", true,
                 "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 3\n");
}

static void expect_same_distances(const struct edge_list *list, const char *arguments,
                                  uint64_t first_id)
{
    struct edge_list again;
    must_load(arguments, true, &again);
    uint32_t source = list->edges[0].from;
    MPI_Bcast(&source, 1, MPI_UINT32_T, 0, MPI_COMM_WORLD);
    struct result before = reference_search(list, source);
    struct result after = reference_search(&again, edge_list_vertex(&again, first_id + source));
    for (uint32_t vertex = 0; vertex < again.vertices; vertex++)
        assert_true(after.distances[vertex] ==
                    before.distances[edge_list_id(&again, vertex) - first_id]);
    result_free(&after);
    result_free(&before);
    edge_list_free(&again);
}

TEST(round_trips)
{
    struct edge_list list;
    must_load("--kronecker 9 --save-graph s.txt", true, &list);
    assert_int_equal(save_graph("s.mtx", &list), OUTCOME_OK);
    expect_same_distances(&list, "--graph s.txt", 0);
    expect_same_distances(&list, "--graph s.mtx", 1);
    edge_list_free(&list);
}

/* It does not depend on the order of the edges, or on their direction. */
static uint64_t checksum(const struct edge_list *list)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct edge edge = list->edges[i];
        sum += random_bits(smaller(edge.from, edge.to), larger(edge.from, edge.to));
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

TEST(a_graph_of_several_batches)
{
    struct edge_list list;
    struct edge_list again;
    must_load("--kronecker 16 --save-graph s.mtx", false, &list);
    must_load("--graph s.mtx", false, &again);
    assert_int_equal(checksum(&again), checksum(&list));
    edge_list_free(&again);
    edge_list_free(&list);
}

TEST(results)
{
    struct edge_list list;
    must_load_text("50 10000000000 0.1\n10000000000 7 0.2\n8 7 1\n", "", &list);
    struct result result = reference_search(&list, edge_list_vertex(&list, 50));
    assert_int_equal(save_depths("r.csv", &list, result.parents, result.depths), OUTCOME_OK);
    expect_file("r.csv", "vertex,depth,parent\n7,2,10000000000\n50,0,50\n10000000000,1,50\n");
    assert_int_equal(save_distances("r", &list, result.distances), OUTCOME_OK);
    expect_file("r", "vertex distance\n7 0.30000000000000004\n50 0\n"
                     "10000000000 0.10000000000000001\n");
    expect_failure(save_distances("none/r", &list, result.distances), OUTCOME_USAGE,
                   "cannot write none/r");
    result_free(&result);
    edge_list_free(&list);
}

int test_saving(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(graph_files), cmocka_unit_test(round_trips),
                                       cmocka_unit_test(a_graph_of_several_batches),
                                       cmocka_unit_test(results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
