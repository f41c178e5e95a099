/* The CPU time that Linux control groups allow the calling process. */
#ifndef COVEY_NODE_PLACEMENT_QUOTA_H
#define COVEY_NODE_PLACEMENT_QUOTA_H

#include <stdint.h>

struct quota {
    double cores; /* 0 if there is no limit, or none can be read. */
    uint64_t id;  /* Of the group that sets it; the same from inside any container. */
};

/* The tightest limit of the process's group and its ancestors, in cgroup v1 or v2. `root` goes
 * before every path: "" for the running system. */
struct quota quota_read(const char *root);

#endif
