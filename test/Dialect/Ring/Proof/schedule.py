"""Schedules in a few lines of Python, as MLIR and as a run on given numbers.

Each function is a role, and `def name(instances=2)` has two instances. It may use
`for` over a `range`, `while`, `if`, assignments, `assert`, integer arithmetic on the
arguments `n` and `m`, `instance`, and these calls:

    acquire(r), commit(r), wait(r), release(r)   on the next stage of ring `r`
    produce(r), consume(r)                       both halves
    use(r)                                       reads the stage opened last
    skip(r, count)                               moves the cursors without a stage
    read(part), write(part), barrier()           on one buffer of four parts

`RINGS` lists the rings. A schedule of one role is a kernel without roles.
"""

import ast
import collections
import itertools
import operator

RINGS = {"a": 2, "b": 3, "one": 1, "turns": 4}
PARTS = 4
OPENS = {"acquire": "commit", "wait": "release"}
BOTH = {"produce": "acquire", "consume": "wait"}

VIEW = "!tma.view<64xi32>"
BUFFER = f"!tma.stages<{PARTS} x [64xi32]>"


def remainder(lhs, rhs):
    return abs(lhs) % rhs * (-1 if lhs < 0 else 1)


OPERATORS = {
    ast.Add: ("addi", operator.add),
    ast.Sub: ("subi", operator.sub),
    ast.Mult: ("muli", operator.mul),
    ast.FloorDiv: ("floordivsi", operator.floordiv),
    ast.Mod: ("remsi", remainder),
    ast.Lt: ("cmpi slt,", operator.lt),
    ast.LtE: ("cmpi sle,", operator.le),
    ast.Gt: ("cmpi sgt,", operator.gt),
    ast.GtE: ("cmpi sge,", operator.ge),
    ast.Eq: ("cmpi eq,", operator.eq),
    ast.NotEq: ("cmpi ne,", operator.ne),
    ast.And: ("andi", operator.and_),
    ast.Or: ("ori", operator.or_),
    "min": ("minsi", min),
    "max": ("maxsi", max),
    "cdiv": ("ceildivsi", lambda lhs, rhs: -(-lhs // rhs)),
}


def split(node):
    """Returns the operator of an expression, and its two operands."""
    match node:
        case ast.BinOp(lhs, op, rhs) | ast.BoolOp(op, [lhs, rhs]):
            return OPERATORS[type(op)], lhs, rhs
        case ast.Compare(lhs, [op], [rhs]):
            return OPERATORS[type(op)], lhs, rhs
        case ast.Call(ast.Name(name), [lhs, rhs]):
            return OPERATORS[name], lhs, rhs
    raise ValueError(ast.unparse(node))


def bounds(loop):
    zero, one = ast.Constant(0), ast.Constant(1)
    arguments = loop.iter.args
    return [zero, *arguments, one] if len(arguments) == 1 else [*arguments, one][:3]


def instances(role):
    return role.args.defaults[0].value if role.args.defaults else 1


def stride(role, ring, name):
    return instances(role) if ring == "turns" and name in ("wait", "release") else 1


def calls(tree):
    """Yields each call that is a statement, as its name and its arguments."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            yield node.value.func.id, node.value.args


def sides(role):
    """Returns the ring and the op of each cursor that `role` needs."""
    found = {}
    for name, arguments in calls(role):
        for opening, closing in OPENS.items():
            if BOTH.get(name, name) in (opening, closing):
                found |= {(arguments[0].id, opening): 0, (arguments[0].id, closing): 0}
    return list(found)


def ring_type(ring):
    consumers = ", consumers = turns" if ring == "turns" else ""
    return f"!ring.ring<{RINGS[ring]} x [64xi32]{consumers}>"


class Writer:
    """Writes one role. All of its variables are carried through all control flow."""

    def __init__(self, role, alone):
        self.role, self.lines, self.numbers = role, [], itertools.count()
        self.names = {"n": "%n", "m": "%m"}
        self.names["instance"] = self.constant(0) if alone else self.op("ring.instance")
        self.types = {}
        self.tile = self.op("tile.iota along 0 : tensor<64xi32>")
        own = self.op(f"tma.alloc : {VIEW}")
        for ring, name in sides(role):
            kind = self.types[ring, name] = f"!ring.cursor<{RINGS[ring]}>"
            self.names[ring, name] = self.op(f"ring.start : {kind}")
            if stride(role, ring, name) > 1:
                self.advance((ring, name), self.names["instance"])
            self.types[ring, "view"], self.names[ring, "view"] = VIEW, own
        for node in ast.walk(role):
            if isinstance(node, ast.Assign):
                self.types[node.targets[0].id] = "index"
                self.names[node.targets[0].id] = self.constant(0)
        self.block(role.body)

    def op(self, text):
        result = f"%v{next(self.numbers)}"
        self.lines.append(f"{result} = {text}")
        return result

    def constant(self, value):
        return self.op(f"arith.constant {value} : index")

    def value(self, node):
        if isinstance(node, ast.Constant):
            return self.constant(node.value)
        if isinstance(node, ast.Name):
            return self.names[node.id]
        (name, _), lhs, rhs = split(node)
        kind = "i1" if isinstance(node, ast.BoolOp) else "index"
        return self.op(f"arith.{name} {self.value(lhs)}, {self.value(rhs)} : {kind}")

    def advance(self, key, count):
        cursor = f"{self.names[key]} by {count} : {self.types[key]}"
        self.names[key] = self.op(f"ring.advance {cursor}")

    def protocol(self, name, ring):
        text = f"ring.{name} %{ring}[{self.names[ring, name]}] : {ring_type(ring)}"
        if name in OPENS:
            self.names[ring, "view"] = self.op(text)
        else:
            self.lines.append(text)
        self.advance((ring, name), self.constant(stride(self.role, ring, name)))

    def call(self, name, arguments):
        if name == "barrier":
            self.lines.append("tma.sync block")
        elif name in ("read", "write"):
            part = self.op(f"tma.stage %buffer[{self.value(arguments[0])}] : {BUFFER}")
            written = f"{self.tile}, " if name == "write" else ""
            self.lines.append(f"tile.{name} {written}{part} : {VIEW}")
        elif name == "use":
            if view := self.names.get((arguments[0].id, "view")):
                self.lines.append(f"tile.read {view} : {VIEW}")
        elif name == "skip":
            for key in sides(self.role):
                if key[0] == arguments[0].id:
                    self.advance(key, self.value(arguments[1]))
        elif name in BOTH:
            self.protocol(BOTH[name], arguments[0].id)
            self.protocol(OPENS[BOTH[name]], arguments[0].id)
        else:
            self.protocol(name, arguments[0].id)

    def rename(self):
        """Gives each variable a new name, and returns the old and the new ones."""
        old = [self.names[key] for key in self.types]
        self.names |= {key: f"%v{next(self.numbers)}" for key in self.types}
        return old, [self.names[key] for key in self.types]

    def carry(self, op):
        values = ", ".join(self.names[key] for key in self.types)
        kinds = ", ".join(self.types.values())
        self.lines.append(f"{op} {values} : {kinds}" if values else op)

    def region(self, statements):
        self.block(statements)
        self.carry("scf.yield")

    def control(self, node):
        kinds = ", ".join(self.types.values())
        if isinstance(node, ast.If):
            head = f"scf.if {self.value(node.test)} -> ({kinds}) {{"
        elif isinstance(node, ast.For):
            limits = "{} to {} step {}".format(*map(self.value, bounds(node)))
            self.names[node.target.id] = f"%v{next(self.numbers)}"
            head = f"scf.for {self.names[node.target.id]} = {limits}"
        if not isinstance(node, ast.If):
            inits = ", ".join(f"{b} = {a}" for a, b in zip(*self.rename(), strict=True))
            if isinstance(node, ast.While):
                head = f"scf.while ({inits}) : ({kinds}) -> ({kinds}) {{"
            else:
                head += f" iter_args({inits}) -> ({kinds}) {{" if kinds else " {"
        start, before = len(self.lines), dict(self.names)
        self.lines.append(head)
        if isinstance(node, ast.While):
            self.carry(f"scf.condition({self.value(node.test)})")
            pairs = zip(self.rename()[1], self.types.values(), strict=True)
            self.lines.append(f"}} do {{ ^body({', '.join(map(': '.join, pairs))}):")
        self.region(node.body)
        if isinstance(node, ast.If):
            self.lines.append("} else {")
            self.names = before
            self.region(node.orelse)
        self.lines.append("}")
        if results := self.rename()[1]:
            self.lines[start] = f"{', '.join(results)} = {head}"

    def block(self, statements):
        for node in statements:
            if isinstance(node, ast.Expr):
                self.call(node.value.func.id, node.value.args)
            elif isinstance(node, ast.Assign):
                self.names[node.targets[0].id] = self.value(node.value)
            elif isinstance(node, ast.Assert):
                self.lines.append(f'tile.assert {self.value(node.test)}, "" : i1')
            elif not isinstance(node, ast.Pass):
                self.control(node)


def to_mlir(tree):
    rings = dict.fromkeys(ring for role in tree.body for ring, _ in sides(role))
    shared = {ring: ring_type(ring) for ring in rings}
    shared |= {"buffer": BUFFER, "n": "index", "m": "index"}
    captures = ", ".join(f"%{name} = %{name} : {kind}" for name, kind in shared.items())
    lines = ["tile.kernel @schedule(%n: index, %m: index) {"]
    lines += [f"%{ring} = ring.create : {shared[ring]}" for ring in rings]
    lines.append(f"%buffer = tma.alloc : {BUFFER}")
    if len(tree.body) == 1:
        return "\n".join([*lines, *Writer(tree.body[0], alone=True).lines, "}"])
    lines.append("ring.specialize {")
    for role in tree.body:
        threads = f"warps 1 instances {instances(role)}"
        lines.append(f'ring.role "{role.name}" {threads} captures({captures}) {{')
        lines += [*Writer(role, alone=False).lines, "}"]
    return "\n".join([*lines, "}", "}"])


class Fault(Exception):
    pass


class Trap(Exception):
    pass


class Actor:
    """Runs one instance of a role. `block` yields whenever it has to wait."""

    def __init__(self, run, role, instance):
        self.run, self.role = run, role
        self.names = collections.defaultdict(int, run.arguments, instance=instance)
        self.cursors = {
            key: instance if stride(role, *key) > 1 else 0 for key in sides(role)
        }
        self.counts = dict(self.cursors)
        self.views, self.barriers = {}, 0
        self.clock = collections.Counter({self: 1})

    def value(self, node):
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return self.names[node.id]
        (_, function), lhs, rhs = split(node)
        return function(self.value(lhs), self.value(rhs))

    def signal(self, *event):
        self.run.events[*event, self] = self.clock.copy()
        self.clock[self] += 1

    def wait_for(self, *event):
        while event not in self.run.events:
            yield
        self.clock |= self.run.events[event]

    def protocol(self, name, ring):
        number = self.counts[ring, name]
        earlier = number - RINGS[ring]
        for other in self.run.actors:
            if name == "wait" and (ring, "commit") in other.counts:
                yield from self.wait_for(ring, "commit", number, other)
            if name == "acquire" and earlier >= 0 and (ring, "wait") in other.counts:
                turn = stride(other.role, ring, "wait")
                if (earlier - other.names["instance"]) % turn == 0:
                    yield from self.wait_for(ring, "release", earlier, other)
        if (self.cursors[ring, name] - number) % (2 * RINGS[ring]):
            raise Fault("a cursor is elsewhere")
        if name in OPENS:
            self.views[ring] = name, number
        elif number >= self.counts[ring, "wait" if name == "release" else "acquire"]:
            raise Fault("no stage is open")
        else:
            self.signal(ring, name, number)
        for numbers in (self.counts, self.cursors):
            numbers[ring, name] += stride(self.role, ring, name)

    def access(self, is_write, part):
        for other, time, was_write in self.run.accesses[part]:
            if (is_write or was_write) and self.clock[other] < time:
                raise Fault("a race")
        self.run.accesses[part].append((self, self.clock[self], is_write))

    def call(self, name, arguments):
        if name == "barrier":
            self.barriers += 1
            self.signal("barrier", self.barriers)
            for other in self.run.actors:
                yield from self.wait_for("barrier", self.barriers, other)
        elif name in ("read", "write"):
            self.access(name == "write", self.value(arguments[0]))
        elif name == "use":
            opening, number = self.views.get(arguments[0].id, (None, 0))
            if opening and number < self.counts[arguments[0].id, OPENS[opening]]:
                raise Fault("a stage is closed")
        elif name == "skip":
            for key in self.cursors:
                if key[0] == arguments[0].id:
                    self.cursors[key] += self.value(arguments[1])
        elif name in BOTH:
            yield from self.protocol(BOTH[name], arguments[0].id)
            yield from self.protocol(OPENS[BOTH[name]], arguments[0].id)
        else:
            yield from self.protocol(name, arguments[0].id)

    def block(self, statements):
        for node in statements:
            self.run.steps += 1
            if self.run.steps > 20_000:
                raise Trap
            match node:
                case ast.Expr(ast.Call(ast.Name(name), arguments)):
                    yield from self.call(name, arguments)
                case ast.Assign([ast.Name(name)], value):
                    self.names[name] = self.value(value)
                case ast.Assert(test) if not self.value(test):
                    raise Trap
                case ast.If(test, then, otherwise):
                    yield from self.block(then if self.value(test) else otherwise)
                case ast.For(ast.Name(name), _, body):
                    first, end, step = map(self.value, bounds(node))
                    if step < 1:
                        raise Trap
                    for self.names[name] in range(first, end, step):
                        yield from self.block(body)
                case ast.While(test, body):
                    while self.value(test):
                        yield from self.block(body)


class Run:
    """Gives each actor a vector clock, and lets them run in turn."""

    def __init__(self, tree, **arguments):
        self.arguments, self.events, self.steps = arguments, {}, 0
        self.accesses = collections.defaultdict(list)
        self.actors = [
            Actor(self, role, instance)
            for role in tree.body
            for instance in range(instances(role))
        ]

    def check(self):
        running = [actor.block(actor.role.body) for actor in self.actors]
        while running:
            before = self.steps, len(self.events), len(running)
            running = [each for each in running if next(each, "end") != "end"]
            if before == (self.steps, len(self.events), len(running)):
                raise Fault("a hang")
        for actor, other in itertools.product(self.actors, repeat=2):
            for (ring, name), count in actor.counts.items():
                if name in OPENS and count != actor.counts[ring, OPENS[name]]:
                    raise Fault("a stage is left open")
                if name == "wait" and count < other.counts.get((ring, "commit"), 0):
                    raise Fault("a stage is not consumed")


def find_fault(tree, n, m):
    """Returns what goes wrong for these arguments, or None."""
    try:
        Run(tree, n=n, m=m).check()
    except Fault as fault:
        return str(fault)
    except Trap:
        pass
    return None
