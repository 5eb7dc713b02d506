struct doca_telemetry_diag *diag;
uint32_t sample_size, ring;
size_t value_offset;

void open_counter(int format, int mode, int clock, uint64_t period_ns, int log_samples, const uint64_t *ids,
                  uint32_t count, int index)
{
    uint64_t refused_id;

    STEP(doca_telemetry_diag_create(device, 0, &diag));
    STEP(doca_telemetry_diag_set_output_format(diag, format));
    STEP(doca_telemetry_diag_set_sample_period(diag, period_ns));
    STEP(doca_telemetry_diag_set_log_max_num_samples(diag, log_samples));
    STEP(doca_telemetry_diag_set_max_num_data_ids(diag, count));
    STEP(doca_telemetry_diag_set_sync_mode(diag, DOCA_TELEMETRY_DIAG_SYNC_MODE_NO_SYNC));
    STEP(doca_telemetry_diag_set_sample_mode(diag, mode));
    STEP(doca_telemetry_diag_set_data_clear(diag, 0));
    STEP(doca_telemetry_diag_set_data_timestamp_source(diag, clock));
    STEP(doca_telemetry_diag_apply_config(diag));
    STEP(doca_telemetry_diag_apply_counters_list_by_id(diag, ids, count, &refused_id));
    STEP(doca_telemetry_diag_start(diag));
    STEP(doca_telemetry_diag_get_sample_size(diag, &sample_size));
    ring = 1 << log_samples;
    if (format == DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0)
        value_offset = offsetof(doca_telemetry_diag_data_sample_format_0, value[index].data_value);
    else
        value_offset = offsetof(doca_telemetry_diag_data_sample_format_1, data_value[index]);
}

/* From the newest sample. */
uint64_t read_counter(void)
{
    uint32_t count = 0;
    uint64_t value;

    for (int turn = 0; turn < 4 || count == 0; turn++) {
        usleep(50000);
        doca_error_t result = doca_telemetry_diag_query_counters(diag, buffer, ring, &count);
        if (result == DOCA_ERROR_AGAIN && turn < 100)
            count = 0;
        else
            step("doca_telemetry_diag_query_counters", turn < 100 ? result : DOCA_ERROR_TIME_OUT);
    }
    memcpy(&value, buffer + (size_t)(count - 1) * sample_size + value_offset, sizeof(value));
    return value;
}

void close_counter(void)
{
    MAY_FAIL(doca_telemetry_diag_stop(diag));
    MAY_FAIL(doca_telemetry_diag_destroy(diag));
}
