"""Errors and warnings that quote the user's source."""

from __future__ import annotations

import linecache
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tilering._errors import CompileWarning
from tilering._ir import Location


@dataclass(frozen=True)
class Diagnostic:
    location: Location
    severity: str
    message: str
    notes: tuple[Diagnostic, ...] = ()

    @staticmethod
    def from_dict(fields: dict[str, Any]) -> Diagnostic:
        """Undoes `dataclasses.asdict`."""

        def location(place: dict[str, Any]) -> Location:
            caller = place["caller"] and location(place["caller"])
            return Location(place["file"], place["line"], place["column"], caller)

        return Diagnostic(
            location(fields["location"]),
            fields["severity"],
            fields["message"],
            tuple(map(Diagnostic.from_dict, fields["notes"])),
        )


@dataclass(frozen=True)
class Text:
    """A source that `linecache` does not have."""

    name: str
    contents: str


def quote(
    location: Location, severity: str, message: str, text: Text | None = None
) -> str:
    """Returns the message with its place and source line, and those of callers.

    Columns count bytes of UTF-8, as in Python's `ast` and in MLIR.
    """
    lines = [f"{_place(location)}: {severity}: {message}", *_excerpt(location, text)]
    return "\n".join(lines + _callers(location, text))


def describe(diagnostics: Iterable[Diagnostic], text: Text | None = None) -> str:
    """Quotes each diagnostic, and then its notes."""
    return "\n".join(
        quote(part.location, part.severity, part.message, text)
        for diagnostic in diagnostics
        for part in (diagnostic, *diagnostic.notes)
    )


def warn(diagnostic: Diagnostic, text: Text | None = None) -> None:
    """Issues a `CompileWarning` at the diagnostic's line."""
    location = diagnostic.location
    lines = [diagnostic.message, *_callers(location, text)]
    if diagnostic.notes:
        lines.append(describe(diagnostic.notes, text))
    warnings.warn_explicit(
        "\n".join(lines), CompileWarning, location.file, location.line
    )


def _place(location: Location) -> str:
    if not location.line:
        return location.file
    return f"{location.file}:{location.line}:{location.column}"


def _callers(location: Location, text: Text | None) -> list[str]:
    lines = []
    while location.caller:
        location = location.caller
        lines += [f"{_place(location)}: note: called from", *_excerpt(location, text)]
    return lines


def _excerpt(location: Location, text: Text | None) -> list[str]:
    """Returns the line and a caret under its column, if the source is at hand."""
    if text and location.file == text.name:
        lines = text.contents.removeprefix("\ufeff").split("\n")
    else:
        lines = linecache.getlines(location.file)
    if not 1 <= location.line <= len(lines):
        return []
    line = lines[location.line - 1].rstrip()
    before = line.encode(errors="replace")[: max(location.column - 1, 0)]
    return [line, re.sub(r"[^\t]", " ", before.decode(errors="ignore")) + "^"]
