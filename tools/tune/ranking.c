/* Ranks the candidates by the race's times, and puts the verdict in words. */
#include "tune/ranking.h"
#include "common/text.h"

#include <math.h>

const struct choice *ranking_winner(const struct search *search)
{
    return search->verdict == VERDICT_GAIN ? &search->leader->choice
                                           : &search->candidates[0].choice;
}

static const char *why_undecided(const struct search *search)
{
    if (search->candidates[0].failure[0])
        return "The baseline failed";
    return search->is_interrupted ? "Interrupted" : "The time ran out";
}

void ranking_verdict(const struct search *search, char text[VERDICT_CAPACITY])
{
    char leader[TRIAL_CAPACITY] = "";
    if (search->leader)
        choice_describe(search->space, &search->leader->choice, leader);
    struct speedup speedup = search->speedup;
    if (search->verdict == VERDICT_GAIN)
        snprintf(text, VERDICT_CAPACITY,
                 "Gain: %s\nIn %zu fresh pairs of runs it was %.2f times as fast as the baseline, "
                 "and at least %.2f with %.0f%% confidence.\n",
                 leader, search->pairs, speedup.estimate, floor(100 * speedup.least) / 100,
                 100 * (1 - RISK));
    else if (search->verdict == VERDICT_UNDECIDED && search->leader)
        snprintf(text, VERDICT_CAPACITY,
                 "%s, so no gain is claimed.\nIn the lead, perhaps by chance: %s\n",
                 why_undecided(search), leader);
    else if (search->verdict == VERDICT_UNDECIDED)
        snprintf(text, VERDICT_CAPACITY, "%s, so no gain is claimed.\n", why_undecided(search));
    else if (!search->leader)
        snprintf(text, VERDICT_CAPACITY,
                 "No gain: no candidate was 1%% faster than the baseline.\n");
    else if (search->leader->failure[0])
        snprintf(text, VERDICT_CAPACITY, "No gain: %s led, but then failed.\n", leader);
    else
        snprintf(text, VERDICT_CAPACITY,
                 "No gain beyond the noise.\n%s led, but in %zu fresh pairs of runs it was %.2f "
                 "times as fast as the baseline, and may be only %.2f.\n",
                 leader, search->pairs, speedup.estimate, floor(100 * speedup.least) / 100);
}

static bool is_timed(const struct candidate *candidate)
{
    return candidate->runs > 0 && !candidate->failure[0];
}

/* The timed ones by their medians, then those that failed, then those that were never run. */
static bool comes_before(const struct candidate *one, const struct candidate *other)
{
    if (is_timed(one))
        return !is_timed(other) || one->median < other->median;
    return one->failure[0] && !is_timed(other) && !other->failure[0];
}

static void sort(const struct search *search, const struct candidate *sorted[MOST_CANDIDATES])
{
    for (size_t i = 0; i < search->candidate_count; i++) {
        size_t place = i;
        for (; place > 0 && comes_before(&search->candidates[i], sorted[place - 1]); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = &search->candidates[i];
    }
}

static void print_row(const struct search *search, const struct candidate *candidate, size_t place)
{
    char settings[TRIAL_CAPACITY];
    choice_describe(search->space, &candidate->choice, settings);
    if (is_timed(candidate))
        printf("%4zu%c  %10.4g  %8.2g  %4zu  ", place, candidate == search->leader ? '*' : ' ',
               candidate->median, candidate->seconds[candidate->runs - 1] - candidate->seconds[0],
               candidate->runs);
    else
        printf("%17s%18s", candidate->failure[0] ? "failed" : "not run", "");
    printf("%s%s", settings[0] ? settings : "(the baseline)", candidate->failure[0] ? ": " : "");
    text_print(candidate->failure);
    putchar('\n');
}

void ranking_print(const struct search *search)
{
    const struct candidate *sorted[MOST_CANDIDATES];
    sort(search, sorted);
    puts("place     seconds    spread  runs  settings");
    for (size_t i = 0; i < search->candidate_count; i++)
        print_row(search, sorted[i], i + 1);
    char verdict[VERDICT_CAPACITY];
    ranking_verdict(search, verdict);
    printf("\n%s", verdict);
}

static json_t *choice_json(const struct space *space, const struct choice *choice)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < space->knob_count; i++)
        if (choice->values[i])
            json_object_set_new(settings, space->knobs[i].name,
                                json_string(choice_value(space, choice, i)));
    return settings;
}

static json_t *candidate_json(const struct space *space, const struct candidate *candidate)
{
    return json_pack("{so so? si so?}", "settings", choice_json(space, &candidate->choice),
                     "seconds", is_timed(candidate) ? json_real(candidate->median) : NULL, "runs",
                     (int)candidate->runs, "failure",
                     candidate->failure[0] ? text_to_json(candidate->failure) : NULL);
}

json_t *ranking_json(const struct search *search)
{
    static const char *const verdicts[] = {
        [VERDICT_NO_GAIN] = "no_gain", [VERDICT_GAIN] = "gain", [VERDICT_UNDECIDED] = "undecided"};
    const struct candidate *sorted[MOST_CANDIDATES];
    sort(search, sorted);
    json_t *candidates = json_array();
    for (size_t i = 0; i < search->candidate_count; i++)
        json_array_append_new(candidates, candidate_json(search->space, sorted[i]));
    bool is_gain = search->verdict == VERDICT_GAIN;
    return json_pack("{ss so so? so? si so}", "verdict", verdicts[search->verdict], "settings",
                     choice_json(search->space, ranking_winner(search)), "speedup",
                     is_gain ? json_real(search->speedup.estimate) : NULL, "least_speedup",
                     is_gain ? json_real(search->speedup.least) : NULL, "pairs", (int)search->pairs,
                     "candidates", candidates);
}
