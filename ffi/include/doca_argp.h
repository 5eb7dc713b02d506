/* The part of the argument parser that NVIDIA's exporter samples call. The harness never loads it. */
#pragma once

#include <doca_error.h>

doca_error_t doca_argp_init(const char *program_name, void *config);
doca_error_t doca_argp_start(int argc, char **argv);
doca_error_t doca_argp_destroy(void);
