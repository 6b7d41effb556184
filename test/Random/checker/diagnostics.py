"""Reads what the compiler prints."""

import re

SOURCE_NAME = "kernel.mlir"

_DIAGNOSTIC = re.compile(
    r"^(?P<place>.*?)(?P<severity>error|warning): (?P<text>.*)", re.M
)
_LOCATION = re.compile(rf"{re.escape(SOURCE_NAME)}:\d+:\d+: ")
_ONLY_SLOWER = re.compile(r"^ptxas spills |^ptxas: .*\(C75\d\d\)")
#: Errors that blame what the compiler made, and not its input.
_INTERNAL = re.compile(
    r"ptxas|failed to legalize|LLVM IR|does not dominate|^'(llvm|nvvm|ring|tma)\."
)


def refusal(stderr):
    """Returns the reason, if the first error blames a place in the source."""
    error = next(
        (m for m in _DIAGNOSTIC.finditer(stderr) if m["severity"] == "error"), None
    )
    if not error or not _LOCATION.fullmatch(error["place"]):
        return None
    return None if _INTERNAL.search(error["text"]) else error["text"]


def has_serious_warning(stderr):
    """Random programs may spill or serialize, but nothing else may be amiss."""
    texts = [match["text"] for match in _DIAGNOSTIC.finditer(stderr)]
    if not texts:
        return bool(stderr.strip())
    return not all(_ONLY_SLOWER.search(text) for text in texts)


def normalize(reason):
    """Leaves out the types and numbers in which like refusals differ."""
    reason = re.sub(r"'[!\w.]+<[^']*'", "TYPE", reason)
    return re.sub(r"(?<![\w.])\d+(x\d+)*", "N", reason)
