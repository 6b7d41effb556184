"""The exceptions of the package."""


class Error(Exception):
    """The base of the package's exceptions."""


class CompileError(Error):
    """A kernel cannot be compiled. The message quotes the line at fault."""


class LaunchError(Error, ValueError):
    """The arguments do not suit the kernel, and nothing has run."""


class KernelFault(Error, RuntimeError):
    """A running kernel has faulted, or the sanitizer has found an error in it."""


class CompileWarning(UserWarning):
    """Such as a spill, or a schedule that is not proved."""


for _class in (Error, CompileError, LaunchError, KernelFault, CompileWarning):
    _class.__module__ = "tilering"
