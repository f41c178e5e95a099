/* Predicts a search's time from a profile, for any placement of the segments on a machine. */
#ifndef APPS_PLAN_MODEL_H
#define APPS_PLAN_MODEL_H

#include "plan/profile.h"

/* The device of each segment, by its position in the machine. */
typedef uint16_t placement[MOST_SEGMENTS];

/* In microseconds for each search, of what the search waits for. */
struct forecast {
    double steps;
    double joins;
    double transfers;
    double excess_bytes; /* By which segments overfill their GPUs. */
};

/* What is best for one segment on one kind of device. */
struct choice {
    enum method methods[STEP_KINDS];
    double time; /* Of all its steps. */
};

struct model {
    const struct profile *profile;
    const struct machine *machine;
    size_t segments;
    size_t kinds[MOST_DEVICES]; /* By device. */
    struct choice choices[MOST_KINDS][MOST_SEGMENTS];
    size_t effort; /* Of all forecasts so far, in turns of their inner loops. */

    /* Of the placement in hand: device i has the members from starts[i] until starts[i + 1]. */
    size_t starts[MOST_DEVICES + 2];
    size_t members[MOST_SEGMENTS];
    double ends[MOST_CORES]; /* Of one device's cores, in one group. */
};

/* The profile must have every device's name, and a network if there are several ranks. */
void model_start(struct model *model, const struct profile *profile, const struct machine *machine);

struct forecast model_forecast(struct model *model, const placement places);

static inline const struct choice *model_choice(const struct model *model, size_t device,
                                                size_t segment)
{
    return &model->choices[model->kinds[device]][segment];
}

static inline double forecast_time(struct forecast forecast)
{
    return forecast.steps + forecast.joins + forecast.transfers;
}

#endif
