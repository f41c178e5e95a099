/* Any bytes, as a graph file under each kind of flag, give a sound graph or a refusal. */
#include "common/arithmetic.h"
#include "common/job.h"
#include "fuzz.h"
#include "graph/read.h"

#include <math.h>

/* LeakSanitizer's own header is not installed with every compiler. */
void ignore_leaks(void) __asm__("__lsan_disable");
void heed_leaks(void) __asm__("__lsan_enable");

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    /* Open MPI loses some of what it allocates here. */
    ignore_leaks();
    MPI_Init(argc, argv);
    heed_leaks();
    return 0;
}

static void check_list(const struct edge_list *list)
{
    REQUIRE(list->vertices >= 1 && list->vertices <= MOST_VERTICES);
    REQUIRE(list->count == list->total);
    for (size_t i = 1; list->ids && i < list->vertices; i++)
        REQUIRE(list->ids[i - 1] < list->ids[i]);
    for (size_t i = 0; i < list->count; i++) {
        REQUIRE(list->edges[i].from < list->vertices && list->edges[i].to < list->vertices);
        REQUIRE(isfinite(edge_list_weight(list, i)) && edge_list_weight(list, i) >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = fuzz_file(bytes, size);
    const struct {
        struct graph_flags flags;
        struct graph_needs needs;
    } ways[] = {{{.graph = name}, {.weights = true}},
                {{.graph = name, .skip_lines = "1"}, {.weights = false}},
                {{.graph = name, .format = FORMAT_METIS}, {.weights = true}},
                {{.graph = name, .columns = "3,2,4", .decimal = DECIMAL_COMMA}, {.weights = true}}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct edge_list list = {0};
        outcome result = read_graph(&ways[i].flags, ways[i].needs, &list);
        require_answer(result, name);
        if (!result)
            check_list(&list);
        edge_list_free(&list);
    }
    return 0;
}
