/* Checks the traces that its arguments name. */
#include "trace/reading.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (int i = 1; i < argc; i++) {
        struct reading reading = reading_load(argv[i]);
        printf("%zu tasks, %zu copies, %zu sends, %zu migrations, %zu returns\n",
               count_spans(&reading, "task", NULL, -1), count_spans(&reading, "copy", NULL, -1),
               count_spans(&reading, "send", NULL, -1),
               count_spans(&reading, "migration", NULL, -1),
               count_spans(&reading, "return", NULL, -1));
        reading_free(&reading);
    }
    return 0;
}
