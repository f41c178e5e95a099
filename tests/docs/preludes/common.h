/* What the fragments of every page may assume. */
#include <covey/covey.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern MPI_Comm comm;
extern covey_runtime *runtime;
extern covey_kernel *kernel;
