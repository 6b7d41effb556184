# RUN: %python %s
"""Holds the verdicts of --ring-check against runs of the same schedules."""

import ast
import collections
import copy
import itertools
import os
import re
import subprocess
import unittest

from cases import RIGHT
from schedule import find_fault, to_mlir

VERDICTS = {"remark": "proved", "warning": "unknown", "error": "refuted"}
ARGUMENTS = list(itertools.product([-1, 0, 1, 2, 3, 4, 5, 7, 8, 13], [-1, 0, 1, 2, 5]))


def check(tree):
    """Returns the verdict on a schedule, and all that the pass says about it."""
    command = ["tile-opt", "--ring-check=remarks=true", "-o", os.devnull]
    run = subprocess.run(command, input=to_mlir(tree), capture_output=True, text=True)
    (kind,) = set(re.findall(r"^<stdin>\S+ (remark|warning|error):", run.stderr, re.M))
    assert run.returncode == (kind == "error"), run.stderr
    return VERDICTS[kind], run.stderr


def mutants(tree):
    """Drops, doubles and moves each call, and changes each number by one."""
    for index, node in enumerate(ast.walk(tree)):

        def fresh(index=index):
            mutant = copy.deepcopy(tree)
            return mutant, next(itertools.islice(ast.walk(mutant), index, None))

        if isinstance(node, ast.Constant | ast.Name) and node in operands(tree):
            for operator in (ast.Add, ast.Sub):
                mutant, old = fresh()
                new = ast.BinOp(old, operator(), ast.Constant(1))
                yield Replace(old, new).visit(mutant)
        if not isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            continue
        for at, statement in enumerate(node.body):
            if isinstance(statement, ast.Expr):
                for replacement in ([ast.Pass()], [statement] * 2):
                    mutant, parent = fresh()
                    parent.body[at : at + 1] = replacement
                    yield mutant
            if at > 0 and not isinstance(node.body[at - 1], ast.Assert):
                mutant, parent = fresh()
                parent.body[at - 1 : at + 1] = parent.body[at], parent.body[at - 1]
                yield mutant


def operands(tree):
    """Returns the ends of loops and the sides of comparisons."""
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.For):
            found += node.iter.args[:2]
        elif isinstance(node, ast.Compare):
            found += node.comparators
    return found


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


class ScheduleTest(unittest.TestCase):
    def find_any_fault(self, tree):
        faults = (find_fault(tree, n, m) for n, m in ARGUMENTS)
        return next(filter(None, faults), None)

    def test_right_schedules_are_proved(self):
        for name, tree in RIGHT.items():
            with self.subTest(name):
                self.assertIsNone(self.find_any_fault(tree))
                verdict, report = check(tree)
                self.assertEqual(verdict, "proved", report)

    def assert_launch_fails(self, tree, report):
        """The arguments that the report leaves out do not matter, unless to a step."""
        given = {"n": 1, "m": 1}
        given |= {k: int(v) for k, v in re.findall(r"'([nm])' is (-?\d+)", report)}
        self.assertIsNotNone(find_fault(tree, **given), report)

    def test_verdicts_on_mutants_are_true(self):
        trees = [mutant for tree in RIGHT.values() for mutant in mutants(tree)]
        counts = collections.Counter()
        for tree in trees:
            verdict, report = check(tree)
            counts[verdict] += 1
            with self.subTest(ast.unparse(tree)):
                if verdict == "proved":
                    self.assertIsNone(self.find_any_fault(tree))
                elif verdict == "refuted" and "has no " not in report:
                    self.assert_launch_fails(tree, report)
        self.assertLess(counts["unknown"], len(trees) / 20)


if __name__ == "__main__":
    unittest.main()
