/* Fits seconds = a * work^b to the nearest sizes only, since caches and occupancy bend the curve.
 * The fit is Theil and Sen's, by medians, so that one spoilt size does not tilt it. */
#include "node/model_curve.h"

#include <math.h>

enum { FITTED = 5, PAIRS = FITTED * (FITTED - 1) / 2 };

static const double UNKNOWN = -1;
static const double LEAST_SPACING = 0.3; /* In log work. Between nearer sizes, a slope is noise. */
static const double STEEPEST = 3;
static const double REACH =
    3; /* How far a fit holds beyond its points, over their span in log work. */
static const double SHORTEST_SCALED = 1e-4; /* Seconds that a lone size needs to be scaled up. */

/* Logarithms, by rising work. */
struct window {
    int count;
    double work[FITTED];
    double seconds[FITTED];
};

static double median(double *values, int count)
{
    for (int i = 1; i < count; i++) {
        double value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static struct window nearest(const struct curve *curve, int first, double work)
{
    const struct curve_point *points = curve->points;
    while (first + FITTED < curve->count &&
           work / points[first].work > points[first + FITTED].work / work)
        first++;
    struct window window = {0};
    for (int i = first; i < curve->count && window.count < FITTED; i++, window.count++) {
        window.work[window.count] = log(points[i].work);
        window.seconds[window.count] = log(points[i].seconds);
    }
    return window;
}

/* UNKNOWN if no two points are far enough apart. */
static double exponent_of(const struct window *window)
{
    double slopes[PAIRS];
    int count = 0;
    for (int i = 0; i < window->count; i++) {
        for (int j = 0; j < i; j++) {
            double spacing = window->work[i] - window->work[j];
            if (spacing >= LEAST_SPACING)
                slopes[count++] = (window->seconds[i] - window->seconds[j]) / spacing;
        }
    }
    return count ? fmin(fmax(median(slopes, count), 0), STEEPEST) : UNKNOWN;
}

/* From the points that start at `first`. Beyond the fit's reach, time goes in proportion. */
static double from_fit(const struct curve *curve, int first, double work)
{
    struct window window = nearest(curve, first, work);
    double exponent = exponent_of(&window);
    if (exponent < 0)
        return UNKNOWN;
    double least = window.work[0];
    double most = window.work[window.count - 1];
    double reach = REACH * (most - least);
    double wanted = log(work);
    if (wanted > most + reach && !curve->work_is_flops)
        return UNKNOWN;
    double reached = fmin(fmax(wanted, least - reach), most + reach);
    double estimates[FITTED] = {0};
    for (int i = 0; i < window.count; i++)
        estimates[i] = window.seconds[i] + exponent * (reached - window.work[i]);
    return fmax(exp(median(estimates, window.count) + wanted - reached), curve->overhead);
}

/* On the line through the sizes on either side, or in proportion to the only one. */
static double from_neighbours(const struct curve *curve, double work)
{
    const struct curve_point *above = curve->points;
    const struct curve_point *last = &curve->points[curve->count - 1];
    while (above < last && above->work < work)
        above++;
    double scaled = above->seconds * work / above->work;
    if (above->work < work)
        return curve->work_is_flops && above->seconds >= SHORTEST_SCALED ? scaled : UNKNOWN;
    if (above == curve->points)
        return fmax(scaled, fmin(above->seconds, curve->overhead));
    const struct curve_point *below = above - 1;
    return below->seconds +
           (above->seconds - below->seconds) * (work - below->work) / (above->work - below->work);
}

double curve_predict(const struct curve *curve, double work)
{
    int first = curve->count;
    while (first > 0 && curve->points[first - 1].seconds >= curve->shortest_fitted)
        first--;
    bool is_fitted = first < curve->count && (first == 0 || work >= curve->points[first].work);
    double seconds = is_fitted ? from_fit(curve, first, work) : UNKNOWN;
    return seconds >= 0 ? seconds : from_neighbours(curve, work);
}
