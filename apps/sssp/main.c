/* covey-sssp. */
#include "sssp/sssp.h"

int main(int argc, char **argv)
{
    return search_main(&sssp, argc, argv);
}
