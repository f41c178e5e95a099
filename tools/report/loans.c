/* Sorts a trace's returns by their tasks, and finds a task's by bisection. */
#include "report/loans.h"

#include <stdlib.h>

static int compare(double first, double second)
{
    return (first > second) - (first < second);
}

static int by_task(const struct loan *first, const struct loan *second)
{
    int order = compare(first->rank, second->rank);
    return order ? order : compare(first->submitted, second->submitted);
}

static int by_task_and_time(const void *first, const void *second)
{
    const struct loan *one = first;
    const struct loan *other = second;
    int order = by_task(one, other);
    return order ? order : compare(one->left, other->left);
}

static struct loan loan_of(const struct trace *trace, const struct span *span)
{
    return (struct loan){rank_of(trace, span), span->submitted, span->ready, span->start, false};
}

outcome loans_list(const struct trace *trace, struct loans *loans)
{
    *loans = (struct loans){calloc(trace->span_count + 1, sizeof *loans->items), 0};
    if (!loans->items)
        return OUT_OF_MEMORY();
    for (size_t i = 0; i < trace->span_count; i++)
        if (trace->spans[i].kind == SPAN_RETURN)
            loans->items[loans->count++] = loan_of(trace, &trace->spans[i]);
    qsort(loans->items, loans->count, sizeof *loans->items, by_task_and_time);
    return OUTCOME_OK;
}

struct loans loans_take(struct loans all, const struct trace *trace, const struct span *span)
{
    struct loan wanted = loan_of(trace, span);
    size_t first = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (by_task(&all.items[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    struct loans own = {all.items + first, 0};
    for (struct loan *loan = own.items;
         loan != all.items + all.count && !loan->is_taken && by_task(loan, &wanted) == 0; loan++) {
        loan->is_taken = true;
        own.count++;
    }
    return own;
}
