/* A queue of tickets under a budget. */
#include "cluster/admission.h"

void admission_open(struct admission *admission, struct node *node, size_t limit)
{
    *admission = (struct admission){.node = node, .limit = limit};
}

static bool may_admit(const struct admission *admission, const struct ticket *ticket)
{
    return admission->is_lifted || admission->admitted == 0 ||
           admission->admitted + ticket->bytes <= admission->limit ||
           atomic_load(&admission->node->holds) > 0;
}

/* Empty if the next ticket must wait. */
static struct fifo admit_next(struct admission *admission)
{
    struct fifo receives = {0};
    spin_lock(&admission->lock);
    struct chain *first = admission->waiting.first;
    if (first && may_admit(admission, CONTAINER(first, struct ticket, link))) {
        struct ticket *ticket = CONTAINER(fifo_pop(&admission->waiting), struct ticket, link);
        admission->admitted += ticket->bytes;
        admission->is_lifted &= admission->waiting.first != NULL;
        receives = ticket->receives;
    }
    spin_unlock(&admission->lock);
    return receives;
}

void admission_review(struct admission *admission)
{
    for (struct fifo receives = admit_next(admission); receives.first;
         receives = admit_next(admission))
        while (receives.first)
            job_satisfy(job_of_link(fifo_pop(&receives)));
}

bool admission_admit_all(struct admission *admission)
{
    spin_lock(&admission->lock);
    admission->is_lifted = admission->waiting.first;
    bool has_any = admission->is_lifted;
    spin_unlock(&admission->lock);
    admission_review(admission);
    return has_any;
}

static void refund(struct watcher *watcher)
{
    struct ticket *ticket = CONTAINER(watcher, struct ticket, watcher);
    struct admission *admission = ticket->admission;
    spin_lock(&admission->lock);
    admission->admitted -= ticket->bytes;
    spin_unlock(&admission->lock);
    pool_give(&admission->node->pool, ticket, sizeof *ticket);
    admission_review(admission);
}

struct ticket *ticket_create(struct admission *admission)
{
    struct ticket *ticket = pool_take(&admission->node->pool, sizeof *ticket);
    *ticket = (struct ticket){.watcher.notify = refund, .admission = admission};
    return ticket;
}

void ticket_add(struct ticket *ticket, struct job *receive, size_t bytes)
{
    job_add_condition(receive);
    fifo_push(&ticket->receives, &receive->link);
    ticket->bytes += bytes;
}

void ticket_present(struct ticket *ticket)
{
    struct admission *admission = ticket->admission;
    spin_lock(&admission->lock);
    fifo_push(&admission->waiting, &ticket->link);
    spin_unlock(&admission->lock);
    admission_review(admission);
}
