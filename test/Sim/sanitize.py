"""What the tests of the sanitizer share."""

import unittest

import numpy as np
from simulate import SCHEDULES, KernelFaultError, run, tensor_map

# `%p0` holds in a block's first thread, `%p1` in its first warp and `%p2` in the first
# block. `%own` is the thread's word of shared memory.
START = """.reg .b32 %own, %block; mad.lo.s32 %own, %t, 4, %smem; mov.b32 %block, %ctaid.x;
setp.eq.u32 %p0, %t, 0; setp.lt.u32 %p1, %t, 32; setp.eq.u32 %p2, %block, 0;"""
BARRIER = "smem+4096"
OTHER_BARRIER = "smem+4104"
CLUSTER_SYNC = "barrier.cluster.arrive; barrier.cluster.wait;"
LOAD = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
STORE = "cp.async.bulk.global.shared::cta.bulk_group"
DRAIN = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
PROXY_FENCE = "fence.proxy.async;"

_INTERLEAVINGS = (
    *({"schedule": schedule} for schedule in SCHEDULES),
    {"schedule": "random"},
)


def init(count, barrier=BARRIER):
    return f"""@%p0 mbarrier.init.shared.b64 [{barrier}], {count};
    fence.mbarrier_init.release.cluster; bar.sync 0;"""


def arrive(barrier=BARRIER):
    return f"mbarrier.arrive.shared.b64 _, [{barrier}];"


def load(size=128, expected=None):
    """The first thread loads the start of `x` to the start of shared memory."""
    return f"""@%p0 mbarrier.arrive.expect_tx.shared.b64 _, [{BARRIER}], {expected or size};
    @%p0 {LOAD} [smem], [%x], {size}, [{BARRIER}];"""


def only(condition, body):
    """Runs `body` in the threads where the predicate `condition` holds."""
    negation = condition[1:] if condition.startswith("!") else f"!{condition}"
    return f"{{ @{negation} bra skip; {body} skip: }}"


class SanitizerTest(unittest.TestCase):
    """A verdict must be the same under every schedule."""

    def launch(self, body, strict=True, threads=64, **arguments):
        buffers = {name: np.arange(1024, dtype=np.uint32) for name in ("x", "y")}
        maps = {"map": tensor_map("x", "u32", [32, 8], [128], [32, 8], swizzle="128B")}
        options = ["--strict"] if strict else []
        return run(
            f"{START}\n{body}",
            buffers,
            maps=maps,
            threads=threads,
            shared=4112,
            options=options,
            **arguments,
        )

    def passes(self, body, **arguments):
        for interleaving in _INTERLEAVINGS:
            self.launch(body, **interleaving, **arguments)

    def faults(self, body, report, strict=False, **arguments):
        for interleaving in _INTERLEAVINGS:
            with self.assertRaisesRegex(
                KernelFaultError, f"error: .*(?:{report})", msg=body
            ):
                self.launch(body, strict, **interleaving, **arguments)

    def needs(self, template, right, report, wrong=("",), **arguments):
        """The kernel is right with `right` in the place of `<>`, and with no `wrong`."""
        self.passes(template.replace("<>", str(right)), **arguments)
        for text in wrong:
            self.faults(template.replace("<>", str(text)), report, **arguments)

    def prefers(self, template, right, report, risky="", **arguments):
        """With `risky` in the place of `<>` it is a fault only under --strict."""
        self.passes(template.replace("<>", str(right)), **arguments)
        self.launch(template.replace("<>", risky), strict=False, **arguments)
        self.faults(template.replace("<>", risky), report, strict=True, **arguments)
