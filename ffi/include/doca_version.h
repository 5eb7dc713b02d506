/* The release that these headers describe. It selects the PHY layouts. */
#pragma once

#define DOCA_VERSION_MAJOR 3
#define DOCA_VERSION_MINOR 6
#define DOCA_VERSION_PATCH 0
#define DOCA_VERSION_STRING "3.6.0000"

static inline const char *doca_version(void)
{
    return DOCA_VERSION_STRING;
}

const char *doca_version_runtime(void);
