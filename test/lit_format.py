"""The suite's test format. lit pickles it, so it needs a module of its own."""

import lit.formats


class TileRingTest(lit.formats.ShTest):
    """Shell tests, among which a Python file counts only if named `test_*.py`."""

    def getTestsForPath(self, suite, path_in_suite, lit_config, config):
        name = path_in_suite[-1]
        if name.startswith("test_") or not name.endswith(".py"):
            yield from super().getTestsForPath(suite, path_in_suite, lit_config, config)
