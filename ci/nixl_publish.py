"""Register memory with NIXL, and check what its DOCA plugin publishes. Run by `ci/nixl-check`."""

import importlib.util
import os
import re
import socket
import sys
import time
from http.client import HTTPConnection, HTTPException
from importlib.machinery import PathFinder
from types import ModuleType

import numpy

AGENT = "doca-hil"
DEADLINE_SECONDS = 60
MAX_SCRAPE_BYTES = 1 << 20
# No two sums of these are equal, so a lost or repeated sample shows in the total.
SIZES = (4096, 65536, 786433)
EXPECTED = {
    "agent_memory_registered_total": sum(SIZES),
    "agent_memory_registered_last_bytes": SIZES[-1],
    "agent_memory_deregistered_total": SIZES[0] + SIZES[1],
    "agent_memory_deregistered_last_bytes": SIZES[1],
}
SAMPLE = re.compile(rf'^(\w+){{[^}}]*agent_name="{AGENT}"[^}}]*}} (\S+)', re.MULTILINE)


def load_bindings() -> ModuleType:
    """Load the compiled module alone: its package would import torch."""
    package = importlib.util.find_spec("nixl_cu12")
    spec = package and PathFinder.find_spec("_bindings", package.submodule_search_locations)
    if not spec or not spec.loader:
        sys.exit("the nixl-cu12 wheel is not installed; run ci/nixl-check")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def scrape(port: int) -> str:
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/metrics")
        return connection.getresponse().read(MAX_SCRAPE_BYTES).decode()
    except (OSError, HTTPException) as error:
        return f"no scrape: {error}"
    finally:
        connection.close()


def await_values(port: int) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while True:
        text = scrape(port)
        seen = {name: float(value) for name, value in SAMPLE.findall(text)}
        wrong = [
            f"{name}: expected {value}, observed {seen.get(name)}"
            for name, value in EXPECTED.items()
            if seen.get(name) != value
        ]
        if not wrong:
            return
        if time.monotonic() > deadline:
            sys.exit("\n".join(["The last scrape:", text, *wrong]))
        time.sleep(0.1)


def main() -> None:
    port = free_port()
    os.environ.update(
        NIXL_TELEMETRY_ENABLE="y",
        NIXL_TELEMETRY_EXPORTER="doca",
        NIXL_TELEMETRY_DOCA_PROMETHEUS_LOCAL="y",
        NIXL_TELEMETRY_DOCA_PROMETHEUS_PORT=str(port),
    )
    nixl = load_bindings()
    agent = nixl.nixlAgent(AGENT, nixl.nixlAgentConfig())
    backends = [agent.createBackend("POSIX", {})]
    buffers = [numpy.zeros(size, dtype=numpy.uint8) for size in SIZES]
    regions = [
        nixl.nixlRegDList(nixl.DRAM_SEG, [(buffer.ctypes.data, buffer.nbytes, 0, "")])
        for buffer in buffers
    ]
    for region in regions:
        agent.registerMem(region, backends)
    for region in regions[:2]:
        agent.deregisterMem(region, backends)
    await_values(port)
    print(f"NIXL published through the simulated DOCA: all {len(EXPECTED)} values are exact")


if __name__ == "__main__":
    main()
