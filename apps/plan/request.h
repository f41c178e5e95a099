/* Turns covey-plan's --devices and --ranks into the machine to plan for. */
#ifndef APPS_PLAN_REQUEST_H
#define APPS_PLAN_REQUEST_H

#include "common/options.h"
#include "plan/profile.h"

/* Each of `devices` is NAME=COUNT, perhaps followed by @RANK or @FIRST-LAST. Without any, the
 * profile's ranks are repeated in turn. Zero `ranks` means as many as the profile has. */
outcome request_machine(const struct profile *profile, struct text_list devices, size_t ranks,
                        struct machine *machine);

#endif
