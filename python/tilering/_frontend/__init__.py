"""Traces a Python function into a kernel."""

from tilering._frontend.kernel import Const, is_const, trace

__all__ = ["Const", "is_const", "trace"]
