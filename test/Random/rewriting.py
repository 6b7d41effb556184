"""Rewrites of a random program's text that keep its meaning, and mutations.

They know nothing of how tile-diff works. A statement is a line, or the lines of an
op with its regions, which the generator indents.
"""

import re
import subprocess

_VALUE = r"%[\w#]+"
_COMMUTATIVE = re.compile(
    rf"(arith\.(?:add[if]|mul[if]|andi|x?ori|m(?:ax|in)(?:[su]i|imumf|numf)) |math\.fma |"
    rf"arith\.cmpi (?:eq|ne), )({_VALUE}), ({_VALUE})"
)
_EXTREMUM = re.compile(
    rf"( *)({_VALUE}) = arith\.m(in|ax)([su])i ({_VALUE}), ({_VALUE}) : (.*)"
)
_SELECT = re.compile(
    rf"( *)({_VALUE}) = arith\.select ({_VALUE}), ({_VALUE}), ({_VALUE}) : ([\w<>]+)$"
)
_COUNT = re.compile(
    rf"( *)({_VALUE}) = tile\.count ({_VALUE}) along (\d) : !tile\.partition<([\dx]+), (.*)>$"
)
_PURE = re.compile(
    r" *%\w+ = (arith|math|gpu|tensor|tile\.(iota|broadcast|permute|reshape|partition|count|mma))\b[^{]*$"
)
_LOOP = re.compile(r"( *)(.*) = (scf\.for .* iter_args)\((.*)\) -> \((.*)\)(.*) \{$")


def _each_line(text, pattern, rewrite, rng):
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if (match := pattern.match(line)) and rng.random() < 0.7:
            indent, *groups = match.groups()
            lines[number] = "\n".join(indent + each for each in rewrite(*groups))
    return "\n".join(lines)


def rename(text, rng):
    names = sorted(set(re.findall(r"%\w+", text)))
    numbers = dict(zip(names, rng.sample(range(len(names)), len(names)), strict=True))
    return re.sub(r"%\w+", lambda name: f"%n{numbers[name[0]]}", text)


def commute(text, rng):
    def swap(match):
        return f"{match[1]}{match[3]}, {match[2]}" if rng.random() < 0.7 else match[0]

    return _COMMUTATIVE.sub(swap, text)


def reorder(text, rng):
    """Lets ops without effects sink past the simple statements that do not use them."""
    lines = text.split("\n")
    for _ in range(5 * len(lines)):
        at = rng.randrange(len(lines) - 1)
        first, second = lines[at : at + 2]
        if (
            _PURE.match(first)
            and re.match(
                r" *(%\w+ = |tile\.(store|scatter|ass)|memref\.store)[^{]*$", second
            )
            and first.split()[0] not in re.findall(r"%\w+", second)
        ):
            lines[at : at + 2] = second, first
    return "\n".join(lines)


def expand_extrema(text, rng):
    def expand(result, which, sign, a, b, type_):
        mask = re.sub(r"(index|i\d+)(>?)$", r"i1\2", type_)
        predicate = sign + ("l" if which == "in" else "g") + rng.choice("te")
        yield f"{result}_c = arith.cmpi {predicate}, {a}, {b} : {type_}"
        yield f"{result} = arith.select {result}_c, {a}, {b} : {mask}, {type_}"

    return _each_line(text, _EXTREMUM, expand, rng)


def count_by_hand(text, rng):
    def expand(result, partition, dim, shape, array_type):
        (array,) = re.findall(rf"{partition} = tile.partition ({_VALUE})", text)
        extent = int(shape.split("x")[int(dim)])
        for name, number in [("d", dim), ("e", extent), ("f", extent - 1)]:
            yield f"{result}_{name} = arith.constant {number} : index"
        yield f"{result}_s = memref.dim {array}, {result}_d : {array_type}"
        yield f"{result}_t = arith.addi {result}_f, {result}_s : index"
        yield f"{result} = arith.divsi {result}_t, {result}_e : index"

    return _each_line(text, _COUNT, expand, rng)


def branch(text, rng):
    """Leaves helpers and combiners alone, since a combiner may hold no region."""

    def expand(result, condition, a, b, type_):
        yield f"{result} = scf.if {condition} -> {type_} {{ scf.yield {a} : {type_} }} else {{"
        yield f"  scf.yield {b} : {type_} }}"

    helpers, kernel = text.split("tile.kernel")
    parts = re.split(r"( with \(.*?tile\.yield)", kernel, flags=re.DOTALL)
    parts[::2] = (_each_line(part, _SELECT, expand, rng) for part in parts[::2])
    return f"{helpers}tile.kernel{''.join(parts)}"


def add_noise(text, rng):
    def expand(result, axis):
        yield f"{result} = gpu.block_id {axis}"
        yield f"{result}_u = arith.constant {rng.randrange(99)} : i16"
        yield f"{result}_z = arith.constant 0 : index"
        yield f"{result}_p = arith.cmpi sge, {result}, {result}_z : index"
        yield f'tile.assume {result}_p, "not negative"'

    return _each_line(text, re.compile(r"(  )(%\w+) = gpu\.block_id (\w)"), expand, rng)


def reverse_carried(text, _):
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not (loop := _LOOP.match(line)):
            continue

        def flip(items):
            return ", ".join(items.split(", ")[::-1])

        indent, results, head, carried, types, counter = loop.groups()
        lines[number] = (
            f"{indent}{flip(results)} = {head}({flip(carried)}) -> ({flip(types)}){counter} {{"
        )
        last = lines.index(indent + "}", number) - 1
        values = lines[last].removeprefix(f"{indent}  scf.yield ").split(" : ")[0]
        lines[last] = f"{indent}  scf.yield {flip(values)} : {flip(types)}"
    return "\n".join(lines)


def _optimize(text, *passes):
    command = ["tile-opt", "--tile-inline", *passes]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=True
    ).stdout


def share_and_hoist(text, _):
    return _optimize(text, "--cse", "--loop-invariant-code-motion")


REWRITES = [
    *(reverse_carried, commute, expand_extrema, count_by_hand, branch),
    *(add_noise, reorder, rename, share_and_hoist),
]

_ALIKE = [
    "addi subi muli andi ori xori minsi maxsi minui maxui divsi divui floordivsi ceildivsi "
    "ceildivui remsi remui shli shrsi shrui",
    "addf subf mulf divf maximumf minimumf maxnumf minnumf",
    "eq ne slt sle sgt sge ult ule ugt uge",
    "oeq one olt ole ogt oge ueq une ord uno",
    "extsi extui",
    "index_cast index_castui",
    "sitofp uitofp",
    "fptosi fptoui",
    "floor ceil trunc round roundeven absf",
    "to_nearest_even downward upward toward_zero to_nearest_away",
    "add min max umin umax and or xor exchange",
    "block_id grid_dim",
    "x y z",
    "true false",
]


def _find_edits(line, earlier, rng):
    """Yields what the line could be instead."""
    for words in map(str.split, _ALIKE):
        for match in re.finditer(rf"(?<=[. ])({'|'.join(words)})\b", line):
            yield line[: match.start()] + rng.choice(words) + line[match.end() :]
    if match := re.search(r"(?:constant (?:dense<)?|along )(-?\d+)", line):
        number = int(match[1]) + rng.choice([-1, 1, 2])
        yield f"{line[: match.start(1)]}{number}{line[match.end(1) :]}"
    head, equals, rest = line.rpartition(" = ")
    operands = list(re.finditer(r"%\w+", rest))
    if operands and earlier:
        one, other = rng.choice(operands), rng.choice(operands)
        yield (
            head
            + equals
            + rest[: one.start()]
            + rng.choice(earlier[-12:])
            + rest[one.end() :]
        )
        names = {one[0]: other[0], other[0]: one[0]}
        yield head + equals + re.sub(r"%\w+", lambda x: names.get(x[0], x[0]), rest)
    for optional in (r" (pad|mask) %\w+", " reverse", r"^ *(tile\.s|memref\.s).*"):
        yield re.sub(optional, "", line)


def mutate(text, rng):
    """Returns `text` with one small change, which need not be valid."""
    lines = text.split("\n")
    while True:
        at = rng.randrange(len(lines) - 1)
        if rng.random() < 0.1 and "[" in lines[at]:
            return "\n".join([*lines[:at], lines[at + 1], lines[at], *lines[at + 2 :]])
        earlier = re.findall(r"(%\w+)(?= =|:)", "\n".join(lines[:at]))
        edits = [x for x in _find_edits(lines[at], earlier, rng) if x != lines[at]]
        if edits:
            return "\n".join([*lines[:at], rng.choice(edits), *lines[at + 1 :]])
