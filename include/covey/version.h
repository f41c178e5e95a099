/* The release of these headers, and that of the library which a program has loaded. */
#ifndef COVEY_VERSION_H
#define COVEY_VERSION_H

#include <covey/types.h>

#define COVEY_VERSION_MAJOR 0
#define COVEY_VERSION_MINOR 1
#define COVEY_VERSION_PATCH 0

/* As "major.minor.patch". */
COVEY_API const char *covey_version(void);

#endif
