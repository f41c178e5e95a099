/* Any bytes, as a config file, give a value for every setting or a refusal. */
#include "base/settings_table.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct settings_sources sources = {.file_name = "covey.yaml",
                                       .file_text = (const char *)bytes,
                                       .file_size = size,
                                       .host = "node07.example"};
    struct settings settings;
    covey_status status = settings_resolve(&sources, &settings);
    if (status) {
        REQUIRE(status == COVEY_ERROR_SETTING);
        require_blame(covey_error(), "covey.yaml:");
        return 0;
    }
    /* The text that covey_setting would return is itself a valid value. */
    for (size_t i = 0; i < setting_count; i++)
        REQUIRE(!setting_assign(NULL, &setting_table[i], settings.values[i].text, "again"));
    settings_free(&settings);
    return 0;
}
