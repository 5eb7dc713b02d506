/* Log backends, and the macros through which a program logs. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
/* NVIDIA's samples use these without including them. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <doca_error.h>

struct doca_log_backend;

enum doca_log_level {
    DOCA_LOG_LEVEL_DISABLE = 10,
    DOCA_LOG_LEVEL_CRIT = 20,
    DOCA_LOG_LEVEL_ERROR = 30,
    DOCA_LOG_LEVEL_WARNING = 40,
    DOCA_LOG_LEVEL_INFO = 50,
    DOCA_LOG_LEVEL_DEBUG = 60,
    DOCA_LOG_LEVEL_TRACE = 70,
};

/* Backends for a program's own messages. */
doca_error_t doca_log_backend_create_standard(void);
doca_error_t doca_log_backend_create_with_file(FILE *file, struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_fd(int fd, struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_buf(
    char *buffer, size_t capacity, void (*flush)(char *text), struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_syslog(const char *name, struct doca_log_backend **backend_out);

/* Backends for the libraries' messages. */
doca_error_t doca_log_backend_create_with_file_sdk(FILE *file, struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_fd_sdk(int fd, struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_buf_sdk(
    char *buffer, size_t capacity, void (*flush)(char *text), struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_create_with_syslog_sdk(const char *name, struct doca_log_backend **backend_out);
doca_error_t doca_log_backend_set_sdk_level(struct doca_log_backend *backend, uint32_t level);
doca_error_t doca_log_level_set_global_sdk_limit(uint32_t level);
uint32_t doca_log_level_get_global_sdk_limit(void);

/* Hands a program's message to its backends. Only the simulator has this, for the macros below. */
void hil_sim_log(uint32_t level, const char *source, const char *message);

__attribute__((format(printf, 3, 4))) static inline void hil_sim_log_formatted(
    uint32_t level, const char *source, const char *format, ...)
{
    char message[4096];
    va_list values;

    va_start(values, format);
    vsnprintf(message, sizeof(message), format, values);
    va_end(values);
    hil_sim_log(level, source, message);
}

/* Names the source of one file's messages. */
#define DOCA_LOG_REGISTER(source) static const char doca_log_source_name[] __attribute__((unused)) = #source

#define HIL_SIM_LOG(level, ...) hil_sim_log_formatted(level, doca_log_source_name, __VA_ARGS__)
#define DOCA_LOG_CRIT(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_CRIT, __VA_ARGS__)
#define DOCA_LOG_ERR(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_ERROR, __VA_ARGS__)
#define DOCA_LOG_WARN(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_WARNING, __VA_ARGS__)
#define DOCA_LOG_INFO(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_INFO, __VA_ARGS__)
#define DOCA_LOG_DBG(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_DEBUG, __VA_ARGS__)
#define DOCA_LOG_TRC(...) HIL_SIM_LOG(DOCA_LOG_LEVEL_TRACE, __VA_ARGS__)
