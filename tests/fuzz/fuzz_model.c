/* Any bytes, as a model file, give a refusal or rows that can be saved and read back. */
#include "base/model_yaml.h"
#include "fuzz.h"

#include <covey/status.h>

#include <stdlib.h>
#include <string.h>

static void check_saving(const struct model_table *table)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    REQUIRE(file && model_yaml_write(file, table) && fclose(file) == 0);
    struct model_table again = {0};
    REQUIRE(model_yaml_read("saved.yaml", text, size, &again) == MODELS_WHOLE);
    REQUIRE(again.count == table->count);
    for (size_t i = 0; i < table->count; i++)
        REQUIRE(memcmp(&again.rows[i], &table->rows[i], sizeof *table->rows) == 0);
    model_table_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct model_table table = {0};
    if (model_yaml_read("k.yaml", (const char *)bytes, size, &table) == MODELS_WHOLE) {
        check_saving(&table);
    } else {
        REQUIRE(table.count == 0);
        require_blame(covey_error(), "k.yaml");
    }
    model_table_free(&table);
    return 0;
}
