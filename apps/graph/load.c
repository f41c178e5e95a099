/* Gets the edges from a file or the generator, and works out what holds for all of them. */
#include "graph/load.h"
#include "common/files.h"
#include "common/job.h"
#include "common/output.h"
#include "graph/kronecker.h"
#include "graph/read.h"
#include "graph/save.h"

#include <inttypes.h>
#include <stdlib.h>

static outcome probe_outputs(const struct graph_flags *flags)
{
    outcome result = flags->out ? output_probe(flags->out) : OUTCOME_OK;
    return !result && flags->save_graph ? output_probe(flags->save_graph) : result;
}

static void survey_weights(struct edge_list *list)
{
    double largest = list->weights ? 0 : 1;
    bool has_fraction = false;
    for (size_t i = 0; list->weights && i < list->count; i++) {
        double weight = list->weights[i];
        largest = weight > largest ? weight : largest;
        /* Adding 2^52 rounds a smaller number to a whole one. */
        has_fraction |= (weight + 0x1p52) - 0x1p52 != weight;
    }
    double facts[] = {largest, has_fraction};
    MPI_Allreduce(MPI_IN_PLACE, facts, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    list->largest_weight = facts[0];
    list->has_integer_weights = facts[1] == 0 && facts[0] * (double)list->vertices <= 0x1p53;
}

static outcome save(const char *name, const struct edge_list *list)
{
    if (job_rank() == 0 && list->weights && has_extension(name, ".el"))
        fprintf(stderr, "warning: %s gets weights, which GAP reads only from a .wel file\n", name);
    if (job_rank() == 0 && !list->has_integer_weights && has_extension(name, ".wel"))
        fprintf(stderr,
                "warning: %s gets real weights, but GAP reads only integers; --kronecker gives "
                "those with --weights integer\n",
                name);
    return save_graph(name, list);
}

static void describe(struct edge_list *list, bool uses_weights)
{
    edge_list_describe(list, "%zu vertices, %" PRIu64 " %s edges", list->vertices, list->total,
                       list->is_undirected ? "undirected" : "directed");
    if (list->weights)
        edge_list_describe(list, "%s weights up to %.9g",
                           list->has_integer_weights ? "integer" : "real", list->largest_weight);
    else if (uses_weights)
        edge_list_describe(list, "every weight 1");
}

outcome graph_load(const struct graph_flags *flags, struct graph_needs needs,
                   struct edge_list *list)
{
    *list = (struct edge_list){0};
    outcome result = graph_flags_check(flags);
    if (!result && job_rank() == 0)
        result = probe_outputs(flags);
    result = job_agree(result);
    if (result)
        return result;

    bool uses_weights = needs.weights;
    needs.weights |= flags->save_graph && has_extension(flags->save_graph, ".wel");
    result = flags->graph ? read_graph(flags, needs, list) : kronecker_generate(flags, needs, list);
    if (result)
        return result;
    list->is_undirected |= flags->undirected;
    survey_weights(list);
    if (flags->save_graph)
        result = save(flags->save_graph, list);
    if (list->weights && !uses_weights) {
        free(list->weights);
        list->weights = NULL;
        survey_weights(list);
    }
    describe(list, uses_weights);
    return result;
}
