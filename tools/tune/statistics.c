/* Wilcoxon's signed-rank test, exact, with the estimate and bound of Hodges and Lehmann.
 *
 * If a candidate changes nothing, the coin makes each pair's logarithm as likely to be negative as
 * positive. The test needs no more than that, so it holds under drift, outliers and skew. */
#include "tune/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MEANS = MOST_PAIRS * (MOST_PAIRS + 1) / 2 };

/* How many of the lowest sums of randomly chosen ranks are together no likelier than RISK. */
static size_t count_rare_sums(size_t pairs)
{
    double chances[MOST_MEANS + 1] = {ldexp(1, -(int)pairs)};
    for (size_t rank = 1; rank <= pairs; rank++)
        for (size_t sum = rank * (rank + 1) / 2; sum >= rank; sum--)
            chances[sum] += chances[sum - rank];
    size_t rare = 0;
    double total = chances[0];
    while (total <= RISK)
        total += chances[++rare];
    return rare;
}

struct speedup speedup_of(const double *ratios, size_t count)
{
    /* As many of these are negative as the ranks of the lost pairs add up to. */
    double means[MOST_MEANS];
    size_t mean_count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            means[mean_count++] = (log(ratios[i]) + log(ratios[j])) / 2;
    double middle = median(means, mean_count);
    size_t rare = count_rare_sums(count);
    return (struct speedup){.estimate = exp(middle), .least = rare ? exp(means[rare - 1]) : 0};
}
