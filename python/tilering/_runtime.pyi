from collections.abc import Callable, Hashable
from typing import Any

from tilering._dispatch import Parameter, Plan, Request

class Dispatcher:
    def __init__(
        self,
        name: str,
        parameters: list[Parameter],
        make_plan: Callable[[Request], Plan],
        get_bucket: Callable[[dict[str, Any]], Hashable] | None = None,
    ) -> None: ...
    def launch(self, grid: object, /, *args: object, **kwargs: object) -> None: ...
    def find_plan(
        self, target: str | None, /, *args: object, **kwargs: object
    ) -> Plan: ...

class Call: ...

class GpuKernel:
    def __init__(self, bundle: bytes, name: str, device: int, /) -> None: ...

class SimulatedKernel:
    def __init__(self, bundle: bytes, name: str, capability: int, /) -> None: ...
    def run(
        self,
        call: Call,
        on_print: Callable[[str], object],
        on_warning: Callable[[str], object],
        /,
    ) -> None: ...

def get_compute_capability(device: int, /) -> int: ...
def is_same_constant(lhs: object, rhs: object) -> bool: ...
def verify_bundle(bundle: bytes, name: str, /) -> None: ...
