/* Direction-optimising breadth-first search. A result is the parents, and then the depths. */
#ifndef APPS_BFS_BFS_H
#define APPS_BFS_BFS_H

#include "search/algorithm.h"

extern const struct algorithm bfs;

#endif
