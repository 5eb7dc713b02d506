struct doca_telemetry_phy *phy;
size_t value_offset;

void open_counter(size_t offset)
{
    value_offset = offset;
    STEP(doca_telemetry_phy_create(device, &phy));
    STEP(doca_telemetry_phy_start(phy));
}

uint64_t read_counter(void)
{
    uint64_t value;

    STEP(doca_telemetry_phy_get_counter_and_ber_info(phy, (void *)buffer));
    memcpy(&value, buffer + value_offset, sizeof(value));
    return value;
}

void close_counter(void)
{
    MAY_FAIL(doca_telemetry_phy_stop(phy));
    MAY_FAIL(doca_telemetry_phy_destroy(phy));
}
