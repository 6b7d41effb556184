# RUN: %python %s
"""The random programs of even seeds, on sm_120a."""

import unittest

from checker import suite


class RandomProgramTest(suite.PartTest):
    def test_programs_match_their_twins(self):
        self.check_part("sm_120a", parity=0)


if __name__ == "__main__":
    unittest.main()
