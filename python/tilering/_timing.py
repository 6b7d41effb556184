"""Times launches on a GPU, and leaves their arguments as they were."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterable
from typing import Any

from tilering import _cuda

_RUNS = 11
#: Several times the L2 cache of either chip.
_FLUSH_BYTES = 256 << 20


def _import_torch() -> Any:
    return _cuda.import_torch("to time kernels")


def get_device_name(device: int) -> str:
    return str(_import_torch().cuda.get_device_name(device))


def is_capturing(device: int) -> bool:
    cuda = _import_torch().cuda
    with cuda.device(device):
        return bool(cuda.is_current_stream_capturing())


def measure(launch: Callable[[], None], written: Iterable[Any], device: int) -> float:
    """Returns the median of some runs from the same inputs, in milliseconds."""
    torch = _import_torch()
    with torch.cuda.device(device):
        # Writes through these views do not count as changes for autograd.
        arrays = [
            torch.from_dlpack(each.detach() if isinstance(each, torch.Tensor) else each)
            for each in written
        ]
        originals = [array.clone() for array in arrays]
        flush = _cuda.allocate(_FLUSH_BYTES, device)

        def restore() -> None:
            for array, original in zip(arrays, originals, strict=True):
                array.copy_(original)

        runs = []
        # The first run loads the code, or refuses the arguments and changes nothing.
        launch()
        try:
            for _ in range(_RUNS):
                restore()
                # This also keeps the GPU busy while the host enqueues the launch.
                flush.zero_()
                start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
                start.record()
                launch()
                end.record()
                runs.append((start, end))
        finally:
            restore()
        end.synchronize()
    return float(statistics.median(start.elapsed_time(end) for start, end in runs))
