#include <hil_sim.h>

/* The run was simulated, so the simulator stands in for `ethtool -S` and for the traffic. */
uint64_t witness(const char *address, const char *quantity)
{
    uint64_t count = 0;

    STEP(hil_sim_witness(address, quantity, &count));
    return count;
}

void set_traffic(const char *address, int is_on)
{
    STEP(hil_sim_set_traffic(address, is_on ? 6000000 : 0, 1518, is_on ? 2000000 : 0, 1518));
}
