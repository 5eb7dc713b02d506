/* Log backends, and the macros through which a program logs. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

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

#define DOCA_LOG_REGISTER(source) static const char doca_log_source_name[] __attribute__((unused)) = #source

/* The macros print directly, to the streams and at the level that the standard backend uses. */
#define DOCA_LOG_LINE(shown, stream, label, ...)                            \
    do {                                                                    \
        if (shown) {                                                        \
            fprintf(stream, "[%s][%s] ", label, doca_log_source_name);      \
            fprintf(stream, __VA_ARGS__);                                   \
            fputc('\n', stream);                                            \
        }                                                                   \
    } while (0)

#define DOCA_LOG_CRIT(...) DOCA_LOG_LINE(1, stderr, "CRT", __VA_ARGS__)
#define DOCA_LOG_ERR(...) DOCA_LOG_LINE(1, stderr, "ERR", __VA_ARGS__)
#define DOCA_LOG_WARN(...) DOCA_LOG_LINE(1, stderr, "WRN", __VA_ARGS__)
#define DOCA_LOG_INFO(...) DOCA_LOG_LINE(1, stdout, "INF", __VA_ARGS__)
#define DOCA_LOG_DBG(...) DOCA_LOG_LINE(0, stdout, "DBG", __VA_ARGS__)
#define DOCA_LOG_TRC(...) DOCA_LOG_LINE(0, stdout, "TRC", __VA_ARGS__)
