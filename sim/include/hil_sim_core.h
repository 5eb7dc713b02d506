/*
 * The part of DOCA Core that the shared code of NVIDIA's samples names. No telemetry program calls it,
 * and the simulator has no data path, so each function refuses.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>

struct doca_buf;
struct doca_buf_inventory;
struct doca_ctx;
struct doca_mmap;
struct doca_pe;

enum doca_ctx_states {
    DOCA_CTX_STATE_IDLE,
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define HIL_SIM_REFUSES(declaration) \
    static inline doca_error_t declaration { return DOCA_ERROR_NOT_SUPPORTED; }

HIL_SIM_REFUSES(doca_buf_chain_list(struct doca_buf *first, struct doca_buf *second))
HIL_SIM_REFUSES(doca_buf_set_data(struct doca_buf *buf, void *data, size_t bytes))

HIL_SIM_REFUSES(doca_buf_inventory_create(size_t count, struct doca_buf_inventory **inventory))
HIL_SIM_REFUSES(doca_buf_inventory_start(struct doca_buf_inventory *inventory))
HIL_SIM_REFUSES(doca_buf_inventory_destroy(struct doca_buf_inventory *inventory))
HIL_SIM_REFUSES(doca_buf_inventory_buf_get_by_addr(
    struct doca_buf_inventory *inventory, struct doca_mmap *map, void *start, size_t bytes, struct doca_buf **buf))

HIL_SIM_REFUSES(doca_ctx_stop(struct doca_ctx *ctx))
HIL_SIM_REFUSES(doca_ctx_get_state(const struct doca_ctx *ctx, enum doca_ctx_states *state))

HIL_SIM_REFUSES(doca_devinfo_get_sf_index(const struct doca_devinfo *devinfo, uint32_t *index))

HIL_SIM_REFUSES(doca_mmap_create(struct doca_mmap **map))
HIL_SIM_REFUSES(doca_mmap_add_dev(struct doca_mmap *map, struct doca_dev *dev))
HIL_SIM_REFUSES(doca_mmap_destroy(struct doca_mmap *map))

HIL_SIM_REFUSES(doca_pe_create(struct doca_pe **pe))
HIL_SIM_REFUSES(doca_pe_destroy(struct doca_pe *pe))

/* No task is ever done. */
static inline uint8_t doca_pe_progress(struct doca_pe *pe) { return 0; }

#undef HIL_SIM_REFUSES
#pragma GCC diagnostic pop
