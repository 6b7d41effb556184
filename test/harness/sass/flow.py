"""The control flow of a function in which every barrier wait succeeds at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from harness.sass.listing import Function, Instruction

_PREDICATE = re.compile(r"!?U?P[0-7T]")
_TARGET = re.compile(r"\.L_\w+")

#: From a position in a function's instructions to others.
Edges = Mapping[int, list[int]]


@dataclass(frozen=True)
class Loop:
    header: int
    #: The instructions that go back to the header.
    latches: frozenset[int]
    body: frozenset[int]


def _reverse(edges: Edges) -> Edges:
    reversed_edges = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            reversed_edges[target].append(source)
    return reversed_edges


def _reach(edges: Edges, starts: Iterable[int], stops: Collection[int]) -> set[int]:
    """Returns `starts` and what they lead to, going no further than `stops`."""
    reached = set(starts)
    pending = list(reached)
    while pending:
        if (at := pending.pop()) not in stops:
            new = set(edges[at]) - reached
            reached |= new
            pending += new
    return reached


def _conditions(branch: Instruction) -> list[str]:
    """Returns the predicates that must all hold for it to be taken."""
    words = [branch.guard or "PT", *filter(_PREDICATE.fullmatch, branch.operands)]
    return [word for word in words if word not in ("PT", "UPT")]


def _writes(instruction: Instruction, predicate: str) -> bool:
    """Up to two predicates are results, and only one register may precede them."""
    operands = instruction.operands
    if not operands or instruction.is_a("BRA", "EXIT"):
        return False
    if operands[0] == "PR":
        return not predicate.startswith("U")
    rest = operands if _PREDICATE.fullmatch(operands[0]) else operands[1:]
    return predicate in takewhile(_PREDICATE.fullmatch, rest[:2])


def _list_successors(function: Function, at: int) -> list[int]:
    instruction = function.instructions[at]
    successors = [at + 1]
    # BRA.DIV leads to the slow path of a warp that has diverged.
    if instruction.is_a("BRA.DIV"):
        return successors
    if instruction.is_a("BRA", "BRX", "BRXU", "EXIT", "RET", "BPT.TRAP"):
        labels = _TARGET.findall(" ".join(instruction.operands))
        if not _conditions(instruction) or instruction.is_a("BRA.CONV"):
            successors = []
        successors += [function.labels[label] for label in labels]
    return [each for each in successors if each < len(function.instructions)]


def _drop_retries(code: list[Instruction], edges: Edges) -> Edges:
    """Removes the edges that only a failed wait takes."""
    predecessors = _reverse(edges)
    branches = {
        at: _conditions(each)
        for at, each in enumerate(code)
        if each.is_a("BRA") and len(edges[at]) == 2
    }
    predicates = {word.lstrip("!") for words in branches.values() for word in words}
    writers = {
        predicate: {at for at, each in enumerate(code) if _writes(each, predicate)}
        for predicate in predicates
    }

    def is_from_wait(predicate: str, at: int) -> bool:
        sources = _reach(predecessors, [at], writers[predicate]) & writers[predicate]
        return {code[each].is_a("SYNCS.PHASECHK") for each in sources} == {True}

    kept = dict(edges)
    for at, conditions in branches.items():
        known = [word for word in conditions if is_from_wait(word.lstrip("!"), at)]
        if any(word.startswith("!") for word in known):
            kept[at] = edges[at][:1]
        elif known == conditions:
            kept[at] = edges[at][1:]
    return kept


def _reverse_postorder(edges: Edges) -> list[int]:
    order, seen, stack = [], {0}, [(0, iter(edges[0]))]
    while stack:
        at, successors = stack[-1]
        following = next((each for each in successors if each not in seen), None)
        if following is None:
            order.append(at)
            stack.pop()
        else:
            seen.add(following)
            stack.append((following, iter(edges[following])))
    return order[::-1]


class Flow:
    """A graph whose nodes are the positions of a function's instructions."""

    def __init__(self, function: Function) -> None:
        self.code = function.instructions
        edges = {at: _list_successors(function, at) for at in range(len(self.code))}
        self.successors = _drop_retries(self.code, edges)
        self._order = _reverse_postorder(self.successors)
        rank = {at: place for place, at in enumerate(self._order)}
        self._forward: dict[int, list[int]] = {at: [] for at in self._order}
        latches = defaultdict(set)
        for at in self._order:
            for target in self.successors[at]:
                if rank[target] > rank[at]:
                    self._forward[at].append(target)
                else:
                    latches[target].add(at)
        predecessors = _reverse(self.successors)
        self.loops = []
        for header, ends in sorted(latches.items()):
            below = _reach(self._forward, [header], ())
            body = _reach(predecessors, ends, [header]) & below
            self.loops.append(Loop(header, frozenset(ends), frozenset(body)))

    def find_path(
        self,
        starts: Iterable[int],
        ends: Collection[int],
        *,
        longest: bool = True,
        avoiding: Collection[int] = (),
    ) -> list[Instruction]:
        """Returns a path without a back edge, which is empty if there is none."""
        choose = max if longest else min
        lengths: dict[int, int] = {}
        following: dict[int, int | None] = {}
        for at in reversed(self._order):
            options: dict[int | None, int] = {None: 0} if at in ends else {}
            options |= {to: lengths[to] for to in self._forward[at] if to in lengths}
            if options and at not in avoiding:
                following[at] = choose(options, key=options.__getitem__)
                lengths[at] = 1 + options[following[at]]
        path = []
        candidates = [start for start in starts if start in lengths]
        current = choose(candidates, key=lengths.__getitem__, default=None)
        while current is not None:
            path.append(self.code[current])
            current = following[current]
        return path
