# RUN: %python %s
"""tile-diff accepts rewrites of random programs, and no mutant that runs otherwise."""

import unittest

import rewriting
from run_diff import MUTANTS, check_seeds

SEEDS = range(60)


class RandomDiffTest(unittest.TestCase):
    def test_seeds(self):
        counts, failures = check_seeds(SEEDS)
        self.assertEqual(failures, [])
        for rewrite in rewriting.REWRITES:
            self.assertGreater(counts[rewrite.__name__], 0, rewrite.__name__)
        self.assertGreater(counts["mutant: different"], len(SEEDS) * MUTANTS / 3)
        self.assertGreater(counts["mutant: same, and ran the same"], 0)


if __name__ == "__main__":
    unittest.main()
