"""One kernel of a bundle, and what its manifest says."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from tilering import _runtime
from tilering._diagnostics import Text


class Argument(NamedTuple):
    name: str
    #: As MLIR spells it.
    element: str
    is_array: bool
    is_written: bool


class Variant(NamedTuple):
    target: str
    capability: int
    ptx: str
    registers: int
    shared_bytes: int


@dataclass(frozen=True)
class Program:
    """Programs are equal if they have the same code."""

    bundle: bytes = field(repr=False)
    name: str
    arguments: tuple[Argument, ...] = field(compare=False)
    variants: tuple[Variant, ...] = field(compare=False, repr=False)
    needs_workspace: bool
    #: The source that a fault should quote, if `linecache` does not have it.
    text: Text | None = field(compare=False, repr=False)


def read_program(
    bundle: bytes, name: str | None = None, text: Text | None = None
) -> Program:
    """Without a name, the bundle must have just one kernel."""
    _runtime.verify_bundle(bundle, name or "")
    document = json.loads(bundle)
    manifest = next(k for k in document["kernels"] if not name or k["name"] == name)
    arguments = tuple(
        Argument(each["name"], each["type"], each["array"], each.get("written", False))
        for each in manifest["arguments"]
    )
    variants = []
    for each in manifest["variants"]:
        module = document["modules"][int(each["module"])]
        code = module["target"], int(module["compute_capability"]), module["ptx"]
        variants.append(Variant(*code, each["registers"], each["shared_bytes"]))
    needs_workspace = any(v["workspace_step"] is not None for v in manifest["variants"])
    return Program(
        bundle, manifest["name"], arguments, tuple(variants), needs_workspace, text
    )
