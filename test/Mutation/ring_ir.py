"""A kernel as tile-opt prints it, as a tree of lines that can be edited."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_HEAD = re.compile(r"(?:(?P<result>%\w+)(?::\d+)? = )?(?P<name>[\w.]*)")
VALUE = re.compile(r"%\w+(?:#\d+)?")


@dataclass(eq=False)
class Op:
    text: str
    parent: "Op | None" = None
    #: The list that holds this op.
    block: list["Op"] = field(default_factory=list)
    regions: list[list["Op"]] = field(default_factory=list)
    #: The line after each region, such as `} else {`.
    closers: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return _HEAD.match(self.text)["name"]

    @property
    def result(self) -> str | None:
        return _HEAD.match(self.text)["result"]

    @property
    def operands(self) -> list[str]:
        return VALUE.findall(self.text, _HEAD.match(self.text).end())

    @property
    def earlier(self) -> list["Op"]:
        """The ops before this one in its block, nearest first."""
        return self.block[: self.block.index(self)][::-1]

    @property
    def later(self) -> list["Op"]:
        return self.block[self.block.index(self) + 1 :]

    def ancestors(self) -> Iterator["Op"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    def walk(self) -> Iterator["Op"]:
        yield self
        for region in self.regions:
            for op in region:
                yield from op.walk()

    def users(self) -> list["Op"]:
        return [
            user
            for op in self.later
            for user in op.walk()
            if any(value.split("#")[0] == self.result for value in user.operands)
        ]

    def substitute(self, old: str, new: str) -> None:
        self.text = re.sub(rf"{old}\b", new, self.text)

    def replace_uses(self, old: str, new: str) -> None:
        for user in self.users():
            user.substitute(old, new)

    def rename(self, name: str) -> None:
        """The printer reuses names in other regions, so a moved op needs its own."""
        if old := self.result:
            self.replace_uses(old, name)
            self.substitute(old, name)

    def erase(self) -> None:
        self.block.remove(self)

    def put_before(self, other: "Op") -> None:
        self._put(other, 0)

    def put_after(self, other: "Op") -> None:
        self._put(other, 1)

    def _put(self, other: "Op", offset: int) -> None:
        if self in self.block:
            self.erase()
        self.parent, self.block = other.parent, other.block
        self.block.insert(self.block.index(other) + offset, self)

    def lines(self) -> Iterator[str]:
        yield self.text
        for region, closer in zip(self.regions, self.closers, strict=True):
            for op in region:
                yield from (f"  {line}" for line in op.lines())
            yield closer


def parse(text: str) -> Op:
    """Returns a nameless root, which holds the aliases and the module."""
    holder = root = Op("", regions=[[]], closers=[""])
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("}"):
            op, holder = holder, holder.parent
            op.closers.append(line)
        else:
            op = Op(line, holder, holder.regions[-1])
            op.block.append(op)
        if line.endswith("{"):
            op.regions.append([])
            holder = op
    return root


def spell(root: Op) -> str:
    return "\n".join(line for op in root.regions[0] for line in op.lines()) + "\n"
