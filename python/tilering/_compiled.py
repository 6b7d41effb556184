"""Kernels that have been compiled, from Python, from MLIR or into a file."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from tilering import _runtime, _simulator
from tilering._diagnostics import Text
from tilering._dispatch import Launchable, Parameter, Plan, Request, first_view
from tilering._dtypes import BY_ELEMENT, stored
from tilering._errors import CompileError, Error, LaunchError
from tilering._program import Program, read_program
from tilering._signature import ArraySpec, ConstSpec, ScalarSpec


class CompiledKernel(Launchable):
    """The code for one target. It is launched like a kernel, and never compiles.

    Get one from `Kernel.compile`, `tilering.compile` or `tilering.load_bundle`.
    """

    def __init__(
        self,
        plan: Plan,
        parameters: list[Parameter],
        lower: Callable[[str], str] | None,
    ) -> None:
        self._plan, self._parameters, self._lower = plan, parameters, lower
        self._variant = plan.program.variants[0]
        super().__init__(_runtime.Dispatcher(self.name, parameters, self._accept))

    def __repr__(self) -> str:
        return f"<compiled kernel {self.name} for {self.target}>"

    @property
    def name(self) -> str:
        return self._plan.program.name

    @property
    def target(self) -> str:
        return self._variant.target

    @property
    def ptx(self) -> str:
        return self._variant.ptx

    @property
    def registers(self) -> int:
        """For each thread of the first variant, as ptxas reports them."""
        return self._variant.registers

    @property
    def shared_bytes(self) -> int:
        """For each block of the first variant."""
        return self._variant.shared_bytes

    def ir(self, level: str = "tile") -> str:
        """Returns the program as `tile`, `ring`, `tma`, `nvvm` or `llvm`."""
        if not self._lower:
            raise Error("a bundle holds no IR, only PTX and machine code")
        return self._lower(level)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a bundle. If that fails, a file that was there is unchanged."""
        file = Path(path).resolve()
        draft = file.with_name(f".tilering-{os.urandom(8).hex()}")
        try:
            draft.write_bytes(self._plan.program.bundle)
            draft.replace(file)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            if draft.exists():
                draft.unlink()

    def _accept(self, request: Request) -> Plan:
        """Checks what the runtime does not know of."""
        given = request.signature
        for position, parameter in enumerate(self._parameters):
            spec = given[position]
            compiled = self._plan.signature[position] if self._plan.signature else None
            problem = None
            if isinstance(compiled, ConstSpec):
                value = request.arguments[parameter.name]
                if not _runtime.is_same_constant(value, compiled.value):
                    problem = f"for {compiled.value!r}, not {value!r}"
            elif isinstance(spec, ConstSpec):
                problem = f"for an array or a number, not {spec.value!r}"
            elif compiled and _only_look_alike(compiled, spec):
                wanted, found = BY_ELEMENT[compiled.element], BY_ELEMENT[spec.element]
                problem = f"for {wanted}, not {found}"
            elif isinstance(compiled, ArraySpec) and compiled.same_as is not None:
                first = compiled.same_as
                if first_view(given, position) != first_view(given, first):
                    problem = f"for the same view as {self._parameters[first].name!r}"
            if problem:
                raise LaunchError(
                    f"argument {parameter.name!r}: the kernel is compiled {problem}"
                )
        return self._plan._replace(captures=())


def _only_look_alike(*specs: ArraySpec | ScalarSpec) -> bool:
    """Whether two types differ, but are one to the runtime, as int8 and uint8 are."""
    if any(isinstance(spec, ScalarSpec) and spec.is_weak for spec in specs):
        return False
    lhs, rhs = (BY_ELEMENT[spec.element] for spec in specs)
    return lhs != rhs and stored(lhs).element == stored(rhs).element


def plan_directly(program: Program) -> Plan:
    """Passes each parameter on as the argument in the same position."""
    written = [at for at, each in enumerate(program.arguments) if each.is_written]
    return Plan(program, tuple(range(len(program.arguments))), tuple(written))


def _wrap(program: Program, lower: Callable[[str], str] | None) -> CompiledKernel:
    parameters: list[Parameter] = []
    for position, argument in enumerate(program.arguments):
        is_taken = any(each.name == argument.name for each in parameters)
        name = argument.name if argument.name and not is_taken else f"%{position}"
        parameters.append(Parameter(name))
    return CompiledKernel(plan_directly(program), parameters, lower)


def _read(path: os.PathLike[str]) -> Text:
    contents = Path(path).read_bytes()
    # The compiler gets the same bytes back.
    errors = "surrogateescape" if contents.startswith(b"\x7fTileIR") else "strict"
    try:
        return Text(os.fspath(path), contents.decode(errors=errors))
    except UnicodeDecodeError as error:
        raise CompileError(f"{path}: error: not MLIR text: {error}") from None


def compile(
    source: str | os.PathLike[str],
    target: str | None = None,
    *,
    entry: str | None = None,
    stages: int | None = None,
    warp_specialize: bool = True,
) -> CompiledKernel:
    """Compiles MLIR: a `str` is its text, and a `Path` its file, or one of Tile IR.

    The default target is the simulator's. `entry` names the kernel if there are
    several. The other options are those of `tile-compile`.
    """
    from tilering import _build

    text = Text("<string>", source) if isinstance(source, str) else _read(source)
    chip = target or _simulator.get_target()

    def lower(level: str) -> str:
        return _build.lower(
            text.contents,
            level,
            target=chip,
            stages=stages,
            warp_specialize=warp_specialize,
            name=text.name,
        )

    bundle = _build.build(
        text.contents,
        target=chip,
        stages=stages,
        warp_specialize=warp_specialize,
        name=text.name,
    )
    return _wrap(read_program(bundle, entry, text), lower)


def load_bundle(
    path: str | os.PathLike[str], *, entry: str | None = None
) -> CompiledKernel:
    """Reads what `CompiledKernel.save` or `tile-compile` wrote, without the compiler.

    `entry` names the kernel if there are several.
    """
    try:
        return _wrap(read_program(Path(path).read_bytes(), entry), None)
    except LaunchError as error:
        raise LaunchError(f"{os.fspath(path)}: {error}") from None
