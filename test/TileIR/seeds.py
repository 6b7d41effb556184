"""The bytecode that the execution tests import, as seeds for the fuzzer."""

import unittest
from unittest import mock

import other_front_ends
import test_kernels
import test_operations
from cutile import ImportTest


def collect():
    """Goes through the tests without running their kernels."""
    files = [other_front_ends.hash_by_pointers(), other_front_ends.copy_by_views()]

    def keep(_, bytecode, *__, **___):
        if isinstance(bytecode, bytes):
            files.append(bytecode)
        return []

    def keep_and_stop(bytecode, *_, **__):
        files.append(bytecode)
        raise unittest.SkipTest

    with (
        mock.patch.object(ImportTest, "runs_of", keep),
        mock.patch("harness.compile_kernel", keep_and_stop),
    ):
        for module in (test_kernels, test_operations):
            unittest.defaultTestLoader.loadTestsFromModule(module).run(
                unittest.TestResult()
            )
    return list(dict.fromkeys(files))
