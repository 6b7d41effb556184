"""The base class of execution tests."""

import unittest

from harness.device import TARGETS, find_gpus
from harness.settings import Settings


class ExecutionTest(unittest.TestCase):
    """A test that runs in the simulator under lit, and on a GPU in the kit."""

    @property
    def on_simulator(self) -> bool:
        """Whether a broken kernel is sure to fail, as it is not on a GPU."""
        return Settings.current().device == "sim"

    @property
    def targets(self) -> tuple[str, ...]:
        """The targets that the device can run."""
        return TARGETS if self.on_simulator else tuple(find_gpus())
