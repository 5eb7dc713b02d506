/* Uses an installed simulator as any C program would. `tour` reads every domain; `own` holds diag until stdin ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <doca_log.h>
#include <doca_telemetry_diag.h>
#include <doca_telemetry_dpa.h>
#include <doca_telemetry_pcc.h>
#include <doca_version.h>
#include <hil_sim.h>
#if DOCA_VERSION_MINOR >= 4
#include <doca_telemetry_adp_retx.h>
#include <doca_telemetry_pci.h>
#include <doca_telemetry_phy.h>
#endif

#define CHECK(condition) ((condition) ? (void)0 : (printf("broken: %s\n", #condition), exit(1)))
#define OK(call) CHECK((call) == DOCA_SUCCESS)

static struct doca_devinfo *info;
static struct doca_dev *dev;
static char address[DOCA_DEVINFO_PCI_ADDR_SIZE];

static uint64_t witness(const char *quantity)
{
    uint64_t value;
    OK(hil_sim_witness(address, quantity, &value));
    return value;
}

/* Reads on to the first sample that was taken after this call began, and returns its one value. */
static uint64_t next_value(struct doca_telemetry_diag *diag)
{
    uint64_t sample[64];
    uint32_t count;
    for (int empty = 0;;) {
        doca_error_t result = doca_telemetry_diag_query_counters(diag, sample, 1, &count);
        CHECK(result == DOCA_SUCCESS || result == DOCA_ERROR_SKIPPED);
        if (count == 0)
            empty = 1;
        else if (empty)
            return ((doca_telemetry_diag_data_sample_format_1 *)sample)->data_value[0];
    }
}

static void tour_diag(void)
{
    struct doca_telemetry_diag *diag;
    uint64_t rx_bytes = 0x1020000100000000, blamed;
    OK(doca_telemetry_diag_create(dev, 0, &diag));
    OK(doca_telemetry_diag_set_output_format(diag, DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1));
    OK(doca_telemetry_diag_set_sample_mode(diag, DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE));
    OK(doca_telemetry_diag_set_sample_period(diag, 20000000));
    OK(doca_telemetry_diag_apply_config(diag));
    OK(doca_telemetry_diag_apply_counters_list_by_id(diag, &rx_bytes, 1, &blamed));
    OK(doca_telemetry_diag_start(diag));
    CHECK(doca_telemetry_diag_destroy(diag) == DOCA_ERROR_BAD_STATE);

    uint64_t before = next_value(diag);
    OK(hil_sim_set_traffic(address, 1000000, 1000, 5000, 64));
    while (witness("rx_packets") < 5000)
        ;
    OK(hil_sim_set_traffic(address, 0, 0, 0, 0));
    uint64_t after = next_value(diag);
    CHECK(after - before == witness("rx_bytes"));
    CHECK(after < before); /* It has wrapped. */
    OK(doca_telemetry_diag_stop(diag));
    OK(doca_telemetry_diag_destroy(diag));
}

static void tour_pcc(void)
{
    struct doca_telemetry_pcc *pcc;
    uint32_t count, counters[64];
    OK(doca_telemetry_pcc_create(dev, &pcc));
    OK(doca_telemetry_pcc_start(pcc));
    OK(doca_telemetry_pcc_get_and_clear_counters(pcc, 0, &count, NULL));
    OK(hil_sim_stimulate(address, "pcc_events", 7));
    OK(doca_telemetry_pcc_get_counters(pcc, 0, &count, counters));
    CHECK(counters[0] == 7 && counters[1] == 14);
    OK(doca_telemetry_pcc_stop(pcc));
    OK(doca_telemetry_pcc_destroy(pcc));
}

static void tour_dpa(void)
{
    struct doca_telemetry_dpa *dpa;
    uint32_t process = witness("dpa_work_process"), threads, count;
    doca_telemetry_dpa_cumul_info_t totals[8];
    doca_telemetry_dpa_event_sample_t events[32];
    OK(doca_telemetry_dpa_get_all_thread_id(info, &threads));
    OK(doca_telemetry_dpa_create(dev, &dpa));
    OK(doca_telemetry_dpa_set_max_perf_event_samples(dpa, 8));
    OK(doca_telemetry_dpa_start(dpa));
    OK(doca_telemetry_dpa_counter_start(dpa, process, DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT));
    OK(hil_sim_stimulate(address, "dpa_work", 9));
    OK(doca_telemetry_dpa_counter_stop(dpa, process, DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT));
    OK(doca_telemetry_dpa_read_cumul_info_list(dpa, process, threads, &count, totals));
    CHECK(count == 1 && totals[0].num_executions == 9);
    OK(doca_telemetry_dpa_counter_start(dpa, process, DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER));
    OK(hil_sim_stimulate(address, "dpa_work", 9));
    OK(doca_telemetry_dpa_read_perf_event_list(dpa, process, threads, &count, events));
    CHECK(count == 8 && events[7].type == DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL);
    CHECK(events[1].type == DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT);
    OK(doca_telemetry_dpa_stop(dpa));
    OK(doca_telemetry_dpa_destroy(dpa));
    CHECK(witness("dpa_armed") == 1); /* Counters stay as they are left. */
}

#if DOCA_VERSION_MINOR >= 4
static void tour_retx(void)
{
    struct doca_telemetry_adp_retx *retx;
    uint64_t bins[64];
    uint32_t count;
    uint8_t changed;
    OK(doca_telemetry_adp_retx_create(dev, &retx));
    OK(doca_telemetry_adp_retx_set_hist_num_bins(retx, 2));
    OK(doca_telemetry_adp_retx_set_hist_bin0_width(retx, 1));
    OK(doca_telemetry_adp_retx_set_hist_time_unit(retx, DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC));
    OK(doca_telemetry_adp_retx_set_hist_count_enable(retx, 1));
    OK(doca_telemetry_adp_retx_start(retx));
    OK(hil_sim_stimulate(address, "retransmissions", 11));
    OK(doca_telemetry_adp_retx_read_hist_bins(retx, &count, bins));
    CHECK(count == 2 && bins[0] == 5 && bins[1] == 6);
    OK(hil_sim_stimulate(address, "foreign_retx_config", 4));
    OK(doca_telemetry_adp_retx_detect_hist_conf_change(retx, &changed));
    OK(doca_telemetry_adp_retx_get_hist_num_bins(retx, &count));
    CHECK(changed == 1 && count == 4);
    OK(doca_telemetry_adp_retx_stop(retx));
    OK(doca_telemetry_adp_retx_destroy(retx));
}

static void tour_pci(void)
{
    struct doca_telemetry_pci *pci;
    struct doca_telemetry_pci_perf_counters_1 counters[2];
    uint64_t buckets[64] = {0}, reads = 0;
    OK(doca_telemetry_pci_create(dev, &pci));
    OK(doca_telemetry_pci_start(pci));
    OK(hil_sim_stimulate(address, "pci_errors", 50));
    OK(doca_telemetry_pci_read_perf_counters_1(pci, (struct doca_telemetry_pci_dpn){0, 0, 0}, counters));
    CHECK(counters->rx_errors == witness("pci_rx_errors"));
    OK(doca_telemetry_pci_read_latency_histogram_by_pci_addr(pci, address, buckets));
    for (int i = 0; i < 64; i++)
        reads += buckets[i];
    CHECK(reads == witness("pci_reads"));
    OK(doca_telemetry_pci_stop(pci));
    OK(doca_telemetry_pci_destroy(pci));
}

/* The simulator writes these structs by offset, so this also checks it against the headers. */
#define READ_PHY(name, variable)                                  \
    struct doca_telemetry_phy_##name variable[2];                 \
    memset(variable, 0x5a, sizeof(variable));                     \
    OK(doca_telemetry_phy_get_##name(phy, variable));             \
    CHECK(((uint8_t *)&variable[1])[-1] != 0x5a && *(uint8_t *)&variable[1] == 0x5a)

static void tour_phy(void)
{
    struct doca_telemetry_phy *phy;
    OK(doca_telemetry_phy_create(dev, &phy));
    OK(doca_telemetry_phy_start(phy));
    READ_PHY(operation_info, link);
    CHECK(link->state == DOCA_TELEMETRY_PHY_STATE_ACTIVE && link->fec_mode_active == witness("fec_mode"));
    READ_PHY(counter_and_ber_info, errors);
    CHECK(errors->effective_errors.effective_errors_counter == witness("phy_effective_errors"));
    CHECK(errors->raw_errors.raw_ber.ber_magnitude == 9);
    CHECK(errors->time_since_last_clear <= witness("phy_ms_since_clear"));
#if DOCA_VERSION_MINOR >= 6
    CHECK(errors->ethernet_counter_info.rx_bytes == witness("rx_bytes") && link->device_fw_version.major == 32);
#else
    CHECK(errors->link_down_counter == witness("phy_link_down"));
#endif
    READ_PHY(fec_histogram_info, histogram);
    CHECK(histogram->bin_range[5].low_val == 5 && histogram->bin_range[5].high_val == 5);
    READ_PHY(supported_info, supported);
    READ_PHY(troubleshooting_info, trouble);
    READ_PHY(module_info, module);
    OK(doca_telemetry_phy_stop(phy));
    OK(doca_telemetry_phy_destroy(phy));
}
#endif

static void tour(void)
{
    tour_diag();
    tour_pcc();
    tour_dpa();
#if DOCA_VERSION_MINOR >= 4
    tour_retx();
    tour_pci();
    tour_phy();
#endif
}

static void own(void)
{
    struct doca_telemetry_diag *diag;
    doca_error_t result = doca_telemetry_diag_create(dev, 0, &diag);
    printf("create: %s\n", doca_error_get_name(result));
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv)
{
    struct doca_log_backend *log;
    struct doca_devinfo **list;
    uint32_t count;
    OK(doca_log_backend_create_with_file_sdk(stderr, &log));
    OK(doca_log_backend_set_sdk_level(log, DOCA_LOG_LEVEL_DEBUG));
    OK(doca_devinfo_create_list(&list, &count));
    fprintf(stderr, "headers %s, library %s, %u devices\n", doca_version(), doca_version_runtime(), count);
    OK(doca_dev_open(list[0], &dev));
    OK(doca_devinfo_destroy_list(list));
    info = doca_dev_as_devinfo(dev);
    OK(doca_devinfo_get_pci_addr_str(info, address));
    if (argc > 1 && strcmp(argv[1], "own") == 0)
        own();
    else
        tour();
    OK(doca_dev_close(dev));
    return 0;
}
