/* covey-bfs. */
#include "bfs/bfs.h"

int main(int argc, char **argv)
{
    return search_main(&bfs, argc, argv);
}
