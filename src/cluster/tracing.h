/* Tells the trace about transfers and migrations. All but the first are for jobs with a span. */
#ifndef COVEY_CLUSTER_TRACING_H
#define COVEY_CLUSTER_TRACING_H

#include "cluster/transfer_state.h"

/* Gives the transfer's job a span, if there is memory. It is after `cause`, unless that is 0. */
void tracing_submit_transfer(const struct transfer *transfer, span_index cause);
/* The first call counts as the moment at which the value leaves. */
void tracing_note_departure(const struct transfer *transfer);
void tracing_finish_transfer(const struct transfer *transfer);

/* `number` names the migration on both ranks. The first returns its span, or 0 without memory. */
span_index tracing_export(const struct job *job, uint64_t number, int guest);
/* It has run there. Otherwise it counts as returned. */
void tracing_confirm_export(const struct job *job, span_index migration);
void tracing_accept_guest(const struct job *job, uint64_t number, int home);

#endif
