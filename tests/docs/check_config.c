/* Says whether the settings reader accepts a config file. */
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: check-config FILE\n");
        return 2;
    }
    char *text = NULL;
    struct settings settings = {0};
    struct settings_sources sources = {.file_name = argv[1], .host = "host", .rank_count = 1};
    covey_status status = settings_read_file(argv[1], &text, &sources.file_size);
    sources.file_text = text;
    if (!status)
        status = settings_resolve(&sources, &settings);
    if (status)
        fprintf(stderr, "%s\n", covey_error());
    settings_free(&settings);
    free(text);
    return status ? 1 : 0;
}
