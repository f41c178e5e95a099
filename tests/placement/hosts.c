/* A synthetic description cannot hold PCI devices, so they are written into its XML form. */
#include "placement/hosts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUS_ID "0000:%02x:00.0"

static void write_with_gpus(FILE *out, const char *xml)
{
    for (int gpu = 0; gpu < HOST_GPUS;) {
        const char *socket = strstr(xml, "<object type=\"Package\"");
        assert_non_null(socket);
        const char *inside = strchr(socket, '>') + 1;
        fprintf(out, "%.*s", (int)(inside - xml), xml);
        for (int end = gpu + HOST_GPUS / 2; gpu < end; gpu++)
            fprintf(out,
                    "<object type=\"PCIDev\" gp_index=\"%d\" pci_busid=\"" BUS_ID
                    "\" pci_type=\"0302 [10de:2330] [0000:0000] a1\"/>",
                    1000 + gpu, gpu + 1);
        xml = inside;
    }
    fputs(xml, out);
}

static void write_host(FILE *out)
{
    hwloc_topology_t plain = NULL;
    char *xml = NULL;
    int length = 0;
    assert_int_equal(hwloc_topology_init(&plain), 0);
    assert_int_equal(hwloc_topology_set_synthetic(plain, "package:2 [numa] core:8 pu:2"), 0);
    assert_int_equal(hwloc_topology_load(plain), 0);
    assert_int_equal(hwloc_topology_export_xmlbuffer(plain, &xml, &length, 0), 0);
    write_with_gpus(out, xml);
    hwloc_free_xmlbuffer(plain, xml);
    hwloc_topology_destroy(plain);
}

int job_open(void **state)
{
    char path[] = "host-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    write_host(file);
    assert_int_equal(fclose(file), 0);
    struct job *job = calloc(1, sizeof *job);
    assert_non_null(job);
    *state = job;
    unsetenv("HWLOC_SYNTHETIC");
    setenv("HWLOC_XMLFILE", path, 1);
    assert_int_equal(placement_load_topology(true, &job->topology), COVEY_OK);
    return remove(path);
}

int job_close(void **state)
{
    struct job *job = *state;
    for (int rank = 0; rank < MOST_RANKS; rank++)
        placement_free(&job->placements[rank]);
    hwloc_topology_destroy(job->topology);
    free(job);
    return 0;
}

static struct claim make_claim(const char *threads, const char *gpus)
{
    struct claim claim = {.workers = SETTING_AUTO, .devices = SETTING_AUTO, .bind = true};
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    assert_int_equal(hwloc_bitmap_list_sscanf(binding, threads), 0);
    hwloc_bitmap_to_ulongs(binding, sizeof claim.cpus / sizeof *claim.cpus, claim.cpus);
    hwloc_bitmap_free(binding);
    for (; *gpus; gpus++) {
        struct device_identity *identity = &claim.visible[claim.visible_count++];
        identity->uuid[15] = (unsigned char)(*gpus - '0');
        snprintf(identity->bus_id, sizeof identity->bus_id, BUS_ID, identity->uuid[15] + 1);
    }
    return claim;
}

struct claim *job_add(struct job *job, int count, const char *threads, const char *gpus)
{
    assert_in_range(job->count + count, 1, MOST_RANKS);
    for (int i = 0; i < count; i++, job->count++) {
        job->claims[job->count] = make_claim(threads, gpus);
        job->claims[job->count].rank = FIRST_RANK + job->count;
    }
    return &job->claims[job->count - count];
}

covey_status job_decide(struct job *job)
{
    covey_status first = COVEY_OK;
    char message[MESSAGE_CAPACITY] = "";
    for (int rank = 0; rank < job->count; rank++) {
        struct placement *placement = &job->placements[rank];
        placement_free(placement);
        covey_status status =
            placement_decide(job->topology, job->claims, job->count, rank, placement);
        if (rank == 0) {
            first = status;
            snprintf(message, sizeof message, "%s", covey_error());
        }
        assert_int_equal(status, first);
        assert_string_equal(covey_error(), message);
    }
    return first;
}

int job_gpu(const struct job *job, int rank, int device)
{
    return job->claims[rank].visible[job->placements[rank].devices[device].ordinal].uuid[15];
}

void assert_threads(hwloc_const_bitmap_t actual, const char *expected)
{
    char text[256];
    hwloc_bitmap_list_snprintf(text, sizeof text, actual);
    assert_string_equal(text, expected);
}

void assert_share(const struct job *job, int rank, const char *threads, int workers,
                  const char *gpus)
{
    const struct placement *placement = &job->placements[rank];
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    for (int i = 0; i < placement->core_count; i++)
        hwloc_bitmap_or(all, all, placement->cores[i]);
    assert_threads(all, threads);
    hwloc_bitmap_free(all);
    assert_int_equal(placement->cpu_workers, workers);
    char numbers[MAX_DEVICES + 1] = "";
    for (int i = 0; i < placement->device_count; i++)
        numbers[i] = (char)('0' + job_gpu(job, rank, i));
    assert_string_equal(numbers, gpus);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
