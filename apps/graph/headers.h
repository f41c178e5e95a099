/* The headers of the formats that state their sizes. Each call fills in the layout. */
#ifndef APPS_GRAPH_HEADERS_H
#define APPS_GRAPH_HEADERS_H

#include "graph/layout.h"

/* The banner is the input's next line. */
outcome header_market(struct reader *reader, struct layout *layout);

/* `line` is the one that the input last gave. */
outcome header_dimacs(const struct input *input, struct span line, struct layout *layout);
outcome header_metis(const struct input *input, struct span line, struct layout *layout);

#endif
