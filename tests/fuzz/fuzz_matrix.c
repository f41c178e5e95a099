/* Any bytes, as a matrix file, give values inside the matrix or a refusal. */
#include "fuzz.h"
#include "matrix/reader.h"

#include <float.h>
#include <math.h>

static void check_panel(const struct panel *panel, const void *context)
{
    const struct reader *reader = context;
    REQUIRE(panel->row < reader->rows && panel->rows <= reader->rows - panel->row);
    REQUIRE(panel->column < reader->columns && panel->columns <= reader->columns - panel->column);
    for (size_t i = 0; i < panel->rows; i++)
        for (size_t j = 0; j < panel->columns; j++)
            REQUIRE(fabs(panel->values[i * panel->row_step + j * panel->column_step]) <= FLT_MAX);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = fuzz_file(bytes, size);
    struct reader reader;
    outcome result = reader_open(&reader, name);
    if (!result)
        result = reader_read(&reader, &(struct sink){check_panel, &reader, FLT_MAX});
    require_answer(result, name);
    reader_close(&reader);
    return 0;
}
