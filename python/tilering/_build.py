"""Compiles a kernel's graph, or MLIR text."""

from __future__ import annotations

import json
import operator
import os
import struct
from collections import defaultdict
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tilering import _cache, _diagnostics, _ir, _toolkit
from tilering._diagnostics import Diagnostic, Text
from tilering._errors import CompileError

if TYPE_CHECKING:
    from tilering._compiler import _Diagnostic

LEVELS = ("tile", "ring", "tma", "nvvm", "llvm")


class _Job(NamedTuple):
    source: _ir.Op | Text
    target: str
    stages: int | None
    warp_specialize: bool
    ptxas: Path
    libdevice: Path

    @property
    def text(self) -> Text | None:
        return self.source if isinstance(self.source, Text) else None

    @property
    def location(self) -> _ir.Location:
        if isinstance(self.source, Text):
            return _ir.Location(self.source.name, 0, 0)
        return self.source.location


def build(
    source: _ir.Op | str,
    *,
    target: str,
    stages: int | None = None,
    warp_specialize: bool = True,
    name: str = "kernel.mlir",
) -> bytes:
    """Returns the bundle. `name` is the file that MLIR text is said to be in."""
    job = _make_job(source, target, stages, warp_specialize, name)
    _toolkit.require(job.ptxas)
    key = _key(job)
    if entry := _cache.read(key):
        header, _, bundle = entry.partition(b"\n")
        warnings = [Diagnostic.from_dict(item) for item in json.loads(header)]
    else:
        bundle, warnings = _compile(job, "bundle")
        header = json.dumps([asdict(warning) for warning in warnings]).encode()
        _cache.write(key, header + b"\n" + bundle)
    for warning in warnings:
        _diagnostics.warn(warning, job.text)
    return bundle


def lower(
    source: _ir.Op | str,
    level: str,
    *,
    target: str,
    stages: int | None = None,
    warp_specialize: bool = True,
    name: str = "kernel.mlir",
) -> str:
    """Returns the IR at one of `LEVELS`. It leaves the warnings to `build`."""
    if level not in LEVELS:
        raise ValueError(f"the level must be one of {LEVELS}, but is {level!r}")
    job = _make_job(source, target, stages, warp_specialize, name)
    return _compile(job, level)[0].decode()


def _make_job(
    source: _ir.Op | str,
    target: str,
    stages: int | None,
    warp_specialize: bool,
    name: str,
) -> _Job:
    if not isinstance(source, _ir.Op | str):
        raise TypeError(f"expected a kernel or MLIR text, not {type(source).__name__}")
    if not isinstance(target, str):
        raise TypeError(f"the target must be a name such as 'sm_90a', not {target!r}")
    job = _Job(
        Text(name, source) if isinstance(source, str) else source,
        target,
        None if stages is None else operator.index(stages),
        bool(warp_specialize),
        _toolkit.find_ptxas(),
        _toolkit.find_libdevice(),
    )
    if job.stages is not None and not 1 <= job.stages < 2**31:
        message = f"stages must be a small positive number, but is {stages}"
        raise CompileError(_diagnostics.quote(job.location, "error", message))
    return job


def _compile(job: _Job, output: str) -> tuple[bytes, list[Diagnostic]]:
    """Returns the output and the warnings."""
    # Loading the compiler takes longer than all that a cached kernel needs.
    from tilering import _compiler, _emit

    context = _compiler.Context()
    if isinstance(job.source, Text):
        text = job.source.contents.encode(errors="surrogateescape")
        module = context.parse(text, os.fsencode(job.source.name))
    else:
        module = _emit.emit(context, job.source)
    contents = (
        None
        if module is None
        else context.compile(
            module,
            _compiler.Output[output],
            job.target,
            job.stages or 0,
            job.warp_specialize,
            os.fsencode(job.ptxas),
            os.fsencode(job.libdevice),
        )
    )
    diagnostics = [_decode(raw, job.location) for raw in context.diagnostics()]
    if contents is None:
        raise CompileError(_diagnostics.describe(diagnostics, job.text))
    return contents, [item for item in diagnostics if item.severity == "warning"]


def _decode(raw: _Diagnostic, fallback: _ir.Location) -> Diagnostic:
    places, severity, message, notes = raw
    location = None
    for file, line, column in reversed(places):
        location = _ir.Location(os.fsdecode(file), line, column, location)
    location = location or fallback
    return Diagnostic(
        location,
        severity,
        message.decode(errors="replace"),
        tuple(_decode(note, location) for note in notes),
    )


def _key(job: _Job) -> str:
    return _cache.key(
        "bundle",
        _cache.compiler_id(),
        repr(job.source) if isinstance(job.source, Text) else _fingerprint(job.source),
        repr((job.target, job.stages, job.warp_specialize)),
        _toolkit.identify(job.ptxas),
        _toolkit.identify(job.libdevice),
    )


def _fingerprint(kernel: _ir.Op) -> str:
    """Returns a text that only graphs with the same meaning share."""
    numbers: defaultdict[_ir.Value, int] = defaultdict(count().__next__)

    def values(items: list[_ir.Value]) -> object:
        return [(numbers[value], value.type) for value in items]

    def attribute(item: _ir.Attribute) -> object:
        if isinstance(item, _ir.Number) and isinstance(item.value, float):
            # All NaNs print alike.
            return item, struct.pack("d", item.value)
        return tuple(map(attribute, item)) if isinstance(item, tuple) else item

    def op(item: _ir.Op) -> object:
        return (
            item.name,
            item.location,
            [numbers[value] for value in item.operands],
            values(item.results),
            {name: attribute(value) for name, value in item.attributes.items()},
            [
                (values(block.arguments), [*map(op, block.ops)])
                for block in item.regions
            ],
        )

    return repr(op(kernel))
