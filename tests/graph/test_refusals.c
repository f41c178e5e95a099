/* Bad files and flags get a message that names the line, the cause and any flag that helps. */
#include "common/random.h"
#include "graph/sources.h"
#include "support.h"

#include <unistd.h>

#define MARKET "%%MatrixMarket matrix coordinate "

struct refusal {
    const char *text;
    const char *arguments;
    const char *message;
};

static void expect_refusal(const char *arguments, const char *message)
{
    struct edge_list list;
    struct sources sources;
    outcome result = load(arguments, true, &list);
    expect_failure(result ? result : sources_choose(&last_flags, &list, &sources), OUTCOME_USAGE,
                   message);
    edge_list_free(&list);
}

static void check(const struct refusal *refusals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char arguments[200];
        snprintf(arguments, sizeof arguments, "--graph g %s", refusals[i].arguments);
        write_file("g", refusals[i].text);
        expect_refusal(arguments, refusals[i].message);
    }
}

TEST(bad_edge_lists)
{
    const struct refusal refusals[] = {
        {"", "", "g: there are no edges"},
        {"# only this\n", "", "g: there are no edges"},
        {"source,target\n", "", "g: there are no edges"},
        {"ann bob\nbob eve\n", "", "ids are whole numbers"},
        {"1 2\n2 x\n", "", "g:2: vertex 'x'"},
        {"src,dst\n1,2\n#N/A,3\n2,4\n", "", "g:3: vertex '#N/A'"},
        {"src,dst\n\"#REF!\",3\n2,4\n", "", "g:2: this is not an edge"},
        {"1 2 5\n2 3 #DIV/0!\n", "", "g:2: the weight '#DIV/0!' is not a number"},
        {"1 2\n2 -3\n", "", "g:2: vertex '-3'"},
        {"1 2\n2 3.5\n", "", "g:2: vertex '3.5'"},
        {"1 2\n2 1.23457E+11\n", "", "g:2: vertex '1.23457E+11'"},
        {"1 2\n2 18446744073709551616\n", "", "g:2: vertex '18446744073709551616'"},
        {"1\t2\t3\n2\t3\t4\n3\t\t5\n", "", "g:3: vertex ''"},
        {"1 2 1\n\n# c\n2 3 -1\n3 4 -2\n", "", "g:4: the weight '-1' is negative"},
        {"1 2 {'weight': -1}\n", "", "g:1: the weight '-1' is negative"},
        {"1 2 {}\n2 3 {'weight': 2", "", "may be truncated"},
        {"1 2 nan\n", "", "g:1: the weight 'nan' is NaN"},
        {"1 2 inf\n", "", "g:1: the weight 'inf' is beyond the limit"},
        {"1 2 3km\n", "", "g:1: the weight '3km' is not a number; --columns"},
        {"1;2;0.5\n", "--decimal comma", "g:1: the weight '0.5' is not a number with that"},
        {"1,2,3\n2,3,\"4\n", "", "g:2: a quote is not closed"},
        {"1 2\r2 3\r", "", "g:1: lines end in a bare carriage return"},
        {"1 2\n2 3\n3\n", "", "g:3: expected at least 2 columns, but found 1 in '3'"},
        {"1 2 5\n2 3 5\n3 4", "", "g:3: expected at least 3 columns"},
        {"# Nodes: 3 Edges: 3\n1 2\n2 3\n", "", "g:3: truncated"},
        {"% sym unweighted\n% 3 3 3\n1 2\n2 3\n", "", "g:4: truncated"},
        {"1 2\n2 3\n", "--columns 1,2,3", "no line has a weight in column 3"},
        {"1 2\n2 9\n", "--source 3", "--source 3 is not a vertex of g"},
        {"1 1\n", "", "g has no edge between two vertices"}};
    check(refusals, COUNT_OF(refusals));
}

TEST(ambiguous_edge_lists)
{
    const struct refusal refusals[] = {
        {"0 1 2 0.5\n", "", "g:1: 4 columns, and no header names them: give --columns"},
        {"a,b,c,d\n0,1,2,3\n", "", "g:2: 4 columns"},
        {"from to\n1 5 6\n", "", "g:2: 3 columns"},
        {"V1 V2\n1 10 20\n2 20 30\n3 30 10\n", "", "g:1: this line has two fields"},
        {" a b\n0 10 20\n1 20 30\n2 30 10\n", "", "give --columns 2,3 if"},
        {"trip,from_stop_id,to_stop_id\n0,1,2\n", "", "g:1: the header suggests"},
        {"trip FromStop ToStop\n0 1 2\n", "", "g:1: the header suggests"},
        {"n,source,station\n0,1,2\n", "", "g:1: the header suggests"},
        {"to,sender,weight\n0,1,2\n", "", "g:1: the header suggests"},
        {"to,sender\n0,1\n", "", "g:1: the header suggests"},
        {",id,a,b\n0,7,1,2\n", "", "g:1: the header suggests"},
        {"year,src,dst\n1999,1,2\n", "", "g:1: the header does not name a column as the weight"},
        {"1;2;1.234\n2;3;2,5\n", "", "g: some weights have a comma and others a point"},
        {"id,a,b\n0,1,2\n", "", "g:1: the header suggests"},
        {"src,dst,x,y\n0,1,2,3\n", "", "g:1: the header does not name a column as the weight"},
        {"src,dst,cost,length\n0,1,2,3\n", "", "g:1: the header names several"},
        {"1O 2\n2 3\n", "", "g:1: this is not an edge"},
        {"from to\nann bob\n2 3\n", "", "g:2: this is not an edge"},
        {"3 2\n1 2\n2 3\n", "", "give --skip-lines 0 if it is an edge, or --skip-lines 1"},
        {"5 9\n1 2 1\n2 3 1\n", "", "g:1: this line looks like counts, but 2 edges"},
        {"4 9\n1 2\n2 3\n", "", "g:1: this line looks like counts, but 2 edges"},
        {"6 2\n1 2\n2 3\n", "", "g:1: this line could be an edge"},
        {"1;2;1,234\n", "", "give --decimal"},
        {"% bip unweighted\n1 1\n", "", "g:1: a bipartite graph"},
        {"3 2\n2\n1 3\n2\n", "", "--format metis"}};
    check(refusals, COUNT_OF(refusals));
}

TEST(bad_files_with_sizes)
{
    const struct refusal refusals[] = {
        {MARKET "pattern general\n2 3 1\n1 2\n", "", "g:2: the matrix is 2 x 3"},
        {MARKET "pattern general\n2 2 2\n1 2\n", "", "g:3: truncated"},
        {MARKET "pattern general\n2 2 1\n1 2\n2 1\n", "", "g:4: too many edges"},
        {MARKET "pattern general\n2 2 1\n0 1\n", "",
         "g:3: vertex '0' is not a whole number from 1 to 2"},
        {MARKET "real general\n2 2 1\n1 2\n", "", "g:3: expected 3 fields"},
        {MARKET "real skew-symmetric\n2 2 1\n2 1 1\n", "", "negative weights"},
        {MARKET "pattern general\n9 9 900000000000000\n", "", "g:2: a graph of 9 vertices and"},
        {MARKET "pattern general\n2 2 1\n1 2\n", "--columns 2,1", "--columns is for edge lists"},
        {"%%MatrixMarket matrix array real general\n1 1\n1\n", "", "use coordinate format"},
        {"1 2\n", "--format mtx", "g:1: expected the %%MatrixMarket banner"},
        {"p sp 2 1\na 1 3 1\n", "", "g:2: vertex '3'"},
        {"p sp 2 2\na 1 2 1\na 2", "", "may be truncated"},
        {"p sp 2 1\ne 1 2 1\n", "", "g:2: expected 'a FROM TO WEIGHT'"},
        {"p sp 2 1\nnever read\n", "--source 0", "g:1: --source 0 is not a vertex"},
        {"p sp 2 1\nnever read\n", "--source 3", "g:1: --source 3 is not a vertex"},
        {"p edge 2 1\ne 1 2\n", "", "g:1: expected DIMACS's"},
        {"p sp 2 1099511627776\n", "", "g:1: a graph of 2 vertices and 1099511627776 edges"},
        {"# Nodes: 2 Edges: 1099511627776\n1 2\n", "", "g:1: a graph of"},
        {"2 1099511627776\n2\n1\n", "--format metis", "g:1: a graph of 2 vertices and"},
        {"p sp 3000000000 1\n", "", "g:1: the header gives 3000000000 vertices"},
        {"1 2\n2 3\n", "--format metis", "an edge list needs --format edges"},
        {"3 2\n2\n1 3\n", "--format metis", "g:3: truncated"},
        {"3 2\n2\n\n1 3\n2\n", "--format metis", "g:5: more lines than"},
        {"3 3\n2\n1 3\n2\n", "--format metis", "g:1: the header gives 3 edges"},
        {"3 2\n2\n1 3\n1\n", "--format metis", "at both ends"},
        {"2 1 1\n2 5\n1 6\n", "--format metis", "at both ends with one weight"},
        {"2 1 1\n2 5\n1\n", "--format metis", "g:3: the last neighbour has no weight"}};
    check(refusals, COUNT_OF(refusals));
}

TEST(bad_flags)
{
    const struct refusal refusals[] = {{"1 2\n", "--kronecker 3", "either --graph"},
                                       {"1 2\n", "--weights integer", "is for --kronecker"},
                                       {"1 2\n", "--columns 1,1", "--columns takes"},
                                       {"1 2\n", "--columns 0,1", "--columns takes"},
                                       {"1 2\n", "--source -1", "--source takes"},
                                       {"1 2\n", "--skip-lines x", "--skip-lines takes"},
                                       {"1 2\n", "--save-graph h.gr", "plain edge list"},
                                       {"1 2\n", "--out none/h", "cannot write none/h"}};
    check(refusals, COUNT_OF(refusals));
    expect_refusal("--graph none", "none: No such file");
    expect_refusal("--kronecker 31", "from 1 to 30");
    expect_refusal("--kronecker 3 --columns 1,2", "are for --graph");
}

TEST(a_truncated_gzip_file)
{
    write_file("g.gz", "1 2\n2 3\n3 4\n4 5\n");
    assert_true(job_rank() != 0 || truncate("g.gz", 20) == 0);
    expect_refusal("--graph g.gz", "g.gz: truncated");
}

/* Whatever one changed byte does, the ranks agree on a sound graph or on an error. */
TEST(damaged_files)
{
    const char *const texts[] = {"Roads\nsrc,dst,w\n1,2,\"0.5\"\n2,3,1\n",
                                 "3 2\n1\t2\t4\n2\t3\t5\n",
                                 (MARKET "real general\n3 3 2\n1 2 4\n2 3 5\n"),
                                 "p sp 3 2\na 1 2 4\na 2 3 5\n", "3 2 1\n2 5\n1 5 3 7\n2 7\n"};
    static const char bytes[] = "\n\r\t ,;\"'#%-.0129ecp\xff";
    for (uint64_t i = 0; i < 200; i++) {
        char text[100];
        size_t kind = i % COUNT_OF(texts);
        size_t length = (size_t)sprintf(text, "%s", texts[kind]);
        text[random_bits(1, i) % length] = bytes[random_bits(2, i) % sizeof bytes];
        write_file("g", text);
        struct edge_list list;
        outcome result = load(kind == 4 ? "--graph g --format metis" : "--graph g", true, &list);
        assert_true(!result ||
                    (result == OUTCOME_USAGE && strncmp(failure_message(), "g:", 2) == 0));
        for (size_t j = 0; !result && j < list.count; j++)
            assert_true(larger(list.edges[j].from, list.edges[j].to) < list.vertices &&
                        edge_list_weight(&list, j) >= 0);
        edge_list_free(&list);
    }
}

int test_refusals(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_edge_lists),        cmocka_unit_test(ambiguous_edge_lists),
        cmocka_unit_test(bad_files_with_sizes),  cmocka_unit_test(bad_flags),
        cmocka_unit_test(a_truncated_gzip_file), cmocka_unit_test(damaged_files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
