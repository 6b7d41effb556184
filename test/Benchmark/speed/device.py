"""What a race needs of a GPU, or of the simulator that stands in for one."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Protocol

from Benchmark.speed.runtime import Kernel
from Benchmark.speed.work import Array, Operand, Work

#: Starts a piece of work, and returns the array that gets the result.
Call = Callable[[], Array]
#: One way to do a piece of work. It prepares a call on the given arrays.
Method = Callable[[Sequence[Array]], Call]
#: Takes one sample of the seconds for a call.
Timer = Callable[[], float]


class Device(Protocol):
    name: str
    target: str
    l2_bytes: int
    #: NumPy or PyTorch.
    xp: ModuleType

    def draw(self, operand: Operand) -> Array:
        """Returns standard normal numbers."""

    def widen(self, array: Array) -> Array:
        """Returns it in f32."""

    def bind(self, kernel: Kernel, work: Work, arrays: Sequence[Array]) -> Call: ...

    def synchronize(self) -> None:
        """Waits for all calls, and raises if the device has faulted."""

    def find_peers(self, work: Work) -> dict[str, dict[str, Method]]:
        """Returns the configurations of each peer."""

    def prepare_timer(self, calls: Sequence[Call]) -> Timer | None:
        """The timer goes through `calls` in turn. A simulator has none."""
