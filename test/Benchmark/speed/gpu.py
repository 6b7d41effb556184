"""The first GPU, through PyTorch's memory, streams, graphs and events."""

import math
from collections.abc import Callable, Sequence
from types import ModuleType

import torch

from Benchmark.speed import peers
from Benchmark.speed.device import Call, Method, Timer
from Benchmark.speed.runtime import Kernel
from Benchmark.speed.work import Array, Operand, Work

#: Long enough that the start of a graph and the events' resolution do not count.
_SAMPLE_SECONDS = 2e-3


def _time(enqueue: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    # This warms up, and keeps the GPU busy while the host enqueues the rest.
    enqueue()
    start.record()
    enqueue()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000


class Gpu:
    xp: ModuleType = torch

    def __init__(self) -> None:
        card = torch.cuda.get_device_properties(0)
        self.name = f"{card.name}, PyTorch {torch.__version__}"
        self.target = f"sm_{card.major}{card.minor}a"
        self.l2_bytes: int = card.L2_cache_size
        self._multiprocessors: int = card.multi_processor_count
        # The default stream cannot be captured.
        self._stream = torch.cuda.Stream()
        torch.cuda.set_stream(self._stream)
        torch.manual_seed(0)

    def draw(self, operand: Operand) -> Array:
        values = torch.randn(operand.shape, device="cuda")
        return values.to(getattr(torch, operand.element))

    def widen(self, array: Array) -> Array:
        return array.float()

    def bind(self, kernel: Kernel, work: Work, arrays: Sequence[Array]) -> Call:
        launch = kernel.bind(work.operands, [each.data_ptr() for each in arrays])
        workspace = arrays[-1].new_empty(launch.workspace_bytes, dtype=torch.uint8)

        def call() -> Array:
            launch.enqueue(workspace.data_ptr(), self._stream.cuda_stream)
            return arrays[-1]

        return call

    def synchronize(self) -> None:
        torch.cuda.synchronize()

    def find_peers(self, work: Work) -> dict[str, dict[str, Method]]:
        return peers.find_peers(work, self._multiprocessors)

    def prepare_timer(self, calls: Sequence[Call]) -> Timer:
        """Replays a graph, since Python launches more slowly than small kernels run."""
        rounds = math.ceil(_SAMPLE_SECONDS / _time(lambda: [call() for call in calls]))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self._stream):
            # A peer that allocates its result must not get one address each time.
            _ = [call() for _ in range(rounds) for call in calls]

        def sample() -> float:
            # The graph has only the addresses of what `calls` keeps alive.
            return _time(graph.replay) / (rounds * len(calls))

        return sample
