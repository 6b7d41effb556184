"""Drops, doubles, moves and miscounts the synchronizing ops of a kernel."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ring_ir import Op, parse, spell

OPENING = ("ring.acquire", "ring.wait")
CLOSING = ("ring.commit", "ring.release")
_PRODUCING = ("ring.acquire", "ring.commit")
SYNCHRONIZING = (
    *OPENING,
    *CLOSING,
    "ring.advance",
    "tile.mma_wait",
    "tma.store_wait",
    "tma.sync",
)
# The order of anything else and a synchronizing op has no meaning.
_ORDERED = re.compile(
    r"ring\.(acquire|commit|wait|release|fill)|tile\.(mma|mma_wait|read\w*|write)"
    r"|tma\.(store_wait|sync|dealloc)"
)
_LOOP = re.compile(r"(scf\.for %\w+ = )(?P<start>\S+)( to )(?P<end>\S+)")
_CARRIED = re.compile(r"(%\w+) = (%[\w#]+)")

#: What a mutation does, and a function that does it to an op in a fresh tree.
Edit = tuple[str, Callable[[Op], None]]


@dataclass(frozen=True)
class Mutant:
    #: "drop", "double", "move" or "miscount".
    kind: str
    op: str
    #: Such as "math: ring.release in scf.for: later past tile.write".
    description: str
    source: str


def _unit(op: Op) -> Op:
    """A wait for stores goes with the election of the thread that issued them."""
    return op.parent if op.parent.name == "tma.elect" else op


def _is_terminator(op: Op) -> bool:
    return op.name in ("scf.yield", "scf.condition")


def _is_ordered(op: Op) -> bool:
    return any(
        _ORDERED.fullmatch(inner.name)
        or (inner.name == "tile.store" and "!tma.view" in inner.text)
        for inner in op.walk()
    )


def _label(op: Op) -> str:
    return op.regions[0][0].name if op.name == "tma.elect" else op.name


def _define_index(before: Op, name: str, value: int) -> None:
    Op(f"{name} = arith.constant {value} : index").put_before(before)


def _drop_opening(op: Op) -> None:
    """Leaves out the fills, and gives the views' other users plain buffers."""
    for user in op.users():
        if user.name == "ring.fill":
            user.erase()
    fields = re.findall(r"(?:\[[^]]*\]|[^,])+", re.search(r" x \[(.*)\]", op.text)[1])
    for number, tile in enumerate(fields):
        view = f"{op.result}#{number}" if len(fields) > 1 else op.result
        op.replace_uses(view, f"%buffer{number}")
        Op(f"%buffer{number} = tma.alloc : !tma.view<{tile.strip()}>").put_before(op)
    op.erase()


def _drop(op: Op) -> None:
    if op.name in OPENING:
        return _drop_opening(op)
    if op.result:
        op.replace_uses(op.result, op.operands[0])
    _unit(op).erase()


def _double(op: Op) -> None:
    twin = Op(op.text)
    if op.result:
        op.replace_uses(op.result, "%twin")
        twin.substitute(op.result, "%twin")
        if op.name not in OPENING:
            twin.substitute(op.operands[0], op.result)
    twin.put_after(op)


def _neighbour(op: Op, direction: str) -> Op | None:
    return next(filter(_is_ordered, getattr(_unit(op), direction)), None)


def _carried(loop: Op) -> Iterator[tuple[str, str, str]]:
    """Yields the names that each carried value has before, in and after `loop`."""
    carried = _CARRIED.findall(loop.text.partition("iter_args")[2])
    for number, (inside, before) in enumerate(carried):
        yield before, inside, f"{loop.result}#{number}" if carried[1:] else loop.result


def _move(op: Op, other: Op, direction: str) -> None:
    """Puts `op` just before or after `other`."""
    op.rename("%moved")
    unit, users = _unit(op), op.users()
    (unit.put_before if direction == "earlier" else unit.put_after)(other)
    if op.name != "tile.mma_wait":
        return
    accumulator = op.operands[0]
    is_defined = any(each.result == accumulator.split("#")[0] for each in op.earlier)
    if is_defined and op.users() == users:
        return
    # The accumulator cannot pass through a wait here, so a constant does.
    for user in users:
        user.substitute("%moved", accumulator)
    op.substitute(accumulator, "%idle")
    tensor = op.text.partition(" : ")[2]
    Op(f"%idle = arith.constant dense<0.0> : {tensor}").put_before(op)


def _move_past(op: Op, direction: str) -> None:
    neighbour = _neighbour(op, direction)
    if op.name != "tile.mma_wait":
        for before, _, after in _carried(neighbour):
            op.substitute(after, before)
    _move(op, neighbour, direction)


def _move_into(op: Op, direction: str) -> None:
    neighbour = _neighbour(op, direction)
    if op.name != "tile.mma_wait":
        for _, inside, after in _carried(neighbour):
            op.substitute(after, inside)
    body = neighbour.regions[0]
    if direction == "later":
        _move(op, body[0], "earlier")
    else:
        _move(op, body[-1], "earlier" if _is_terminator(body[-1]) else "later")


def _move_out(op: Op, direction: str) -> None:
    holder = _unit(op).parent
    for before, inside, after in _carried(holder):
        op.substitute(inside, before if direction == "earlier" else after)
    _move(op, holder, direction)


def _moves(op: Op) -> Iterator[Edit]:
    # An advance has no effect but its result, so only its count can be wrong.
    if op.name == "ring.advance":
        return
    for direction in ("earlier", "later"):
        if neighbour := _neighbour(op, direction):
            label = _label(neighbour)
            yield f"{direction} past {label}", partial(_move_past, direction=direction)
            if label.startswith("scf."):
                into = partial(_move_into, direction=direction)
                yield f"{direction} into {label}", into
        if _unit(op).parent.name.startswith("scf."):
            yield f"{direction} out of it", partial(_move_out, direction=direction)


def _rewrite(pattern: str, replacement: str) -> Callable[[Op], None]:
    def edit(op: Op) -> None:
        op.text = re.sub(pattern, replacement, op.text, count=1)

    return edit


def _cursor_of(op: Op) -> str:
    return op.operands[0 if op.name == "ring.advance" else 1]


def _other_cursors(op: Op) -> set[str]:
    """Returns the cursors that the ops around `op` use on its ring, or as the other side.

    Those of its own side on other rings run in step with its own, and so are equal.
    """
    branches = [each for each in op.block if each.name == "scf.if"]
    nearby = op.block + [each for branch in branches for each in branch.regions[0]]
    users = [each for each in nearby if each.name in OPENING + CLOSING]
    own = _cursor_of(op)
    return {
        _cursor_of(other)
        for user, other in itertools.product(users, users)
        if _cursor_of(user) == own
        and (
            user.operands[0] == other.operands[0]
            or (user.name in _PRODUCING) != (other.name in _PRODUCING)
        )
    } - {own}


def _advance_by(op: Op, count: int) -> None:
    _define_index(op, "%wrong", count)
    _rewrite(r"( by \S+)? :", " by %wrong :")(op)


def _use_next_stage(op: Op) -> None:
    cursor, stages = _cursor_of(op), re.search(r"ring<(\d+)", op.text)[1]
    Op(f"%wrong = ring.advance {cursor} : !ring.cursor<{stages}>").put_before(op)
    op.substitute(cursor, "%wrong")


def _miscounts(op: Op) -> Iterator[Edit]:
    if op.name == "ring.advance":
        for count in (1, 3) if " by " in op.text else (3,):
            yield f"by {count}", partial(_advance_by, count=count)
    if op.name in (*OPENING, *CLOSING):
        yield "at the next stage", _use_next_stage
    if op.name.startswith("ring."):
        own = _cursor_of(op)
        for cursor in sorted(_other_cursors(op)):
            yield "with another cursor", _rewrite(rf"{own}\b", cursor)
    if op.name in ("tile.mma_wait", "tma.store_wait"):
        found = re.search(r"pending (\d+)", op.text)
        pending = int(found[1]) if found else 0
        for change, count in ("more", pending + 1), ("fewer", pending - 1):
            if count >= 0:
                edit = _rewrite(r" pending \d+|$", f" pending {count}")
                yield f"one {change} pending", edit
    if op.text == "tma.sync block":
        yield "of the role alone", _rewrite("block", "group")


def _shift_bound(loop: Op, bound: str, by: int) -> None:
    found = _LOOP.search(loop.text)
    kind = re.search(r" : (i\d+) \{$", loop.text)
    kind = kind[1] if kind else "index"
    Op(f"%by = arith.constant {by} : {kind}").put_before(loop)
    Op(f"%wrong = arith.addi {found[bound]}, %by : {kind}").put_before(loop)
    start, end = found.span(bound)
    loop.text = f"{loop.text[:start]}%wrong{loop.text[end:]}"


def _count_ring_ops(op: Op) -> int:
    return sum(inner.name in (*OPENING, *CLOSING) for inner in op.walk())


def _resize_rings(create: Op, by: int) -> None:
    """Rings of one size change together, as their cursors have one type."""
    stages = int(re.search(r"ring<(\d+)", create.text)[1])
    for op in create.parent.walk():
        op.text = re.sub(rf"(ring|cursor)<{stages}\b", rf"\1<{stages + by}", op.text)


def _swap_consumers(create: Op) -> None:
    for op in create.parent.walk():
        if "turns" in op.text:
            op.text = op.text.replace("consumers = turns", "consumers = all")
        else:
            op.text = re.sub(r"(ring<[^>]*\])", r"\1, consumers = turns", op.text)


def _edits(op: Op, root: Op) -> Iterator[tuple[str, Edit]]:
    if op.name == "ring.advance" and not op.users():
        return
    if op.name in SYNCHRONIZING:
        yield "drop", ("dropped", _drop)
        yield "double", ("doubled", _double)
        yield from (("move", edit) for edit in _moves(op))
        yield from (("miscount", edit) for edit in _miscounts(op))
    # A loop around the whole schedule would stay in step with itself.
    elif op.name == "scf.for" and 0 < _count_ring_ops(op) < _count_ring_ops(root):
        for bound, by in ("end", 1), ("end", -1), ("start", 1):
            shift = partial(_shift_bound, bound=bound, by=by)
            yield "miscount", (f"{bound} {by:+}", shift)
    elif op.name == "ring.create":
        yield "miscount", ("one stage more", partial(_resize_rings, by=1))
        yield "miscount", ("one stage fewer", partial(_resize_rings, by=-1))
        if any(" instances " in other.text for other in root.walk()):
            yield "miscount", ("other consumers", _swap_consumers)


def _describe(op: Op, change: str) -> str:
    roles = [each for each in op.ancestors() if each.name == "ring.role"]
    role = roles[0].text.split('"')[1] if roles else "block"
    holder = _unit(op).parent.name
    place = f" in {holder}" if holder.startswith("scf.") else ""
    return f"{role}: {op.name}{place}: {change}"


def mutate(source: str) -> list[Mutant]:
    """Returns the distinct mutants of `source`. Some of them do not verify."""
    root = parse(source)
    original = spell(root)
    mutants = {}
    for position, op in enumerate(root.walk()):
        for kind, (change, edit) in _edits(op, root):
            copy = parse(source)
            edit(list(copy.walk())[position])
            text = spell(copy)
            if text != original:
                mutants.setdefault(
                    text, Mutant(kind, op.name, _describe(op, change), text)
                )
    return list(mutants.values())
