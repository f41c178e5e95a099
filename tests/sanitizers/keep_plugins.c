/* A suppression can only name a plugin of MPI's that is still loaded. */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
