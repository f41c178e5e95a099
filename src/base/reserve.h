/* Address space that is set aside for when memory runs out. It lets the ranks go on exchanging
 * messages, and so tell each other of the failure, and a call of many steps finish them. One for
 * the process, and for any thread. */
#ifndef COVEY_BASE_RESERVE_H
#define COVEY_BASE_RESERVE_H

#include <stdbool.h>

/* Takes back what has been spent, as far as the system allows. */
void reserve_refill(void);
/* Gives the system a part of it, so that an allocation can be retried. False if none is left. */
bool reserve_spend(void);
/* Spend a part if little else is left: the first at once, and the second now and then. Open MPI
 * hangs or exits when an allocation of its own fails. */
void reserve_check(void);
void reserve_watch(void);

#endif
