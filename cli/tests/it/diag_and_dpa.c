/* Prints what the diag and dpa readers answer where a real card's answers have been reported. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <doca_telemetry_diag.h>
#include <doca_telemetry_dpa.h>
#include <hil_sim.h>

#define OK(call) ((call) ? (printf("refused: %s\n", #call), exit(1)) : (void)0)
#define SAY(what, call) printf("%s: %s\n", what, doca_error_get_name(call))

static const char *address = "03:00.0";
static const uint64_t rx_bytes = 0x1020000100000000;
static struct doca_devinfo *info;
static struct doca_dev *dev;
static struct doca_telemetry_diag *diag;

/* Replaces the context with a new one, and gives what its apply_config said. */
static doca_error_t configure(enum doca_telemetry_diag_sample_mode mode, uint64_t period, uint8_t log_samples)
{
    if (diag) {
        doca_telemetry_diag_stop(diag);
        OK(doca_telemetry_diag_destroy(diag));
    }
    OK(doca_telemetry_diag_create(dev, 0, &diag));
    OK(doca_telemetry_diag_set_sample_mode(diag, mode));
    OK(doca_telemetry_diag_set_sample_period(diag, period));
    OK(doca_telemetry_diag_set_log_max_num_samples(diag, log_samples));
    return doca_telemetry_diag_apply_config(diag);
}

static void start(void)
{
    uint64_t blamed;
    OK(doca_telemetry_diag_apply_counters_list_by_id(diag, &rx_bytes, 1, &blamed));
    OK(doca_telemetry_diag_start(diag));
}

/* Sleeps through a cycle of eight periods of 0.1 ms, and counts its samples. */
static uint32_t cycle(void)
{
    uint64_t samples[8 * 3];
    uint32_t count;
    usleep(2000);
    OK(doca_telemetry_diag_query_counters(diag, samples, 8, &count));
    return count;
}

static void ask_diag(void)
{
    const enum doca_telemetry_diag_sample_mode on_demand = DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND;
    uint32_t size, ids = 0, groups = 0;
    SAY("on demand with a period", configure(on_demand, 250000, 0));
    SAY("on demand with a ring", configure(on_demand, 0, 10));
    SAY("on demand with neither", configure(on_demand, 0, 0));
    for (uint64_t group = 0x1000; group < 0x1200; group += 0x20) {
        uint32_t before = ids;
        for (uint64_t counter = 0; counter < 0x20; counter++)
            ids += doca_telemetry_diag_check_data_id(diag, group << 48 | counter << 32) == DOCA_SUCCESS;
        groups += ids > before;
    }
    printf("data IDs: %u in %u groups\n", ids, groups);
    OK(doca_telemetry_diag_get_sample_size(diag, &size));
    printf("sample size before the start: %u\n", size);
    start();
    SAY("period 0 on demand", doca_telemetry_diag_reconfig_sample_period(diag, 0));

    OK(configure(DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE, 100000, 3));
    start();
    uint32_t first = cycle(), halted = cycle();
    OK(doca_telemetry_diag_reconfig_sample_period(diag, 100000));
    printf("single cycles around a new period: %u %u %u\n", first, halted, cycle());
}

static void ask_dpa(void)
{
    const enum doca_telemetry_dpa_counter_type tracer = DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER;
    static doca_telemetry_dpa_event_sample_t events[4096];
    struct doca_telemetry_dpa *dpa;
    uint32_t processes, threads, size, counts[3];
    uint64_t worker, armed;
    OK(doca_telemetry_dpa_get_all_process_id(info, &processes));
    OK(doca_telemetry_dpa_get_all_thread_id(info, &threads));
    OK(doca_telemetry_dpa_create(dev, &dpa));
    OK(doca_telemetry_dpa_set_max_perf_event_samples(dpa, 4096));
    OK(doca_telemetry_dpa_start(dpa));
    OK(doca_telemetry_dpa_get_thread_list_size(dpa, processes, threads, &size));
    printf("thread list: %.1f MB\n", size / 1e6);
    OK(hil_sim_witness(address, "dpa_armed", &armed));
    printf("armed at first: %u\n", (unsigned)armed);
    doca_error_t started = doca_telemetry_dpa_counter_start(dpa, processes, tracer);
    SAY("counter_start", started);
    if (started != DOCA_SUCCESS)
        return;

    OK(hil_sim_witness(address, "dpa_work_process", &worker));
    OK(hil_sim_stimulate(address, "dpa_work", 3000));
    OK(doca_telemetry_dpa_counter_stop(dpa, processes, tracer));
    OK(doca_telemetry_dpa_read_perf_event_list(dpa, worker, threads, &counts[0], events));
    OK(doca_telemetry_dpa_read_perf_event_list(dpa, worker, threads, &counts[1], events));
    OK(doca_telemetry_dpa_counter_start(dpa, processes, tracer));
    OK(hil_sim_stimulate(address, "dpa_work", 5));
    OK(doca_telemetry_dpa_read_perf_event_list(dpa, worker, threads, &counts[2], events));
    printf("events read, read again, and after a new start: %u %u %u\n", counts[0], counts[1], counts[2]);
}

int main(void)
{
    struct doca_devinfo **list;
    uint32_t count;
    OK(doca_devinfo_create_list(&list, &count));
    info = list[0];
    OK(doca_dev_open(info, &dev));
    ask_diag();
    ask_dpa();
    return 0;
}
