/* Turns the phases' findings into covey-preempt's fields. */
#ifndef APPS_PREEMPT_SUMMARY_H
#define APPS_PREEMPT_SUMMARY_H

#include "preempt/phase.h"

/* Local. It sorts the findings' times. */
void summarise(const struct experiment *experiment, struct findings findings[PHASES]);

#endif
