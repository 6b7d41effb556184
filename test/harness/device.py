"""Which targets a device can run."""

import functools
import subprocess

_CAPABILITIES = {"sm_90a": "9.0", "sm_120a": "12.0"}

TARGETS = tuple(_CAPABILITIES)


class NoDeviceError(Exception):
    """No GPU can run any target."""


@functools.cache
def find_gpus(launcher: str = "tile-launch") -> dict[str, str]:
    """Maps each target that a GPU here can run to a description of that GPU."""
    result = subprocess.run(
        [launcher, "--list-gpus"], capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise NoDeviceError(result.stderr.strip().removeprefix("error: "))
    gpus = result.stdout.splitlines()
    # In reverse, so that the first GPU wins, as it does in tile-launch.
    found = {
        target: gpu
        for target, capability in _CAPABILITIES.items()
        for gpu in reversed(gpus)
        if gpu.endswith(f"(compute capability {capability})")
    }
    if not found:
        raise NoDeviceError(f"no GPU runs {' or '.join(TARGETS)}: {', '.join(gpus)}")
    return found
