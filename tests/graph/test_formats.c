/* Each format, and the ways in which people save it, give the right graph. */
#include "common/random.h"
#include "support.h"

#include <inttypes.h>
#include <unistd.h>

#define MARKET "%%MatrixMarket matrix coordinate "
#define PLAIN "1>2 2>3 3>1 3>4"
#define WEIGHTED "1>2:0.5 2>3 3>1:0 3>4:7"
#define BOTH_WAYS "1-2:5 2-3:7"

struct sample {
    const char *text;
    const char *arguments;
    const char *edges;
};

static void expect_edges(struct edge_list *list, const char *edges, const char *text)
{
    char *actual = spell(list);
    if (strcmp(actual, edges) != 0)
        fail_msg("got %.200s, not %.200s, from\n%.200s", actual, edges, text);
    free(actual);
    edge_list_free(list);
}

/* As it is, and then as Windows saves it, gzipped. */
static void check(const struct sample *samples, size_t count)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct edge_list list;
        must_load_text(sample->text, sample->arguments, &list);
        expect_edges(&list, sample->edges, sample->text);

        char text[1024] = "\xef\xbb\xbf";
        char *end = text + strlen(text);
        for (const char *at = sample->text; *at; at++)
            end += sprintf(end, "%s%c", *at == '\n' ? "\r" : "", *at);
        write_file("g.gz", text);
        char arguments[200];
        snprintf(arguments, sizeof arguments, "--graph g.gz %s", sample->arguments);
        must_load(arguments, true, &list);
        expect_edges(&list, sample->edges, text);
    }
}

TEST(separators_and_comments)
{
    const struct sample samples[] = {
        {"1 2\n2 3\n3 1\n3 4\n", "", PLAIN},
        {"1 2\n2 3\n3 1\n3 4", "", PLAIN},
        {"# a\n\n  1 \t 2 \n% b\n2\t\t3 # c\n\n// d\n3 1\n3\t4\n\n", "", PLAIN},
        {"1\t2\n2\t3\n3 1\n3\t4 # c\n", "", PLAIN},
        {"1\t2 0.5\n2\t3 1\n3\t1 0\n3\t4 7\n", "", WEIGHTED},
        {"1,2,0.5\n2,3,\n,,\n3, 1, -0\n3,4,7,\n", "", WEIGHTED},
        {"\"1\";\"2\";\"0,5\"\n2;3\n'3';'1';0\n3;4;7,0\n", "", WEIGHTED},
        {"1|2|5e-1\n2|3|1\n3|1|0\n3|4|0.7D+01\n", "", WEIGHTED},
        {"1 2 {'weight': 0.5}\n2 3 {}\n3 1 {'a': 'b c', 'weight': 0}\n3 4 {'weight': 7, 'x': 1}",
         "", WEIGHTED},
        {"1,2,{'weight': 0.5}\n2,3,{}\n3,1,{'a': 1, 'weight': 0}\n3,4,{'weight': 7}\n", "",
         WEIGHTED},
        {"1.0 2.0\n2.00e+00 3\n+3 01\n3 4\n", "", PLAIN},
        {"1;2;1,234\n", "--decimal point", "1>2:1234"},
        {"1;2;1.234.567,250\n", "--decimal comma", "1>2:1234567.25"},
        {"5 5\n5 6 2\n5 6 3\n6 7 1\n7 8 1\n8 9 1\n9 4 1\n", "--undirected",
         "4-9 5-5 5-6:2 5-6:3 6-7 7-8 8-9"},
        {"18446744073709551615 0\n0 1e+05\n", "", "0>100000 18446744073709551615>0"}};
    check(samples, COUNT_OF(samples));
}

TEST(headers_and_titles)
{
    const struct sample samples[] = {
        {"a,b\n1,2\n2,3\n3,1\n3,4\n", "", PLAIN},
        {"Roads from A to B\n\n1 2\n2 3\n3 1\n3 4\n", "", PLAIN},
        {"# from A to B\n1 2 .5\n2 3 1\n3 1 0\n3 4 7\n", "", WEIGHTED},
        {"sep=;\nRoads;;\nTarget;Source;rating\n2;1;.5\n3;2;1\n1;3;0\n4;3;7\n", "", WEIGHTED},
        {"# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n3\t4\n", "", PLAIN},
        {"# time src dst cost\n9 1 2 .5\n9 2 3 1\n9 3 1 0\n9 3 4 7\n", "", WEIGHTED},
        {",source,target\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n", "", PLAIN},
        {",a,b\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n", "", PLAIN},
        {",0,1\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n", "", PLAIN},
        {",0,1\n0,1,2\n1,2,3\n2,3,1\n3,3,4\n", "--columns 2,3", PLAIN},
        {"\t0\t1\t2\n0\t1\t2\t.5\n1\t2\t3\t1\n2\t3\t1\t0\n3\t3\t4\t7\n", "", WEIGHTED},
        {"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,2,.5\n\"2\",2,3,1\n\"3\",3,1,0\n\"9\",3,4,7\n", "",
         WEIGHTED},
        {"\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 3 1\n\"9\" 3 4\n", "", PLAIN},
        {"\"to\" \"from\" \"w\"\n\"1\" 2 1 .5\n\"2\" 3 2 1\n\"3\" 1 3 0\n\"9\" 4 3 7\n", "",
         WEIGHTED},
        {"Some roads\n1 2 .5\n2 3 1\n3 1 0\n", "", "1>2:0.5 2>3 3>1:0"},
        {"Edges from maps\n1 2 .5\n2 3 1\n3 1 0\n3 4 7\n", "", WEIGHTED},
        {"from_stop,to_stop,total\n1,2,.5\n2,3,1\n3,1,0\n3,4,7\n", "", WEIGHTED},
        {"source,target,timestamp\n1,2,99\n2,3,98\n3,1,97\n3,4,96\n", "", PLAIN},
        {"Label,From Node,To Node,Length (km)\n\"a, \"\"b\"\"\",1,2,.5\n,2,3,\nc "
         "d,3,1,0\ne,3,4,7\n",
         "", WEIGHTED},
        {"u\tv\tname\tweight\n1\t2\tOld Road\t.5\n2\t3\t\t1\n3\t1\tx\t0\n3\t4\ty\t7\n", "",
         WEIGHTED},
        {"% asym positive\n% 4 4 4\n1 2 .5 99\n2 3 1 99\n3 1 0 99\n3 4 7 99\n", "", WEIGHTED},
        {"0 2 1 .5\n1 3 2 1\n2 1 3 0\n3 4 3 7\n", "--columns 3,2,4", WEIGHTED},
        {"1 2 x y\n2 3 x y\n3 1 x y\n3 4 x y\n", "--columns 1,2", PLAIN},
        {"Table 1\n1 2\n2 3\n3 1\n3 4\n", "--skip-lines 1", PLAIN}};
    check(samples, COUNT_OF(samples));
}

TEST(lines_of_counts)
{
    const struct sample samples[] = {{"4\n1 2\n2 3\n3 1\n3 4\n", "", PLAIN},
                                     {"9 9 4\n1 2\n2 3\n3 1\n3 4\n", "", PLAIN},
                                     {"4 4\n1 2 .5\n2 3 1\n3 1 0\n3 4 7\n", "", WEIGHTED},
                                     {"4 4\nsource,target\n1,2\n2,3\n3,1\n3,4\n", "", PLAIN},
                                     {"4 4\n1 2\n2 3\n3 1\n3 4\n", "--skip-lines 1", PLAIN},
                                     {"4 4\n1 2\n2 3\n3 1\n3 4\n", "--skip-lines 0", PLAIN " 4>4"},
                                     {"from to\n4 4\n1 2\n2 3\n3 1\n3 4\n", "", PLAIN " 4>4"},
                                     {"2 3\n1 2 .5\n3 1 0\n3 4 7\n", "", WEIGHTED},
                                     {"3 5\n1 2\n1 3\n2 3\n3 1\n3 2\n", "", "1>2 1>3 2>3 3>1 3>2"},
                                     {"3 8\n3 4\n", "", "3>4 3>8"},
                                     {"900 5000\n900 7\n", "", "900>5000 900>7"},
                                     {"7 8\n", "", "7>8"}};
    check(samples, COUNT_OF(samples));
}

TEST(formats_with_sizes)
{
    const struct sample samples[] = {
        {MARKET "pattern general\n% c\n\n4 4 4\n1 2\n2 3\n\n3 1\n3 4\n", "", PLAIN},
        {"Roads\n" MARKET "real general\n4 4 4\n1 2 .5\n2 3 1\n3 1 0\n3 4 7\n", "", WEIGHTED},
        {MARKET "integer symmetric\n3 3 2\n2 1 5\n3 2 7\n", "--format mtx", BOTH_WAYS},
        {"c x\np sp 4 4\nc y\na 1 2 .5\na 2 3 1\n\na 3 1 0\nc\na 3 4 7\n", "", WEIGHTED},
        {"% c\n3 2 1\n2 5\n% c\n1 5 3 7\n2 7\n\n", "--format metis", BOTH_WAYS},
        {"3 2 111 2\n9 8 8 2 5\n9 8 8 1 5 3 7\n9 8 8 2 7\n", "--format metis", BOTH_WAYS},
        {"5 2\n3\n\n1 4\n3\n", "--format metis", "1-3 3-4"}};
    check(samples, COUNT_OF(samples));
}

TEST(what_is_known_of_the_whole)
{
    struct edge_list list;
    write_file("g.graph.gz", "4 1 1\n\n3 6\n2 6\n\n");
    must_load("--graph g.graph.gz", true, &list);
    assert_string_equal(list.description,
                        "METIS, 4 vertices, 1 undirected edges, integer weights up to 6");
    assert_int_equal(edge_list_vertex(&list, 4), 3);
    assert_int_equal(edge_list_vertex(&list, 0), NO_VERTEX);
    assert_int_equal(edge_list_vertex(&list, 5), NO_VERTEX);
    edge_list_free(&list);

    must_load_text("a b c\n70 5 1\n5 900 1\n900 70\n900 900 2.5\n", "", &list);
    assert_string_equal(
        list.description,
        "edge list, from column 1 to 2, weights in column 3, 1 missing and taken "
        "as 1, header to line 1, 3 vertices, 4 directed edges, real weights up to 2.5");
    assert_non_null(list.weights);
    assert_int_equal(edge_list_vertex(&list, 70), 1);
    assert_int_equal(edge_list_vertex(&list, 71), NO_VERTEX);
    edge_list_free(&list);

    must_load_text("1 2 9007199254740000\n2 3 1\n", "", &list);
    assert_false(list.has_integer_weights);
    edge_list_free(&list);

    write_file("g", "1 2 -1\n2 3 {}\n");
    must_load("--graph g", false, &list);
    assert_null(list.weights);
    expect_edges(&list, "1>2 2>3", "weights that BFS ignores");
}

enum { LONG_EDGES = 150000, LONG_VERTICES = 20000 };

static uint64_t long_id(uint64_t edge, uint64_t end)
{
    return random_bits(1, random_bits(end, edge) % LONG_VERTICES);
}

/* Each weight is its line's number, which shows whether every line arrives once and whole. */
static void check_long(const char *arguments)
{
    struct edge_list list;
    must_load(arguments, true, &list);
    assert_int_equal(list.total, LONG_EDGES);
    assert_int_equal(list.vertices, LONG_VERTICES);
    assert_true(list.count < 1.1 * LONG_EDGES / job_rank_count());
    for (size_t vertex = 1; vertex < list.vertices; vertex++)
        assert_true(list.ids[vertex - 1] < list.ids[vertex]);
    struct edge_list whole = gather(&list);
    bool *seen = calloc(LONG_EDGES, sizeof *seen);
    for (size_t i = 0; i < whole.count; i++) {
        size_t line = (size_t)whole.weights[i];
        assert_true(line < LONG_EDGES && !seen[line]);
        seen[line] = true;
        assert_int_equal(edge_list_id(&list, whole.edges[i].from), long_id(line, 0));
        assert_int_equal(edge_list_id(&list, whole.edges[i].to), long_id(line, 1));
    }
    free(seen);
    free_gathered(&whole);
    edge_list_free(&list);
}

TEST(long_files)
{
    char *text = malloc((size_t)LONG_EDGES * 50);
    char *end = text + sprintf(text, "%d %d\n", LONG_VERTICES, LONG_EDGES);
    for (uint64_t i = 0; i < LONG_EDGES; i++)
        end +=
            sprintf(end, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", long_id(i, 0), long_id(i, 1), i);
    write_file("g.gz", text);
    check_long("--graph g.gz");
    write_file("g", text);
    check_long("--graph g");

    sprintf(end, "1 2 -3\n1 x\n");
    write_file("g", text);
    struct edge_list list;
    expect_failure(load("--graph g", true, &list), OUTCOME_USAGE, "g:150002: the weight '-3'");
    edge_list_free(&list);

    end = text + sprintf(text, "20 400\n");
    for (int i = 0; i < 400; i++)
        end += sprintf(end, "%d %d\n", i / 20, i % 20);
    must_load_text(text, "", &list);
    assert_non_null(strstr(list.description, "counts on line 1, 20 vertices, 400 directed"));
    edge_list_free(&list);
    free(text);
}

/* As under mpirun, only rank 0 has the data. */
TEST(a_pipe)
{
    static const char text[] = "1 2\n2 3\n# to make several blocks\n3 1\n3 4\n";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    if (job_rank() == 0)
        assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    char arguments[40];
    snprintf(arguments, sizeof arguments, "--graph /dev/fd/%d", ends[0]);
    struct edge_list list;
    must_load(arguments, true, &list);
    expect_edges(&list, PLAIN, text);
    close(ends[0]);
}

int test_formats(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(separators_and_comments),
                                       cmocka_unit_test(headers_and_titles),
                                       cmocka_unit_test(lines_of_counts),
                                       cmocka_unit_test(formats_with_sizes),
                                       cmocka_unit_test(what_is_known_of_the_whole),
                                       cmocka_unit_test(long_files),
                                       cmocka_unit_test(a_pipe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
