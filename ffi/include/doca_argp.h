/* The part of the argument parser that NVIDIA's telemetry samples use. The harness never loads it. */
#pragma once

#include <doca_error.h>

struct doca_argp_param;

/* Says what a callback's first argument points to: the text, an int or a bool. */
enum doca_argp_type {
    DOCA_ARGP_TYPE_UNKNOWN = 0,
    DOCA_ARGP_TYPE_STRING = 1,
    DOCA_ARGP_TYPE_INT = 2,
    DOCA_ARGP_TYPE_BOOLEAN = 3,
};

typedef doca_error_t (*doca_argp_param_cb_t)(void *value, void *config);

doca_error_t doca_argp_init(const char *program_name, void *config);
doca_error_t doca_argp_register_param(struct doca_argp_param *param);
doca_error_t doca_argp_start(int argc, char **argv);
void doca_argp_usage(void);
doca_error_t doca_argp_destroy(void);

doca_error_t doca_argp_param_create(struct doca_argp_param **param_out);
void doca_argp_param_set_short_name(struct doca_argp_param *param, const char *name);
void doca_argp_param_set_long_name(struct doca_argp_param *param, const char *name);
void doca_argp_param_set_arguments(struct doca_argp_param *param, const char *arguments);
void doca_argp_param_set_description(struct doca_argp_param *param, const char *description);
void doca_argp_param_set_callback(struct doca_argp_param *param, doca_argp_param_cb_t callback);
void doca_argp_param_set_type(struct doca_argp_param *param, enum doca_argp_type kind);
void doca_argp_param_set_mandatory(struct doca_argp_param *param);
void doca_argp_param_set_multiplicity(struct doca_argp_param *param);
