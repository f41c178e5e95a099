/* An event is an empty handle that its task writes and later tasks read, so it crosses ranks and
 * carries a failure as any value does. */
#ifndef COVEY_SRC_EVENT_H
#define COVEY_SRC_EVENT_H

#include "runtime.h"

#define EVENT_SHAPE ((struct shape){.columns = 1, .element_size = 1, .form = FORM_EVENT})

struct covey_event {
    covey_handle handle;
    struct list link;
};

/* Under the submission lock, with data_footprint reserved. The first may still return NULL for lack
 * of memory. */
covey_event *event_create(covey_runtime *runtime, const covey_kernel *kernel, int home,
                          bool is_shared);
void event_free(covey_event *event);

#endif
