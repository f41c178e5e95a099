/* Every row of expected.tsv, which has SciPy's answers for the public graphs beside it. */
#include "graph/sources.h"
#include "graph/tally.h"
#include "graph/verify.h"
#include "reference.h"
#include "support.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum { NAME, APP, FLAGS, SOURCE, REACHED, MAX_DISTANCE, DISTANCE_SUM, COLUMNS };

static const char *public_folder;

/* The table has ten digits. */
static void expect_figure(char **row, int column, double actual)
{
    double expected = strtod(row[column], NULL);
    if (fabs(actual - expected) > 1e-9 * expected)
        fail_msg("%s, %s: %.12g is not %s", row[NAME], row[APP], actual, row[column]);
}

static void check_search(char **row, const struct edge_list *list, bool is_sssp)
{
    struct sources sources;
    assert_int_equal(sources_choose(&last_flags, list, &sources), OUTCOME_OK);
    uint32_t source = sources.vertices[0];
    struct result result = reference_search(list, source);
    struct tally tally;
    if (is_sssp) {
        assert_int_equal(verify_sssp(list, source, result.distances), OUTCOME_OK);
        assert_int_equal(tally_distances(list, result.distances, &tally), OUTCOME_OK);
    } else {
        assert_int_equal(verify_bfs(list, source, result.parents, result.depths), OUTCOME_OK);
        assert_int_equal(tally_depths(list, result.depths, &tally), OUTCOME_OK);
    }
    expect_figure(row, REACHED, (double)tally.reached);
    expect_figure(row, MAX_DISTANCE, tally.max_distance);
    expect_figure(row, DISTANCE_SUM, (double)tally.distance_sum);
    result_free(&result);
}

static void check_row(char *line)
{
    char *row[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        row[i] = strsep(&line, "\t");
        assert_non_null(row[i]);
    }
    char arguments[300];
    snprintf(arguments, sizeof arguments, "--graph %s --source %s %s", row[NAME], row[SOURCE],
             strcmp(row[FLAGS], "-") == 0 ? "" : row[FLAGS]);
    bool is_sssp = strcmp(row[APP], "sssp") == 0;
    struct edge_list list;
    if (strcmp(row[REACHED], "refused") == 0) {
        expect_failure(load(arguments, is_sssp, &list), OUTCOME_USAGE, row[NAME]);
    } else {
        must_load(arguments, is_sssp, &list);
        check_search(row, &list, is_sssp);
    }
    edge_list_free(&list);
}

TEST(expected_answers)
{
    if (!public_folder) {
        skip();
        return;
    }
    int home = open(".", O_RDONLY);
    assert_int_equal(chdir(public_folder), 0);
    char *table = read_file("expected.tsv");
    char *rest = NULL;
    size_t rows = 0;
    for (char *line = strtok_r(table, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (rows++ > 0)
            check_row(line);
    assert_true(rows > 1);
    free(table);
    assert_int_equal(fchdir(home), 0);
    close(home);
}

int test_public(const char *folder)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(expected_answers)};
    public_folder = folder;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
