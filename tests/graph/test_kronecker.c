/* The generator follows Graph500's model, and it and the sources ignore the number of ranks. */
#include "common/random.h"
#include "graph/sources.h"
#include "support.h"

#include <math.h>

/* A count of rare events is within five standard deviations of its mean. */
static void expect_about(size_t count, double mean)
{
    if (fabs((double)count - mean) > 5 * sqrt(mean))
        fail_msg("counted %zu, where about %g are due", count, mean);
}

/* The busiest vertex takes the top half at every level, and its self-loops quadrant A. Any
 * self-loop takes A or D. Together these fix all four probabilities. */
static void check_model(const char *arguments, int scale)
{
    struct edge_list list;
    must_load(arguments, false, &list);
    assert_int_equal(list.vertices, 1 << scale);
    assert_int_equal(list.total, 16 << scale);
    assert_true(list.is_undirected && !list.weights);
    assert_true(list.count <= list.total / (size_t)job_rank_count() + 1);
    struct edge_list whole = gather(&list);
    struct {
        size_t out, in, loops;
    } *degrees = calloc(list.vertices, sizeof *degrees);
    size_t loops = 0;
    uint32_t hub = 0;
    for (const struct edge *edge = whole.edges; edge < whole.edges + whole.count; edge++) {
        degrees[edge->to].in++;
        degrees[edge->to].loops += edge->from == edge->to;
        loops += edge->from == edge->to;
        if (++degrees[edge->from].out > degrees[hub].out)
            hub = edge->from;
    }
    double edges = (double)list.total;
    expect_about(degrees[hub].out, edges * pow(0.76, scale));
    expect_about(degrees[hub].in, edges * pow(0.76, scale));
    expect_about(degrees[hub].loops, edges * pow(0.57, scale));
    expect_about(loops, edges * pow(0.62, scale));

    /* Unpermuted, 76% of the edges would leave the vertices that have any one bit clear. */
    for (int bit = 0; bit < scale; bit++) {
        size_t clear = 0;
        for (size_t vertex = 0; vertex < list.vertices; vertex++)
            clear += vertex >> bit & 1 ? 0 : degrees[vertex].out;
        assert_true(fabs((double)clear / edges - 0.5) < 0.1);
    }
    free(degrees);
    free_gathered(&whole);
    edge_list_free(&list);
}

TEST(the_model)
{
    check_model("--kronecker 13", 13);
    check_model("--kronecker 14", 14);
}

static void check_weights(const char *arguments, double least, double most, double step)
{
    struct edge_list list;
    must_load(arguments, true, &list);
    assert_int_equal(list.has_integer_weights, step == 1);
    struct edge_list whole = gather(&list);
    size_t low = 0;
    for (size_t i = 0; i < whole.count; i++) {
        double weight = whole.weights[i];
        assert_true(weight >= least && weight <= most && fmod(weight, step) == 0);
        low += weight < least + 0.2 * (most + step - least);
    }
    expect_about(low, 0.2 * (double)whole.count);
    free_gathered(&whole);
    edge_list_free(&list);
}

TEST(weights)
{
    check_weights("--kronecker 10", 0, 1 - 0x1p-24, 0x1p-24);
    check_weights("--kronecker 10 --weights integer", 1, 255, 1);
}

/* The figure only pins the graph, so that runs on 1, 2 and 3 ranks are compared. */
TEST(the_same_on_any_ranks)
{
    struct edge_list list;
    struct sources sources;
    must_load("--kronecker 11", true, &list);
    assert_int_equal(sources_choose(&last_flags, &list, &sources), OUTCOME_OK);
    assert_int_equal(sources.count, MOST_SOURCES);
    struct edge_list whole = gather(&list);
    uint64_t hash = 0;
    for (size_t i = 0; i < whole.count; i++) {
        hash = random_bits(random_bits(hash, whole.edges[i].from), whole.edges[i].to);
        hash = random_bits(hash, (uint64_t)(whole.weights[i] * 0x1p24));
    }
    for (size_t i = 0; i < sources.count; i++)
        hash = random_bits(hash, sources.vertices[i]);
    assert_int_equal(hash, 0xdedb34f813a18abfU);
    free_gathered(&whole);
    edge_list_free(&list);
}

/* Returns the sources as a bit for each id. */
static uint64_t sources_of(const char *text, const char *arguments)
{
    struct edge_list list;
    struct sources sources;
    must_load_text(text, arguments, &list);
    assert_int_equal(sources_choose(&last_flags, &list, &sources), OUTCOME_OK);
    uint64_t ids = 0;
    for (size_t i = 0; i < sources.count; i++)
        ids |= (uint64_t)1 << edge_list_id(&list, sources.vertices[i]);
    assert_int_equal(__builtin_popcountll(ids), sources.count);
    edge_list_free(&list);
    return ids;
}

TEST(sources_have_a_way_out)
{
    static const char text[] = "1 2\n3 3\n# to fill a block\n4 2\n1 4\n";
    assert_int_equal(sources_of(text, ""), 1 << 1 | 1 << 4);
    assert_int_equal(sources_of(text, "--undirected"), 1 << 1 | 1 << 2 | 1 << 4);
    assert_int_equal(sources_of(text, "--source 3"), 1 << 3);

    char pairs[400];
    char *end = pairs;
    for (int id = 0; id < 64; id += 2)
        end += sprintf(end, "%d %d\n", id, id + 1);
    uint64_t ids = sources_of(pairs, "");
    assert_int_equal(__builtin_popcountll(ids), MOST_SOURCES);
    assert_int_equal(ids & 0xaaaaaaaaaaaaaaaaU, 0);
}

int test_kronecker(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_model), cmocka_unit_test(weights),
                                       cmocka_unit_test(the_same_on_any_ranks),
                                       cmocka_unit_test(sources_have_a_way_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
