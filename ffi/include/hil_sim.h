/* Controls of the simulator. No real DOCA has them. An int result of 0 is success, unless stated. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Describes the simulator's configuration. Its presence marks a library as the simulator. */
const char *hil_sim_marker(void);

/* 1 if the simulated release lacks the function; the loader then treats it as missing. */
int hil_sim_hides_symbol(const char *name);

int hil_sim_set_traffic(
    const char *pci_addr, uint64_t rx_packets_per_s, uint32_t rx_frame_bytes, uint64_t tx_packets_per_s,
    uint32_t tx_frame_bytes);

int hil_sim_stimulate(const char *pci_addr, const char *stimulus, uint64_t amount);

/* The true value of a quantity, untouched by faults. */
int hil_sim_witness(const char *pci_addr, const char *quantity, uint64_t *value);

/* The keys are part, serial, mode, firmware, driver, link and lab. */
int hil_sim_card_fact(const char *pci_addr, const char *key, char *text, size_t size);

/* Stands in for the kernel's files about a card, under /sys and /proc. */
int hil_sim_read_file(const char *path, uint8_t *bytes, size_t size, size_t *length);

/* Stands in for a program of the lab around that port. The command is a JSON list of its words.
   It prints as the program does, and the result is its exit code. */
int hil_sim_run_tool(const char *pci_addr, const char *command);
