/* Lays out the facts as text. Whatever may come from outside goes through text_print. */
#include "info/print.h"
#include "common/text.h"

#include <stdbool.h>

enum { NAME_WIDTH = 24, VALUE_WIDTH = 14, CHOICE_WIDTH = 10 };

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int number_in(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* With at least two blanks after it. */
static void print_column(const char *text, int width)
{
    int length = text_print(text && !*text ? "\"\"" : text);
    printf("%*s", length < width ? width - length + 2 : 2, "");
}

static void print_line(const char *start, const char *text)
{
    fputs(start, stdout);
    text_print(text);
    putchar('\n');
}

/* As "ranks 0-3,6". */
static void print_ranks(const json_t *ranks)
{
    size_t count = json_array_size(ranks);
    printf("rank%s ", plural(count));
    for (size_t first = 0, end = 1; first < count; first = end++) {
        json_int_t low = json_integer_value(json_array_get(ranks, first));
        json_int_t high = low;
        for (; end < count && json_integer_value(json_array_get(ranks, end)) == high + 1; end++)
            high++;
        printf("%s%d", first ? "," : "", (int)low);
        if (high > low)
            printf("-%d", (int)high);
    }
}

static void print_cpu(const json_t *cpu)
{
    int workers = number_in(cpu, "workers");
    printf("  CPU        %d worker%s on hardware threads %s", workers, plural((size_t)workers),
           text_in(cpu, "threads"));
    print_line(": ", text_in(cpu, "reason"));
    if (text_in(cpu, "unpinned"))
        print_line("             not pinned: ", text_in(cpu, "unpinned"));
}

static double gibibytes_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key)) / 0x1p30;
}

static void print_gpus(const json_t *gpu)
{
    const json_t *devices = json_object_get(gpu, "devices");
    printf("  GPUs       %zu", json_array_size(devices));
    print_line(": ", text_in(gpu, "reason"));
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        printf("             device %d: %s, %d SMs, a pool of %.3g of %.3g GiB",
               number_in(device, "ordinal"), text_in(device, "name"), number_in(device, "sms"),
               gibibytes_in(device, "pool_bytes"), gibibytes_in(device, "bytes"));
        if (number_in(device, "ranks") > 1)
            printf(", shared by %d ranks", number_in(device, "ranks"));
        print_line(*text_in(device, "bus_id") ? ", at " : "", text_in(device, "bus_id"));
    }
}

static void print_rank(const json_t *rank, size_t number)
{
    static const char *const choices[] = {"transport", "policy", "balancer"};
    printf("\nRank %zu", number);
    print_line(" on ", text_in(rank, "host"));
    print_cpu(json_object_get(rank, "cpu"));
    print_gpus(json_object_get(rank, "gpu"));
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const json_t *choice = json_object_get(rank, choices[i]);
        printf("  %-*s ", CHOICE_WIDTH, choices[i]);
        text_print(text_in(choice, "name"));
        print_line(": ", text_in(choice, "reason"));
    }
}

static void print_setting(const char *name, const json_t *groups, size_t rank_count)
{
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        const json_t *ranks = json_object_get(group, "ranks");
        fputs("  ", stdout);
        print_column(name, NAME_WIDTH);
        print_column(text_in(group, "value"), VALUE_WIDTH);
        text_print(text_in(group, "origin"));
        if (json_array_size(ranks) < rank_count) {
            fputs(", on ", stdout);
            print_ranks(ranks);
        }
        putchar('\n');
    }
}

static void print_catalogue(const char *title, const json_t *list)
{
    printf("\n%s\n", title);
    for (size_t i = 0; i < json_array_size(list); i++) {
        fputs("  ", stdout);
        print_column(text_in(json_array_get(list, i), "name"), CHOICE_WIDTH - 1);
        print_line("", text_in(json_array_get(list, i), "description"));
    }
}

static void print_kernel(const json_t *kernel)
{
    int timings = number_in(kernel, "timings");
    double least = json_number_value(json_object_get(kernel, "least_seconds"));
    double most = json_number_value(json_object_get(kernel, "most_seconds"));
    fputs("    ", stdout);
    print_column(text_in(kernel, "name"), NAME_WIDTH - 2);
    if (text_in(kernel, "problem"))
        print_line("ignored: ", text_in(kernel, "problem"));
    else if (timings == 1)
        printf("1 timing, of %.4g ms\n", 1e3 * least);
    else if (timings > 1)
        printf("%d timings, from %.4g to %.4g ms\n", timings, 1e3 * least, 1e3 * most);
    else
        puts("no timings");
}

static void print_models(const json_t *models, bool names_ranks)
{
    const json_t *hardware = json_object_get(models, "hardware");
    fputs(text_in(models, "folder") ? "\nSaved models in " : "\nSaved models", stdout);
    text_print(text_in(models, "folder"));
    if (names_ranks) {
        fputs(", as seen by ", stdout);
        print_ranks(json_object_get(models, "ranks"));
    }
    putchar('\n');
    if (json_array_size(hardware) == 0)
        print_line(text_in(models, "problem") ? "  none: " : "  none", text_in(models, "problem"));
    for (size_t i = 0; i < json_array_size(hardware); i++) {
        const json_t *entry = json_array_get(hardware, i);
        const json_t *kernels = json_object_get(entry, "kernels");
        fputs("  ", stdout);
        text_print(text_in(entry, "name"));
        puts(json_is_true(json_object_get(entry, "suits")) ? "" : " (other hardware)");
        for (size_t j = 0; j < json_array_size(kernels); j++)
            print_kernel(json_array_get(kernels, j));
    }
}

void print_facts(json_t *facts)
{
    const json_t *ranks = json_object_get(facts, "by_rank");
    size_t rank_count = json_array_size(ranks);
    printf("Covey %s on %zu rank%s\n", text_in(facts, "version"), rank_count, plural(rank_count));
    for (size_t i = 0; i < rank_count; i++)
        print_rank(json_array_get(ranks, i), i);

    puts("\nSettings, and where each comes from");
    const char *name = NULL;
    json_t *groups = NULL;
    json_object_foreach (json_object_get(facts, "settings"), name, groups) {
        print_setting(name, groups, rank_count);
    }
    print_catalogue("Policies, for node.policy", json_object_get(facts, "policies"));
    print_catalogue("Balancers, for cluster.balancer", json_object_get(facts, "balancers"));
    const json_t *models = json_object_get(facts, "models");
    for (size_t i = 0; i < json_array_size(models); i++)
        print_models(json_array_get(models, i), json_array_size(models) > 1);
}
