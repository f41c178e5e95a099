/* The matrix readers on small files: right values from good ones, clear errors from bad ones. */
#include "common/arithmetic.h"
#include "matrix/npy.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define COORDINATE "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "
#define GENERAL COORDINATE "real general\n"

static char path[] = "matrix-XXXXXX";

/* What the last load gave, row by row. */
static struct {
    size_t rows;
    size_t columns;
    double *values;
} loaded;

static void add(const struct panel *panel, const void *context)
{
    (void)context;
    assert_true(panel->row + panel->rows <= loaded.rows);
    assert_true(panel->column + panel->columns <= loaded.columns);
    for (size_t i = 0; i < panel->rows; i++)
        for (size_t j = 0; j < panel->columns; j++)
            loaded.values[(panel->row + i) * loaded.columns + panel->column + j] +=
                panel->values[i * panel->row_step + j * panel->column_step];
}

static outcome load(double largest)
{
    failure_forget();
    struct reader reader;
    outcome result = reader_open(&reader, path);
    if (!result) {
        free(loaded.values);
        loaded.rows = reader.rows;
        loaded.columns = reader.columns;
        loaded.values = calloc(reader.rows * reader.columns, sizeof(double));
        result = reader_read(&reader, &(struct sink){add, NULL, largest});
    }
    reader_close(&reader);
    return result;
}

/* zlib's mode "wT" writes plain bytes. */
static gzFile create(bool gzipped)
{
    gzFile file = gzopen(path, gzipped ? "w" : "wT");
    assert_non_null(file);
    return file;
}

static void write_text(const char *text, bool gzipped)
{
    gzFile file = create(gzipped);
    gzputs(file, text);
    assert_int_equal(gzclose(file), Z_OK);
}

static off_t file_size(void)
{
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_size;
}

static void expect_matrix(size_t rows, size_t columns, const double *values)
{
    if (load(DBL_MAX))
        fail_msg("%s", failure_message());
    assert_int_equal(loaded.rows, rows);
    assert_int_equal(loaded.columns, columns);
    for (size_t i = 0; i < rows * columns; i++)
        if (loaded.values[i] != values[i])
            fail_msg("element %zu is %g, not %g", i, loaded.values[i], values[i]);
}

static void expect_refusal(double largest, const char *words)
{
    assert_int_equal(load(largest), OUTCOME_USAGE);
    if (strncmp(failure_message(), path, strlen(path)) != 0 || !strstr(failure_message(), words))
        fail_msg("expected the file's name and '%s' in: %s", words, failure_message());
}

static void market_kinds(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        size_t rows;
        size_t columns;
        double values[9];
    } cases[] = {
        {GENERAL "2 3 3\n2 3 -1.5\n1 1 2\n2 3 4\n", 2, 3, {2, 0, 0, 0, 0, 2.5}},
        {GENERAL "1 2 0\n", 1, 2, {0, 0}},
        {COORDINATE "integer symmetric\n2 2 2\n1 1 5\n2 1 7\n", 2, 2, {5, 7, 7, 0}},
        {COORDINATE "real symmetric\n2 2 2\n1 2 7\n2 2 1\n", 2, 2, {0, 7, 7, 1}},
        {COORDINATE "real skew-symmetric\n2 2 1\n2 1 3\n", 2, 2, {0, -3, 3, 0}},
        {COORDINATE "pattern symmetric\n2 2 2\n2 1\n2 2\n", 2, 2, {0, 1, 1, 1}},
        {ARRAY "real general\n2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, {1, 3, 5, 2, 4, 6}},
        {ARRAY "real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, {1, 2, 3, 2, 4, 5, 3, 5, 6}},
        {ARRAY "integer skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        write_text(cases[i / 2].text, i % 2);
        expect_matrix(cases[i / 2].rows, cases[i / 2].columns, cases[i / 2].values);
    }
}

static void market_spellings(void **state)
{
    (void)state;
    static const char *const texts[] = {
        GENERAL "1 2 2\n1 1 1500\n1 2 -0.25",
        GENERAL "1 2 2\n1 1 1.5D+03\n1 2 -25d-2\n",
        GENERAL "  1\t2  2 \n+1 01 +1.5E3\t\n\t1 2 -.25\n",
        "\n" GENERAL "% a\n\n%b\n1 2 2\n \n1 1 1500\n % c\n1 2 -0.25\n\n% d\n",
        "\xef\xbb\xbf" COORDINATE "real general\r\n1 2 2\r\n1 1 1500\r\n1 2 -0.25\r\n\r\n",
        "%%MATRIXMARKET Matrix COORDINATE Real General\n1 2 2\n1 1 1500\n1 2 -0.25\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text(texts[i], false);
        expect_matrix(1, 2, (double[]){1500, -0.25});
    }
}

static void market_longer_than_the_buffer(void **state)
{
    (void)state;
    enum { COUNT = 200000 };
    gzFile file = create(false);
    gzputs(file, GENERAL);
    for (int i = 0; i < COUNT; i++)
        gzputc(file, '%');
    gzprintf(file, "\n1 1 %d\n", COUNT);
    for (int i = 1; i <= COUNT; i++)
        gzprintf(file, "1 1 %d\n", i);
    assert_int_equal(gzclose(file), Z_OK);
    expect_matrix(1, 1, (double[]){0.5 * COUNT * (COUNT + 1)});
}

static void market_errors(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"1,2\n3,4\n", ":1: neither a .npy file nor Matrix Market"},
        {COORDINATE "real\n", ":1: expected"},
        {COORDINATE "complex general\n1 1 1\n1 1 1 1\n", ":1: complex"},
        {COORDINATE "real diagonal\n", "'diagonal'"},
        {COORDINATE "real general\r1 1 1\r1 1 1\r", ":1: lines end in a bare carriage return"},
        {ARRAY "pattern general\n", "coordinate format"},
        {GENERAL "% only\n", ":2: truncated"},
        {GENERAL "2 2\n", ":2: expected the sizes"},
        {GENERAL "2 -2 0\n", ":2: expected the sizes"},
        {GENERAL "0 2 0\n", ":2: the matrix is 0 x 2"},
        {GENERAL "4294967297 2 0\n", ":2: the matrix is 4294967297 x 2"},
        {COORDINATE "real symmetric\n2 3 0\n", ":2: a matrix with symmetry must be square"},
        {GENERAL "2 2 99999999999999\n1 1 1\n", ":3: truncated"},
        {GENERAL "2 2 3\n1 1 1\n2 2", ":4: truncated: the file ends after 1 of 3"},
        {GENERAL "2 2 2\n1 1 1\n2 2", ":4: expected ROW COLUMN VALUE"},
        {GENERAL "2 2 1\n1 1 1 1\n", ":3: expected ROW COLUMN VALUE"},
        {GENERAL "2 2 1\n1 1 1\n2 2 1\n", ":4: more entries"},
        {GENERAL "2 3 1\n3 1 1\n", ":3: row '3'"},
        {GENERAL "2 3 1\n1 0 1\n", ":3: column '0'"},
        {GENERAL "2 3 1\n1.5 1 1\n", ":3: row '1.5'"},
        {GENERAL "2 2 1\n1 1 1,5\n", ":3: '1,5' is not a number"},
        {GENERAL "2 2 1\n1 1 1.5D\n", ":3: '1.5D' is not a number"},
        {GENERAL "2 2 1\n1 1 nan\n", ":3: 'nan' is not a finite"},
        {GENERAL "2 2 1\n1 1 1e39\n", ":3: '1e39' is too large"},
        {COORDINATE "real symmetric\n2 2 2\n2 1 1\n1 2 1\n", ":4: entries on both sides"},
        {COORDINATE "real skew-symmetric\n2 2 1\n1 1 1\n", ":3: a skew-symmetric"},
        {ARRAY "real general\n2 2\n1 2\n3 4\n", ":3: expected one value a line"},
        {ARRAY "real general\n40000 40000\n1\n", ":2: truncated: 55 bytes cannot hold"},
        {ARRAY "real general\n2 2\n1\n2\n3\n", ":5: truncated: the file ends after 3 of 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i][0], false);
        expect_refusal(FLT_MAX, cases[i][1]);
    }
}

/* As a crash leaves a file whose length was recorded before its data. */
static void market_ending_in_zero_bytes(void **state)
{
    (void)state;
    write_text(GENERAL "1 1 1\n1 1 12", false);
    assert_int_equal(truncate(path, file_size() + 3), 0);
    expect_refusal(DBL_MAX, ":3: binary data");
}

static gzFile start_npy(int version, const char *dictionary, bool gzipped)
{
    gzFile file = create(gzipped);
    uint32_t length = htole32((uint32_t)strlen(dictionary));
    gzputs(file, NPY_MAGIC);
    gzputc(file, version);
    gzputc(file, 0);
    gzwrite(file, &length, version == 1 ? 2 : 4);
    gzputs(file, dictionary);
    return file;
}

static void put_value(gzFile file, const char *type, double value)
{
    union {
        float narrow;
        double wide;
        unsigned char bytes[sizeof(double)];
    } element = {.wide = value};
    size_t size = type[2] == '4' ? sizeof(float) : sizeof(double);
    if (size == sizeof(float))
        element.narrow = (float)value;
    bool swaps = (type[0] == '>') != (BYTE_ORDER == BIG_ENDIAN);
    for (size_t i = 0; i < size; i++)
        gzputc(file, element.bytes[swaps ? size - 1 - i : i]);
}

/* Element number i, counting row by row, is i - 2.5. */
static void check_npy(int version, const char *type, bool by_columns, size_t rows, size_t columns)
{
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': %s, 'shape': (%zu, %zu), }  \n", type,
             by_columns ? "True" : "False", rows, columns);
    gzFile file = start_npy(version, dictionary, version == 3);
    double *values = calloc(rows * columns, sizeof *values);
    for (size_t position = 0; position < rows * columns; position++) {
        size_t i = by_columns ? position % rows * columns + position / rows : position;
        values[i] = (double)i - 2.5;
        put_value(file, type, values[i]);
    }
    assert_int_equal(gzclose(file), Z_OK);
    expect_matrix(rows, columns, values);
    free(values);
}

static void npy_kinds(void **state)
{
    (void)state;
    static const char *const types[] = {"<f4", "<f8", ">f4", ">f8"};
    for (int version = 1; version <= 3; version++)
        for (size_t i = 0; i < 2 * COUNT_OF(types); i++)
            check_npy(version, types[i / 2], i % 2, 2, 3);
}

static void npy_larger_than_a_panel(void **state)
{
    (void)state;
    for (int by_columns = 0; by_columns < 2; by_columns++) {
        check_npy(1, "<f4", by_columns, 2, 600001);
        check_npy(1, "<f4", by_columns, 600001, 2);
    }
}

static void npy_header_from_another_writer(void **state)
{
    (void)state;
    gzFile file =
        start_npy(1, "{\"shape\":(1L,1L,),\"fortran_order\" : False,\"descr\":\"<f8\"}", false);
    put_value(file, "<f8", 7);
    assert_int_equal(gzclose(file), Z_OK);
    expect_matrix(1, 1, (double[]){7});
}

#define NPY(type, shape) "{'descr': " type ", 'fortran_order': False, 'shape': " shape "}"

static void npy_errors(void **state)
{
    (void)state;
    /* Each is followed by the doubles 1, 2, 3 and infinity. */
    static const char *const cases[][2] = {
        {NPY("'<i8'", "(2, 2)"), "dtype '<i8'"},
        {NPY("'<f2'", "(2, 2)"), "dtype '<f2'"},
        {NPY("'<f16'", "(2, 2)"), "dtype '<f16'"},
        {NPY("'<c8'", "(2, 2)"), "dtype '<c8'"},
        {NPY("[('x', '<f8')]", "(2, 2)"), "structured"},
        {NPY("'<f8'", "()"), "0 dimensions"},
        {NPY("'<f8'", "(4,)"), "1 dimension,"},
        {NPY("'<f8'", "(1, 2, 2)"), "3 dimensions"},
        {NPY("'<f8'", "(2, -2)"), "'shape'"},
        {NPY("'<f8'", "(2, 0)"), "2 x 0"},
        {NPY("'<f8'", "(2000000000, 2000000000)"), "truncated"},
        {NPY("'<f8'", "(1, 3)"), "more data"},
        {NPY("'<f8'", "(2, 2)"), "element [1, 1], inf, is not a finite"},
        {"{'descr': '<f8', 'shape': (2, 2)}", "'fortran_order'"},
        {"", "'descr'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gzFile file = start_npy(1, cases[i][0], false);
        for (int value = 1; value <= 4; value++)
            put_value(file, "<f8", value < 4 ? (double)value : (double)INFINITY);
        assert_int_equal(gzclose(file), Z_OK);
        expect_refusal(DBL_MAX, cases[i][1]);
    }
    assert_int_equal(gzclose(start_npy(4, "", false)), Z_OK);
    expect_refusal(DBL_MAX, "version 4");
}

static void expect_every_cut_refused(void)
{
    for (off_t size = file_size() - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        expect_refusal(DBL_MAX, "");
    }
}

static void truncated_anywhere(void **state)
{
    (void)state;
    check_npy(1, "<f8", false, 2, 3);
    expect_every_cut_refused();
    check_npy(3, "<f8", false, 2, 3);
    expect_every_cut_refused();
    write_text(GENERAL "2 2 2\n1 1 1\n2 2 2", false);
    expect_every_cut_refused();
    write_text(GENERAL "2 2 2\n1 1 1\n2 2 2.5\n", true);
    expect_every_cut_refused();
}

static void npy_written_and_read_back(void **state)
{
    (void)state;
    const float by_columns[] = {1, 2, 3, 4, 5, 6};
    write_text("old", false);
    struct output output;
    assert_int_equal(output_open(&output, path), OUTCOME_OK);
    npy_write_header(&output, 2, 3, sizeof(float));
    output_write(&output, by_columns, sizeof by_columns);
    assert_int_equal(file_size(), strlen("old"));
    assert_int_equal(output_commit(&output), OUTCOME_OK);
    assert_int_equal((file_size() - (off_t)sizeof by_columns) % 64, 0);
    expect_matrix(2, 3, (double[]){1, 3, 5, 2, 4, 6});
}

/* A limit on file sizes stands in for a full disk. */
static void failed_write_keeps_the_old_file(void **state)
{
    (void)state;
    write_text("old", false);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    struct output output;
    assert_int_equal(output_open(&output, path), OUTCOME_OK);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, usual.rlim_max}), 0);
    npy_write_header(&output, 2, 3, sizeof(float));
    outcome result = output_commit(&output);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(result, OUTCOME_FAILED);
    assert_int_equal(file_size(), strlen("old"));
    assert_int_not_equal(access(output.draft.name, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(market_kinds),
        cmocka_unit_test(market_spellings),
        cmocka_unit_test(market_longer_than_the_buffer),
        cmocka_unit_test(market_errors),
        cmocka_unit_test(market_ending_in_zero_bytes),
        cmocka_unit_test(npy_kinds),
        cmocka_unit_test(npy_larger_than_a_panel),
        cmocka_unit_test(npy_header_from_another_writer),
        cmocka_unit_test(npy_errors),
        cmocka_unit_test(truncated_anywhere),
        cmocka_unit_test(npy_written_and_read_back),
        cmocka_unit_test(failed_write_keeps_the_old_file),
    };
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return 1;
    close(descriptor);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    free(loaded.values);
    return failures;
}
